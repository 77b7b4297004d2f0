// life_add3_row: counts three bits, in two LUTs.
// Each net has one bit for every cell of a row, with column 0 lowest.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

(* keep_hierarchy = "yes" *)
module life_add3_row (
    input  wire [3:0] a,
    input  wire [3:0] b,
    input  wire [3:0] c,
    output reg  [3:0] out_bit0,
    output reg  [3:0] out_bit1
);

    reg [3:0] differ;

    always @* begin
        differ = a ^ b;
        out_bit1 = (differ & c) | (~differ & a);
        out_bit0 = differ ^ c;
    end

endmodule

`default_nettype wire
