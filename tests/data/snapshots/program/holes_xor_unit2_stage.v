// holes_xor_unit2_stage: one step on a stream of pixels. Its output is 2 beats behind.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_xor_unit2_stage (
    input  wire clk,
    input  wire restart,
    input  wire y_in,
    input  wire mask_in,
    output wire y_out,
    output wire mask_out
);

    // Each row of the window, with the boundary put in beyond the picture's edges.
    reg y_centre_age0;
    reg mask_centre_age0;

    always @(posedge clk) begin
        y_centre_age0 <= y_in;
        mask_centre_age0 <= mask_in;
    end

    // The arithmetic.
    holes_xor_unit2_step steps (
        .clk(clk),
        .y_row_centre(y_centre_age0),
        .mask_row_centre(mask_centre_age0),
        .y_out(y_out),
        .mask_out(mask_out)
    );

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &restart;

endmodule

`default_nettype wire
