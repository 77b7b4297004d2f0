// life_unpack: from the signed code in 16 bits.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_unpack (
    input  wire        clk,
    input  wire [15:0] pixel,
    output reg         y
);

    // Pipeline stage 1.
    wire y_word_from_1;
    wire y_word;

    assign y_word_from_1 = pixel[8:0] >= 9'd1;
    assign y_word = pixel[8] ? 1'd0 : y_word_from_1;

    always @(posedge clk) begin
        y <= y_word;
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &pixel[15:9];

endmodule

`default_nettype wire
