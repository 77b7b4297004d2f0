// edge_unpack: from 8-bit grey, from 0 for black (+1) to 255 for white (-1).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module edge_unpack (
    input  wire       clk,
    input  wire [7:0] pixel,
    output reg  [1:0] y,
    output reg        u
);

    // Pipeline stage 1.
    wire u_word;

    assign u_word = pixel[7] == 1'd0;

    always @(posedge clk) begin
        y <= 2'd1;
        u <= u_word;
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &pixel[6:0];

endmodule

`default_nettype wire
