// holes_fill_holes_unit1_columns: what a step needs of one column of pixels, 0 beat(s) later.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_fill_holes_unit1_columns (
    input  wire       clk,
    input  wire       y_centre,
    input  wire       y_n,
    input  wire       y_s,
    input  wire       u_centre,
    output wire       y_level,
    output wire [2:0] y_column,
    output wire       u_level
);

    // Pipeline stage 1.
    wire [1:0] y_part;       // n + s
    wire [1:0] y_column_sum; // (n + 2 * centre + s) >> 1

    assign y_part = {1'd0, y_n} + {1'd0, y_s};
    assign y_column_sum = {1'd0, y_part[1]} + {1'd0, y_centre};
    assign y_level = y_centre;
    assign y_column = {y_column_sum, y_part[0]};
    assign u_level = u_centre;

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &clk;

endmodule

`default_nettype wire
