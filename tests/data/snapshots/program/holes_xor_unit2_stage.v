// holes_xor_unit2_stage: one step on a stream of pixels. Its output is 2 beats behind.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_xor_unit2_stage (
    input  wire clk,
    input  wire restart,
    input  wire y_in,
    input  wire mask_in,
    output wire y_out,
    output wire mask_out
);

    // Each incoming column, with the top and bottom edges put in.
    wire y_level;
    wire mask_word;

    holes_xor_unit2_columns columns (
        .clk(clk),
        .y_centre(y_in),
        .mask_centre(mask_in),
        .y_level(y_level),
        .mask_word(mask_word)
    );

    // Each of those words for the columns around, with the side edges put in.
    reg y_level_age0;
    reg mask_word_age0;

    always @(posedge clk) begin
        y_level_age0 <= y_level;
        mask_word_age0 <= mask_word;
    end

    // The arithmetic.
    holes_xor_unit2_step steps (
        .clk(clk),
        .y_level_row(y_level_age0),
        .mask_word_row(mask_word_age0),
        .y_out(y_out),
        .mask_out(mask_out)
    );

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &restart;

endmodule

`default_nettype wire
