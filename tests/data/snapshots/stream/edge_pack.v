// edge_pack: to 8-bit grey, from 0 for black (+1) to 255 for white (-1).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module edge_pack (
    input  wire       clk,
    input  wire [1:0] word,
    output reg  [7:0] pixel
);

    // Pipeline stage 1.
    reg [7:0] value;

    always @* begin
        casez (word)
            2'b00: value = 255;
            2'b01: value = 128;
            default: value = 0;
        endcase
    end

    always @(posedge clk) begin
        pixel <= value;
    end

endmodule

`default_nettype wire
