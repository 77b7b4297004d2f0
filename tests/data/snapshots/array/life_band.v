// life_band: sorts the stored counts into the bands that the template tells apart.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

(* keep_hierarchy = "yes" *)
module life_band (
    input  wire [3:0] bits,
    output reg  [1:0] out
);

    always @* begin
        casez (bits)
            4'b0011, 4'b0101: out = 2;
            4'b0110, 4'b1000: out = 1;
            default: out = 0;
        endcase
    end

endmodule

`default_nettype wire
