// holes_fill_holes_unit1_stage: one step on a stream of pixels. Its output is 12 beats behind.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_fill_holes_unit1_stage (
    input  wire       clk,
    input  wire       restart,
    input  wire [2:0] first_beat,
    input  wire [2:0] first_row,
    input  wire       y_in,
    input  wire       u_in,
    input  wire       y_earlier_in,
    output wire       y_out,
    output wire       u_out,
    output wire       y_earlier_out
);

    // The place in the picture of the beat that enters the centre row.
    reg  [2:0] beat;
    reg        beat_is_last;
    wire       beat_is_last_at_start;
    reg  [2:0] row;
    reg        row_is_last;
    wire       row_is_last_at_start;
    reg        row_is_0;
    wire       row_is_0_at_start;
    reg        beat_is_0;
    wire       beat_is_0_at_start;

    assign beat_is_last_at_start = first_beat == 3'd7;
    assign row_is_last_at_start = first_row == 3'd5;
    assign row_is_0_at_start = first_row == 3'd0;
    assign beat_is_0_at_start = first_beat == 3'd0;

    always @(posedge clk) begin
        if (restart) begin
            beat <= first_beat;
            beat_is_last <= beat_is_last_at_start;
        end else begin
            beat_is_last <= beat == 3'd6;
            if (beat_is_last) begin
                beat <= 0;
            end else begin
                beat <= beat + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (restart) begin
            row <= first_row;
            row_is_last <= row_is_last_at_start;
        end else if (beat_is_last) begin
            row_is_last <= row == 3'd4;
            if (row_is_last) begin
                row <= 0;
            end else begin
                row <= row + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (restart) begin
            row_is_0 <= row_is_0_at_start;
        end else if (beat_is_last) begin
            row_is_0 <= row == 3'd5;
        end
    end

    always @(posedge clk) begin
        if (restart) begin
            beat_is_0 <= beat_is_0_at_start;
        end else begin
            beat_is_0 <= beat == 3'd7;
        end
    end

    // The line buffers.
    reg        y_line_centre;
    reg        y_line_n;
    reg        u_line_centre;
    reg  [2:0] read_at;
    reg        read_at_is_last;
    reg  [2:0] write_at;
    wire [2:0] buffered;

    holes_fill_holes_unit1_stage_lines lines (
        .clk(clk),
        .write(1'd1),
        .read(1'd1),
        .write_at(write_at),
        .read_at(read_at),
        .data({y_in, y_line_centre, u_in}),
        .out(buffered)
    );

    always @(posedge clk) begin
        if (restart) begin
            read_at <= 3'd0;
            read_at_is_last <= 1'b0;
        end else begin
            read_at_is_last <= read_at == 3'd5;
            if (read_at_is_last) begin
                read_at <= 0;
            end else begin
                read_at <= read_at + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (restart) begin
            write_at <= 3'd6;
        end else begin
            write_at <= read_at;
        end
    end

    always @(posedge clk) begin
        u_line_centre <= buffered[0];
        y_line_n <= buffered[1];
        y_line_centre <= buffered[2];
    end

    // Each incoming column, with the top and bottom edges put in.
    wire       y_n_bounded;
    wire       y_s_bounded;
    wire       y_level;
    wire [2:0] y_column;
    wire       u_level;

    assign y_n_bounded = row_is_0 ? 1'd0 : y_line_n;
    assign y_s_bounded = row_is_last ? 1'd0 : y_in;

    holes_fill_holes_unit1_columns columns (
        .clk(clk),
        .y_centre(y_line_centre),
        .y_n(y_n_bounded),
        .y_s(y_s_bounded),
        .u_centre(u_line_centre),
        .y_level(y_level),
        .y_column(y_column),
        .u_level(u_level)
    );

    // Each of those words for the columns around, with the side edges put in.
    reg        y_level_age0;
    reg        y_level_age1;
    reg        y_level_w_bounded;
    reg        w_goes_beyond;
    wire       y_level_w_bounded_next;
    reg        y_level_e_bounded;
    reg        e_goes_beyond;
    wire       y_level_e_bounded_next;
    wire [2:0] y_level_window;
    reg  [2:0] y_column_age0;
    reg  [2:0] y_column_age1;
    wire [8:0] y_column_window;
    reg        u_level_age0;
    reg        u_level_age1;
    wire [2:0] u_level_window;

    assign y_level_w_bounded_next = w_goes_beyond ? 1'd0 : y_level_age1;
    assign y_level_e_bounded_next = e_goes_beyond ? 1'd0 : y_level;
    assign y_level_window = {y_level_e_bounded, y_level_age1, y_level_w_bounded};
    assign y_column_window = {3'd0, y_column_age1, 3'd0};
    assign u_level_window = {1'd0, u_level_age1, 1'd0};

    always @(posedge clk) begin
        y_level_age0 <= y_level;
        y_level_age1 <= y_level_age0;
        w_goes_beyond <= beat_is_0;
        y_level_w_bounded <= y_level_w_bounded_next;
        e_goes_beyond <= beat_is_last;
        y_level_e_bounded <= y_level_e_bounded_next;
        y_column_age0 <= y_column;
        y_column_age1 <= y_column_age0;
        u_level_age0 <= u_level;
        u_level_age1 <= u_level_age0;
    end

    // The arithmetic.
    holes_fill_holes_unit1_step steps (
        .clk(clk),
        .y_level_row(y_level_window),
        .y_column_row(y_column_window),
        .u_level_row(u_level_window),
        .y_out(y_out),
        .u_out(u_out),
        .y_earlier_out(y_earlier_out)
    );

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &y_earlier_in;

endmodule

`default_nettype wire
