// life_rule2: LUT 2 of the 2 that finish B3/S23 in each cell.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

(* keep_hierarchy = "yes" *)
module life_rule2 (
    input  wire [3:0] bits,
    output reg        out
);

    always @* begin
        casez (bits)
            4'b0010, 4'b0100, 4'b011?, 4'b1?01: out = 1;
            default: out = 0;
        endcase
    end

endmodule

`default_nettype wire
