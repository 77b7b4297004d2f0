// holes_xor_unit2_step: one step for 1 pixel(s), in 1 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_xor_unit2_step (
    input  wire clk,
    input  wire y_row_centre,
    input  wire u_row_centre,
    output reg  result_out,
    output reg  y_out,
    output reg  u_out
);

    // Pipeline stage 1.
    wire       y_centre;
    wire       u_centre;
    wire [1:0] difference_centre_plus;
    wire [1:0] difference_centre;           // centre - centre + 1
    wire       differ_of_difference_centre; // differ(difference), in steps up from its least value

    assign y_centre = y_row_centre;
    assign u_centre = u_row_centre;
    assign difference_centre_plus = {1'd0, y_centre} + 2'd1;
    assign difference_centre = difference_centre_plus - {1'd0, u_centre};
    assign differ_of_difference_centre = difference_centre[0] == 1'd0;

    always @(posedge clk) begin
        result_out <= differ_of_difference_centre;
        y_out <= y_centre;
        u_out <= u_centre;
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &difference_centre[1];

endmodule

`default_nettype wire
