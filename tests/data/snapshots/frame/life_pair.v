// life_pair: what B3/S23 needs to know of two columns' sums. Both their cells use it.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

(* keep_hierarchy = "yes" *)
module life_pair (
    input  wire [3:0] bits,
    output reg  [2:0] out
);

    always @* begin
        casez (bits)
            4'b0000: out = 0;
            4'b0001, 4'b0100: out = 1;
            4'b0010, 4'b0101, 4'b1000: out = 2;
            4'b0111, 4'b1010, 4'b1101: out = 6;
            4'b1011, 4'b111?: out = 5;
            default: out = 3;
        endcase
    end

endmodule

`default_nettype wire
