// life_columns: what a step needs of one column of pixels, 0 beat(s) later.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_columns (
    input  wire       clk,
    input  wire       y_n,
    input  wire       y_centre,
    input  wire       y_s,
    output wire [1:0] column,
    output wire       alive
);

    // Pipeline stage 1.
    wire [1:0] column_sum; // alive added over n, centre, s

    life_add3 column_sum_lut (
        .a(y_n),
        .b(y_centre),
        .c(y_s),
        .out(column_sum)
    );

    assign column = column_sum;
    assign alive = y_centre;

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &clk;

endmodule

`default_nettype wire
