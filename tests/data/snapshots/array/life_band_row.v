// life_band_row: sorts the stored counts into the bands that the template tells apart.
// Each net has one bit for every cell of a row, with column 0 lowest.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

(* keep_hierarchy = "yes" *)
module life_band_row (
    input  wire [3:0] bits_bit0,
    input  wire [3:0] bits_bit1,
    input  wire [3:0] bits_bit2,
    input  wire [3:0] bits_bit3,
    output reg  [3:0] out_bit0,
    output reg  [3:0] out_bit1
);

    always @* begin
        out_bit0 = (~bits_bit3 & bits_bit2 & bits_bit1 & ~bits_bit0) | (bits_bit3 & ~bits_bit2 &
            ~bits_bit1 & ~bits_bit0);
        out_bit1 = (~bits_bit3 & ~bits_bit2 & bits_bit1 & bits_bit0) | (~bits_bit3 & bits_bit2 &
            ~bits_bit1 & bits_bit0);
    end

endmodule

`default_nettype wire
