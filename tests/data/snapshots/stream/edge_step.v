// edge_step: one step for 1 pixel(s), in 4 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module edge_step (
    input  wire       clk,
    input  wire       advance,
    input  wire [5:0] y_row_centre,
    input  wire [2:0] u_row_n,
    input  wire [2:0] u_row_centre,
    input  wire [2:0] u_row_s,
    output reg  [1:0] y_out,
    output reg        u_out
);

    // Pipeline stage 1.
    wire [1:0] y_centre;
    wire       u_nw;
    wire       u_w;
    wire       u_sw;
    wire [1:0] u_sum_column_w;    // u_level added over n, centre, s
    wire       u_n;
    wire       u_s;
    wire       u_ne;
    wire       u_e;
    wire       u_se;
    wire [1:0] u_sum_column_e;    // u_level added over n, centre, s
    wire [1:0] u_sum_part;
    wire       u_centre;
    wire [5:0] total_plus;
    reg  [1:0] u_sum_part_t1;
    reg  [1:0] u_sum_column_w_t1;
    reg  [1:0] u_sum_column_e_t1;
    reg  [5:0] total_plus_t1;
    reg        u_centre_t1;

    assign y_centre = y_row_centre[3:2];
    assign u_nw = u_row_n[0];
    assign u_w = u_row_centre[0];
    assign u_sw = u_row_s[0];
    assign u_sum_column_w = {1'd0, u_nw} + {1'd0, u_w} + {1'd0, u_sw};
    assign u_n = u_row_n[1];
    assign u_s = u_row_s[1];
    assign u_ne = u_row_n[2];
    assign u_e = u_row_centre[2];
    assign u_se = u_row_s[2];
    assign u_sum_column_e = {1'd0, u_ne} + {1'd0, u_e} + {1'd0, u_se};
    assign u_sum_part = {1'd0, u_n} + {1'd0, u_s};
    assign u_centre = u_row_centre[1];
    assign total_plus = 6'd16 + {1'd0, u_centre, 2'd0, y_centre};

    always @(posedge clk) begin
        if (advance) begin
            u_sum_part_t1 <= u_sum_part;
            u_sum_column_w_t1 <= u_sum_column_w;
            u_sum_column_e_t1 <= u_sum_column_e;
            total_plus_t1 <= total_plus;
            u_centre_t1 <= u_centre;
        end
    end

    // Pipeline stage 2.
    wire [3:0] u_sum;         // u_level added over nw, n, ne, w, e, sw, s, se
    reg  [5:0] total_plus_t2;
    reg  [3:0] u_sum_t2;
    reg        u_centre_t2;

    assign u_sum = {2'd0, u_sum_column_w_t1} + {2'd0, u_sum_column_e_t1} + {2'd0, u_sum_part_t1};

    always @(posedge clk) begin
        if (advance) begin
            total_plus_t2 <= total_plus_t1;
            u_sum_t2 <= u_sum;
            u_centre_t2 <= u_centre_t1;
        end
    end

    // Pipeline stage 3.
    wire [5:0] total;       // (x + 18) / 1 = 16 + 1 * y_centre - 2 * u_sum + 16 * u_centre
    reg  [5:0] total_t3;
    reg        u_centre_t3;

    assign total = total_plus_t2 - {1'd0, u_sum_t2, 1'd0};

    always @(posedge clk) begin
        if (advance) begin
            total_t3 <= total;
            u_centre_t3 <= u_centre_t2;
        end
    end

    // Pipeline stage 4.
    reg [1:0] next_y; // f(x)

    always @* begin
        casez (total_t3)
            6'b00????, 6'b01000?: next_y = 0;
            6'b010010: next_y = 1;
            default: next_y = 2;
        endcase
    end

    always @(posedge clk) begin
        if (advance) begin
            y_out <= next_y;
            u_out <= u_centre_t3;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{y_row_centre[5:4], y_row_centre[1:0]};

endmodule

`default_nettype wire
