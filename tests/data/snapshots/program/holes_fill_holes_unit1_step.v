// holes_fill_holes_unit1_step: one step for 1 pixel(s), in 2 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_fill_holes_unit1_step (
    input  wire       clk,
    input  wire [2:0] y_level_row,
    input  wire [8:0] y_column_row,
    input  wire [2:0] u_level_row,
    output reg        y_out,
    output reg        u_out,
    output reg        y_earlier_out
);

    // Pipeline stage 1.
    wire       y_level_w;
    wire       y_level_e;
    wire [2:0] y_column_centre;
    wire       u_level_centre;
    wire [1:0] total_part;        // y_level_w + y_level_e
    wire [1:0] total_part_2;      // (y_column_centre + 4 * u_level_centre) >> 2
    wire [3:0] total;             // y_level_w + y_level_e + y_column_centre + 4 * u_level_centre
    wire       y_level_centre;
    reg  [3:0] total_t1;
    reg        u_level_centre_t1;
    reg        y_level_centre_t1;

    assign y_level_w = y_level_row[0];
    assign y_level_e = y_level_row[2];
    assign y_column_centre = y_column_row[5:3];
    assign u_level_centre = u_level_row[1];
    assign total_part = {1'd0, y_level_w} + {1'd0, y_level_e};
    assign total_part_2 = {1'd0, y_column_centre[2]} + {1'd0, u_level_centre};
    assign total = {2'd0, total_part} + {total_part_2, y_column_centre[1:0]};
    assign y_level_centre = y_level_row[1];

    always @(posedge clk) begin
        total_t1 <= total;
        u_level_centre_t1 <= u_level_centre;
        y_level_centre_t1 <= y_level_centre;
    end

    // Pipeline stage 2.
    wire next_y_from_6;

    assign next_y_from_6 = total_t1[3:1] >= 3'd3;

    always @(posedge clk) begin
        y_out <= next_y_from_6;
        u_out <= u_level_centre_t1;
        y_earlier_out <= y_level_centre_t1;
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{y_column_row[8:6], y_column_row[2:0], u_level_row[2], u_level_row[0],
        total_t1[0]};

endmodule

`default_nettype wire
