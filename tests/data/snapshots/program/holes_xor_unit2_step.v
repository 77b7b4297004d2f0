// holes_xor_unit2_step: one step for 1 pixel(s), in 1 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_xor_unit2_step (
    input  wire clk,
    input  wire y_row_centre,
    input  wire mask_row_centre,
    output reg  y_out,
    output reg  mask_out
);

    // Pipeline stage 1.
    wire y_centre;
    wire total;       // (x + 1) / 2 = 1 - 1 * y_centre
    wire mask_centre;
    wire y_if_free;   // a masked cell keeps its value

    assign y_centre = y_row_centre;
    assign total = 1'd1 ^ y_centre;
    assign mask_centre = mask_row_centre;
    assign y_if_free = mask_centre ? total : y_centre;

    always @(posedge clk) begin
        y_out <= y_if_free;
        mask_out <= mask_centre;
    end

endmodule

`default_nettype wire
