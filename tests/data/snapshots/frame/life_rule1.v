// life_rule1: LUT 1 of the 2 that finish B3/S23 in each cell.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

(* keep_hierarchy = "yes" *)
module life_rule1 (
    input  wire [3:0] bits,
    output reg        out
);

    always @* begin
        casez (bits)
            4'b0000, 4'b001?, 4'b0101, 4'b1001, 4'b1010, 4'b1100: out = 0;
            default: out = 1;
        endcase
    end

endmodule

`default_nettype wire
