// edge_stage: one step on a stream of pixels. Its output is 14 beats behind.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module edge_stage (
    input  wire       clk,
    input  wire       restart,
    input  wire       advance,
    input  wire [2:0] first_beat,
    input  wire [2:0] first_row,
    input  wire [1:0] y_in,
    input  wire       u_in,
    output wire [1:0] y_out,
    output wire       u_out
);

    // The place in the picture of the beat that enters the centre row.
    reg  [2:0] beat;
    reg        beat_is_last;
    wire       beat_is_last_at_start;
    wire       next_row;
    reg  [2:0] row;
    reg        row_is_last;
    wire       row_is_last_at_start;
    reg        row_is_0;
    wire       row_is_0_at_start;
    reg        beat_is_1;
    wire       beat_is_1_at_start;
    reg        beat_is_0;
    wire       beat_is_0_at_start;

    assign beat_is_last_at_start = first_beat == 3'd7;
    assign next_row = advance && beat_is_last;
    assign row_is_last_at_start = first_row == 3'd5;
    assign row_is_0_at_start = first_row == 3'd0;
    assign beat_is_1_at_start = first_beat == 3'd1;
    assign beat_is_0_at_start = first_beat == 3'd0;

    always @(posedge clk) begin
        if (restart) begin
            beat <= first_beat;
            beat_is_last <= beat_is_last_at_start;
        end else if (advance) begin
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
        end else if (next_row) begin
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
        end else if (next_row) begin
            row_is_0 <= row == 3'd5;
        end
    end

    always @(posedge clk) begin
        if (restart) begin
            beat_is_1 <= beat_is_1_at_start;
            beat_is_0 <= beat_is_0_at_start;
        end else if (advance) begin
            beat_is_1 <= beat == 3'd0;
            beat_is_0 <= beat == 3'd7;
        end
    end

    // The line buffers.
    reg  [1:0] y_line_centre;
    reg        u_line_centre;
    reg        u_line_n;
    reg  [2:0] read_at;
    reg        read_at_is_last;
    reg  [2:0] write_at;
    wire [3:0] buffered;

    edge_stage_lines lines (
        .clk(clk),
        .write(1'd1),
        .read(advance),
        .write_at(write_at),
        .read_at(read_at),
        .data({y_in, u_in, u_line_centre}),
        .out(buffered)
    );

    always @(posedge clk) begin
        if (restart) begin
            read_at <= 3'd0;
            read_at_is_last <= 1'b0;
        end else if (advance) begin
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
        end else if (advance) begin
            write_at <= read_at;
        end
    end

    always @(posedge clk) begin
        if (advance) begin
            u_line_n <= buffered[0];
            u_line_centre <= buffered[1];
            y_line_centre <= buffered[3:2];
        end
    end

    // Each incoming column, with the top and bottom edges put in.
    wire       u_n_bounded;
    wire       u_s_bounded;
    wire [1:0] y_level;
    wire [2:0] u_column1;
    wire [3:0] u_column2;
    wire       u_word;

    assign u_n_bounded = row_is_0 ? 1'd0 : u_line_n;
    assign u_s_bounded = row_is_last ? 1'd0 : u_in;

    edge_columns columns (
        .clk(clk),
        .advance(advance),
        .y_centre(y_line_centre),
        .u_n(u_n_bounded),
        .u_centre(u_line_centre),
        .u_s(u_s_bounded),
        .y_level(y_level),
        .u_column1(u_column1),
        .u_column2(u_column2),
        .u_word(u_word)
    );

    // Each of those words for the columns around, with the side edges put in.
    reg  [1:0]  y_level_age0;
    reg  [1:0]  y_level_age1;
    wire [5:0]  y_level_window;
    reg  [2:0]  u_column1_age0;
    reg  [2:0]  u_column1_age1;
    reg  [2:0]  u_column1_w_bounded;
    reg         w_goes_beyond;
    wire [2:0]  u_column1_w_bounded_next;
    reg  [2:0]  u_column1_e_bounded;
    reg         e_goes_beyond;
    wire [2:0]  u_column1_e_bounded_next;
    wire [8:0]  u_column1_window;
    reg  [3:0]  u_column2_age0;
    reg  [3:0]  u_column2_age1;
    wire [11:0] u_column2_window;
    reg         u_word_age0;
    reg         u_word_age1;
    wire [2:0]  u_word_window;

    assign y_level_window = {2'd0, y_level_age1, 2'd0};
    assign u_column1_w_bounded_next = w_goes_beyond ? 3'd4 : u_column1_age1;
    assign u_column1_e_bounded_next = e_goes_beyond ? 3'd4 : u_column1;
    assign u_column1_window = {u_column1_e_bounded, 3'd0, u_column1_w_bounded};
    assign u_column2_window = {4'd0, u_column2_age1, 4'd0};
    assign u_word_window = {1'd0, u_word_age1, 1'd0};

    always @(posedge clk) begin
        if (advance) begin
            y_level_age0 <= y_level;
            y_level_age1 <= y_level_age0;
            u_column1_age0 <= u_column1;
            u_column1_age1 <= u_column1_age0;
            w_goes_beyond <= beat_is_1;
            u_column1_w_bounded <= u_column1_w_bounded_next;
            e_goes_beyond <= beat_is_0;
            u_column1_e_bounded <= u_column1_e_bounded_next;
            u_column2_age0 <= u_column2;
            u_column2_age1 <= u_column2_age0;
            u_word_age0 <= u_word;
            u_word_age1 <= u_word_age0;
        end
    end

    // The arithmetic.
    edge_step steps (
        .clk(clk),
        .advance(advance),
        .y_level_row(y_level_window),
        .u_column1_row(u_column1_window),
        .u_column2_row(u_column2_window),
        .u_word_row(u_word_window),
        .y_out(y_out),
        .u_out(u_out)
    );

endmodule

`default_nettype wire
