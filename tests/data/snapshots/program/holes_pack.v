// holes_pack: to the signed code in 16 bits.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_pack (
    input  wire        clk,
    input  wire        word,
    output reg  [15:0] pixel
);

    // Pipeline stage 1.
    wire [8:0] value_line;

    assign value_line = {7'd0, word, 1'd0} + 9'd511;

    always @(posedge clk) begin
        pixel <= {value_line, 7'd0};
    end

endmodule

`default_nettype wire
