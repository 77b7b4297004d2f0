// edge_step: one step for 1 pixel(s), in 3 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module edge_step (
    input  wire        clk,
    input  wire        advance,
    input  wire [5:0]  y_level_row,
    input  wire [8:0]  u_column1_row,
    input  wire [11:0] u_column2_row,
    input  wire [2:0]  u_word_row,
    output reg  [1:0]  y_out,
    output reg         u_out
);

    // Pipeline stage 1.
    wire [1:0] y_level_centre;
    wire [2:0] u_column1_w;
    wire [2:0] u_column1_e;
    wire [3:0] u_column2_centre;
    wire [2:0] total_part;        // (y_level_centre + 2 * u_column1_w) >> 1
    wire [3:0] total_part_2;      // u_column1_e + u_column2_centre
    wire       u_word_centre;
    reg  [2:0] total_part_t1;
    reg  [3:0] total_part_2_t1;
    reg  [1:0] y_level_centre_t1;
    reg        u_word_centre_t1;

    assign y_level_centre = y_level_row[3:2];
    assign u_column1_w = u_column1_row[2:0];
    assign u_column1_e = u_column1_row[8:6];
    assign u_column2_centre = u_column2_row[7:4];
    assign total_part = {2'd0, y_level_centre[1]} + u_column1_w;
    assign total_part_2 = {1'd0, u_column1_e} + u_column2_centre;
    assign u_word_centre = u_word_row[1];

    always @(posedge clk) begin
        if (advance) begin
            total_part_t1 <= total_part;
            total_part_2_t1 <= total_part_2;
            y_level_centre_t1 <= y_level_centre;
            u_word_centre_t1 <= u_word_centre;
        end
    end

    // Pipeline stage 2.
    wire [4:0] total;            // (a weighted sum, too long to show) >> 1
    wire [5:0] next_y_index;
    reg  [5:0] next_y_index_t2;
    reg        u_word_centre_t2;

    assign total = {2'd0, total_part_t1} + {1'd0, total_part_2_t1};
    assign next_y_index = {total, y_level_centre_t1[0]};

    always @(posedge clk) begin
        if (advance) begin
            next_y_index_t2 <= next_y_index;
            u_word_centre_t2 <= u_word_centre_t1;
        end
    end

    // Pipeline stage 3.
    reg [1:0] next_y; // f(x), for x = 1 * {total, y_level_centre[0]} - 24

    always @* begin
        casez (next_y_index_t2)
            6'b00????, 6'b010???: next_y = 0;
            6'b011000: next_y = 1;
            default: next_y = 2;
        endcase
    end

    always @(posedge clk) begin
        if (advance) begin
            y_out <= next_y;
            u_out <= u_word_centre_t2;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{y_level_row[5:4], y_level_row[1:0], u_column1_row[5:3], u_column2_row[11:8],
        u_column2_row[3:0], u_word_row[2], u_word_row[0], y_level_centre_t1[1]};

endmodule

`default_nettype wire
