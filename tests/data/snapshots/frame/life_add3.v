// life_add3: counts three bits, in two LUTs.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

(* keep_hierarchy = "yes" *)
module life_add3 (
    input  wire       a,
    input  wire       b,
    input  wire       c,
    output wire [1:0] out
);

    wire differ;
    wire carry;
    wire sum;

    assign differ = a ^ b;
    assign carry = differ ? c : a;
    assign sum = differ ^ c;
    assign out = {carry, sum};

endmodule

`default_nettype wire
