// holes_unpack: from the signed code in 16 bits.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_unpack (
    input  wire        clk,
    input  wire [15:0] pixel,
    output reg         in1_picture
);

    // Pipeline stage 1.
    wire in1_picture_word_from_1;
    wire in1_picture_word;

    assign in1_picture_word_from_1 = pixel[8:0] >= 9'd1;
    assign in1_picture_word = pixel[8] ? 1'd0 : in1_picture_word_from_1;

    always @(posedge clk) begin
        in1_picture <= in1_picture_word;
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &pixel[15:9];

endmodule

`default_nettype wire
