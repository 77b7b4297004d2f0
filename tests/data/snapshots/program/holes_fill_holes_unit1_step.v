// holes_fill_holes_unit1_step: one step for 1 pixel(s), in 4 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_fill_holes_unit1_step (
    input  wire       clk,
    input  wire [2:0] y_row_centre,
    input  wire [2:0] y_row_n,
    input  wire [2:0] y_row_s,
    input  wire [2:0] u_row_centre,
    output reg        y_out,
    output reg        u_out,
    output reg        y_earlier_out
);

    // Pipeline stage 1.
    wire       y_w;
    wire       y_n;
    wire       y_s;
    wire       y_e;
    wire [1:0] y_sum_part;
    wire       y_centre;
    wire       u_centre;
    reg  [1:0] y_sum_part_t1;
    reg        y_s_t1;
    reg        y_e_t1;
    reg        y_centre_t1;
    reg        u_centre_t1;

    assign y_w = y_row_centre[0];
    assign y_n = y_row_n[1];
    assign y_s = y_row_s[1];
    assign y_e = y_row_centre[2];
    assign y_sum_part = {1'd0, y_w} + {1'd0, y_n};
    assign y_centre = y_row_centre[1];
    assign u_centre = u_row_centre[1];

    always @(posedge clk) begin
        y_sum_part_t1 <= y_sum_part;
        y_s_t1 <= y_s;
        y_e_t1 <= y_e;
        y_centre_t1 <= y_centre;
        u_centre_t1 <= u_centre;
    end

    // Pipeline stage 2.
    wire [2:0] y_sum;       // y_level added over n, w, e, s
    reg  [2:0] y_sum_t2;
    reg        y_centre_t2;
    reg        u_centre_t2;

    assign y_sum = {2'd0, y_s_t1} + {2'd0, y_e_t1} + {1'd0, y_sum_part_t1};

    always @(posedge clk) begin
        y_sum_t2 <= y_sum;
        y_centre_t2 <= y_centre_t1;
        u_centre_t2 <= u_centre_t1;
    end

    // Pipeline stage 3.
    wire [3:0] total;       // (x + 11) / 2 = 0 + 1 * y_sum + 2 * y_centre + 4 * u_centre
    reg  [3:0] total_t3;
    reg        u_centre_t3;
    reg        y_centre_t3;

    assign total = {1'd0, y_sum_t2} + {1'd0, u_centre_t2, y_centre_t2, 1'd0};

    always @(posedge clk) begin
        total_t3 <= total;
        u_centre_t3 <= u_centre_t2;
        y_centre_t3 <= y_centre_t2;
    end

    // Pipeline stage 4.
    wire next_y_from_6;

    assign next_y_from_6 = total_t3[3:1] >= 3'd3;

    always @(posedge clk) begin
        y_out <= next_y_from_6;
        u_out <= u_centre_t3;
        y_earlier_out <= y_centre_t3;
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{y_row_n[2], y_row_n[0], y_row_s[2], y_row_s[0], u_row_centre[2],
        u_row_centre[0], total_t3[0]};

endmodule

`default_nettype wire
