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
    reg        beat_is_2;
    wire       beat_is_2_at_start;
    reg        beat_is_1;
    wire       beat_is_1_at_start;

    assign beat_is_last_at_start = first_beat == 3'd7;
    assign next_row = advance && beat_is_last;
    assign row_is_last_at_start = first_row == 3'd5;
    assign row_is_0_at_start = first_row == 3'd0;
    assign beat_is_2_at_start = first_beat == 3'd2;
    assign beat_is_1_at_start = first_beat == 3'd1;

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
            beat_is_2 <= beat_is_2_at_start;
            beat_is_1 <= beat_is_1_at_start;
        end else if (advance) begin
            beat_is_2 <= beat == 3'd1;
            beat_is_1 <= beat == 3'd0;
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
        .write(advance),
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

    // Each row of the window, with the boundary put in beyond the picture's edges.
    reg  [1:0] y_centre_age0;
    reg  [1:0] y_centre_age1;
    reg  [1:0] y_centre_age2;
    wire [5:0] y_centre_window;
    wire       u_n_bounded;
    reg        u_n_age0;
    reg        u_n_age1;
    reg        u_n_age2;
    wire       u_n_edge;
    wire       u_n_edge_2;
    wire [2:0] u_n_window;
    reg        u_centre_age0;
    reg        u_centre_age1;
    reg        u_centre_age2;
    wire       u_centre_edge;
    wire       u_centre_edge_2;
    wire [2:0] u_centre_window;
    wire       u_s_bounded;
    reg        u_s_age0;
    reg        u_s_age1;
    reg        u_s_age2;
    wire       u_s_edge;
    wire       u_s_edge_2;
    wire [2:0] u_s_window;

    assign y_centre_window = {y_centre_age0, y_centre_age1, y_centre_age2};
    assign u_n_bounded = row_is_0 ? 1'd0 : u_line_n;
    assign u_n_edge = beat_is_2 ? 1'd0 : u_n_age2;
    assign u_n_edge_2 = beat_is_1 ? 1'd0 : u_n_age0;
    assign u_n_window = {u_n_edge_2, u_n_age1, u_n_edge};
    assign u_centre_edge = beat_is_2 ? 1'd0 : u_centre_age2;
    assign u_centre_edge_2 = beat_is_1 ? 1'd0 : u_centre_age0;
    assign u_centre_window = {u_centre_edge_2, u_centre_age1, u_centre_edge};
    assign u_s_bounded = row_is_last ? 1'd0 : u_in;
    assign u_s_edge = beat_is_2 ? 1'd0 : u_s_age2;
    assign u_s_edge_2 = beat_is_1 ? 1'd0 : u_s_age0;
    assign u_s_window = {u_s_edge_2, u_s_age1, u_s_edge};

    always @(posedge clk) begin
        if (advance) begin
            y_centre_age0 <= y_line_centre;
            y_centre_age1 <= y_centre_age0;
            y_centre_age2 <= y_centre_age1;
            u_n_age0 <= u_n_bounded;
            u_n_age1 <= u_n_age0;
            u_n_age2 <= u_n_age1;
            u_centre_age0 <= u_line_centre;
            u_centre_age1 <= u_centre_age0;
            u_centre_age2 <= u_centre_age1;
            u_s_age0 <= u_s_bounded;
            u_s_age1 <= u_s_age0;
            u_s_age2 <= u_s_age1;
        end
    end

    // The arithmetic.
    edge_step steps (
        .clk(clk),
        .advance(advance),
        .y_row_centre(y_centre_window),
        .u_row_n(u_n_window),
        .u_row_centre(u_centre_window),
        .u_row_s(u_s_window),
        .y_out(y_out),
        .u_out(u_out)
    );

endmodule

`default_nettype wire
