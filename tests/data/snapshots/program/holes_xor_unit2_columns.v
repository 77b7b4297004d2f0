// holes_xor_unit2_columns: what a step needs of one column of pixels, 0 beat(s) later.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_xor_unit2_columns (
    input  wire clk,
    input  wire y_centre,
    input  wire mask_centre,
    output wire y_level,
    output wire mask_word
);

    // Pipeline stage 1.
    assign y_level = y_centre;
    assign mask_word = mask_centre;

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &clk;

endmodule

`default_nettype wire
