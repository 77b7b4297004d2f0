// edge_columns: what a step needs of one column of pixels, 1 beat(s) later.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module edge_columns (
    input  wire       clk,
    input  wire       advance,
    input  wire [1:0] y_centre,
    input  wire       u_n,
    input  wire       u_centre,
    input  wire       u_s,
    output wire [1:0] y_level,
    output wire [2:0] u_column1,
    output wire [3:0] u_column2,
    output wire       u_word
);

    // Pipeline stage 1.
    wire       u_part;      // 1 - centre
    wire [1:0] u_part_2;    // n + s
    wire [1:0] u_part_3;    // 3 - n - s
    reg        u_part_t1;
    reg  [1:0] u_part_3_t1;
    reg  [1:0] y_centre_t1;
    reg        u_centre_t1;

    assign u_part = !u_centre;
    assign u_part_2 = {1'd0, u_n} + {1'd0, u_s};
    assign u_part_3 = ~u_part_2;

    always @(posedge clk) begin
        if (advance) begin
            u_part_t1 <= u_part;
            u_part_3_t1 <= u_part_3;
            y_centre_t1 <= y_centre;
            u_centre_t1 <= u_centre;
        end
    end

    // Pipeline stage 2.
    wire [2:0] u_column1_sum; // 4 - n - centre - s

    assign u_column1_sum = {2'd0, u_part_t1} + {1'd0, u_part_3_t1};
    assign y_level = y_centre_t1;
    assign u_column1 = u_column1_sum;
    assign u_column2 = {u_centre_t1, 1'd0, u_part_3_t1};
    assign u_word = u_centre_t1;

endmodule

`default_nettype wire
