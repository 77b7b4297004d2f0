// holes_xor_unit2_stage: one step on a stream of pixels. Its output is 2 beats behind.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_xor_unit2_stage (
    input  wire clk,
    input  wire restart,
    input  wire result_in,
    input  wire y_in,
    input  wire u_in,
    output wire result_out,
    output wire y_out,
    output wire u_out
);

    // Each row of the window, with the boundary put in beyond the picture's edges.
    reg y_centre_age0;
    reg u_centre_age0;

    always @(posedge clk) begin
        y_centre_age0 <= y_in;
        u_centre_age0 <= u_in;
    end

    // The arithmetic.
    holes_xor_unit2_step steps (
        .clk(clk),
        .y_row_centre(y_centre_age0),
        .u_row_centre(u_centre_age0),
        .result_out(result_out),
        .y_out(y_out),
        .u_out(u_out)
    );

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{restart, result_in};

endmodule

`default_nettype wire
