// holes_xor_unit2_step: one step for 1 pixel(s), in 1 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_xor_unit2_step (
    input  wire clk,
    input  wire y_level_row,
    input  wire mask_word_row,
    output reg  y_out,
    output reg  mask_out
);

    // Pipeline stage 1.
    wire y_level_centre;
    wire total;            // 1 - y_level_centre
    wire mask_word_centre;
    wire y_if_free;        // a masked cell keeps its value

    assign y_level_centre = y_level_row;
    assign total = !y_level_centre;
    assign mask_word_centre = mask_word_row;
    assign y_if_free = mask_word_centre ? total : y_level_centre;

    always @(posedge clk) begin
        y_out <= y_if_free;
        mask_out <= mask_word_centre;
    end

endmodule

`default_nettype wire
