// holes_fill_holes_unit1_stage: one step on a stream of pixels. Its output is 14 beats behind.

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
    reg        beat_is_2;
    wire       beat_is_2_at_start;
    reg        beat_is_1;
    wire       beat_is_1_at_start;
    reg        row_is_0;
    wire       row_is_0_at_start;

    assign beat_is_last_at_start = first_beat == 3'd7;
    assign row_is_last_at_start = first_row == 3'd5;
    assign beat_is_2_at_start = first_beat == 3'd2;
    assign beat_is_1_at_start = first_beat == 3'd1;
    assign row_is_0_at_start = first_row == 3'd0;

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
            beat_is_2 <= beat_is_2_at_start;
            beat_is_1 <= beat_is_1_at_start;
        end else begin
            beat_is_2 <= beat == 3'd1;
            beat_is_1 <= beat == 3'd0;
        end
    end

    always @(posedge clk) begin
        if (restart) begin
            row_is_0 <= row_is_0_at_start;
        end else if (beat_is_last) begin
            row_is_0 <= row == 3'd5;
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

    // Each row of the window, with the boundary put in beyond the picture's edges.
    reg        y_centre_age0;
    reg        y_centre_age1;
    reg        y_centre_age2;
    wire       y_centre_edge;
    wire       y_centre_edge_2;
    wire [2:0] y_centre_window;
    wire       y_n_bounded;
    reg        y_n_age0;
    reg        y_n_age1;
    reg        y_n_age2;
    wire [2:0] y_n_window;
    wire       y_s_bounded;
    reg        y_s_age0;
    reg        y_s_age1;
    reg        y_s_age2;
    wire [2:0] y_s_window;
    reg        u_centre_age0;
    reg        u_centre_age1;
    reg        u_centre_age2;
    wire [2:0] u_centre_window;

    assign y_centre_edge = beat_is_2 ? 1'd0 : y_centre_age2;
    assign y_centre_edge_2 = beat_is_1 ? 1'd0 : y_centre_age0;
    assign y_centre_window = {y_centre_edge_2, y_centre_age1, y_centre_edge};
    assign y_n_bounded = row_is_0 ? 1'd0 : y_line_n;
    assign y_n_window = {y_n_age0, y_n_age1, y_n_age2};
    assign y_s_bounded = row_is_last ? 1'd0 : y_in;
    assign y_s_window = {y_s_age0, y_s_age1, y_s_age2};
    assign u_centre_window = {u_centre_age0, u_centre_age1, u_centre_age2};

    always @(posedge clk) begin
        y_centre_age0 <= y_line_centre;
        y_centre_age1 <= y_centre_age0;
        y_centre_age2 <= y_centre_age1;
        y_n_age0 <= y_n_bounded;
        y_n_age1 <= y_n_age0;
        y_n_age2 <= y_n_age1;
        y_s_age0 <= y_s_bounded;
        y_s_age1 <= y_s_age0;
        y_s_age2 <= y_s_age1;
        u_centre_age0 <= u_line_centre;
        u_centre_age1 <= u_centre_age0;
        u_centre_age2 <= u_centre_age1;
    end

    // The arithmetic.
    holes_fill_holes_unit1_step steps (
        .clk(clk),
        .y_row_centre(y_centre_window),
        .y_row_n(y_n_window),
        .y_row_s(y_s_window),
        .u_row_centre(u_centre_window),
        .y_out(y_out),
        .u_out(u_out),
        .y_earlier_out(y_earlier_out)
    );

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &y_earlier_in;

endmodule

`default_nettype wire
