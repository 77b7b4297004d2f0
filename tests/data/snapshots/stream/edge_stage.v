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

    reg  [2:0] beat;
    wire [2:0] beat_plus;
    wire       beat_is_7_next;
    wire       beat_is_7_first;
    reg        beat_is_7;
    wire [2:0] beat_next;
    wire       row_ends;
    reg  [2:0] row;
    wire [2:0] row_plus;
    wire       row_is_5_next;
    wire       row_is_5_first;
    reg        row_is_5;
    wire [2:0] row_next;
    reg  [1:0] y_line_centre;
    reg        u_line_centre;
    reg        u_line_n;
    reg  [2:0] read_at;
    wire [2:0] read_at_plus;
    wire       read_at_is_6_next;
    reg        read_at_is_6;
    wire [2:0] read_at_next;
    reg  [2:0] write_at;
    wire [3:0] buffered;
    reg  [1:0] y_centre_age0;
    reg  [1:0] y_centre_age1;
    reg  [1:0] y_centre_age2;
    wire       beat_is_2_next;
    wire       beat_is_2_first;
    reg        beat_is_2;
    wire [1:0] y_centre_edge;
    wire       beat_is_1_next;
    wire       beat_is_1_first;
    reg        beat_is_1;
    wire [1:0] y_centre_edge_2;
    wire [5:0] y_centre_window;
    wire       row_is_0_next;
    wire       row_is_0_first;
    reg        row_is_0;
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

    edge_stage_lines lines (
        .clk(clk),
        .write(advance),
        .read(advance),
        .write_at(write_at),
        .read_at(read_at),
        .data({y_in, u_in, u_line_centre}),
        .out(buffered)
    );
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

    assign beat_plus = beat + 3'd1;
    assign beat_is_7_next = beat == 3'd6;
    assign beat_is_7_first = first_beat == 3'd7;

    always @(posedge clk) begin
        if (restart) begin
            beat_is_7 <= beat_is_7_first;
        end else if (advance) begin
            beat_is_7 <= beat_is_7_next;
        end
    end

    assign beat_next = beat_is_7 ? 3'd0 : beat_plus;

    always @(posedge clk) begin
        if (restart) begin
            beat <= first_beat;
        end else if (advance) begin
            beat <= beat_next;
        end
    end

    assign row_ends = advance && beat_is_7;
    assign row_plus = row + 3'd1;
    assign row_is_5_next = row == 3'd4;
    assign row_is_5_first = first_row == 3'd5;

    always @(posedge clk) begin
        if (restart) begin
            row_is_5 <= row_is_5_first;
        end else if (row_ends) begin
            row_is_5 <= row_is_5_next;
        end
    end

    assign row_next = row_is_5 ? 3'd0 : row_plus;

    always @(posedge clk) begin
        if (restart) begin
            row <= first_row;
        end else if (row_ends) begin
            row <= row_next;
        end
    end

    assign read_at_plus = read_at + 3'd1;
    assign read_at_is_6_next = read_at == 3'd5;

    always @(posedge clk) begin
        if (restart) begin
            read_at_is_6 <= 1'd0;
        end else if (advance) begin
            read_at_is_6 <= read_at_is_6_next;
        end
    end

    assign read_at_next = read_at_is_6 ? 3'd0 : read_at_plus;

    always @(posedge clk) begin
        if (restart) begin
            read_at <= 3'd0;
        end else if (advance) begin
            read_at <= read_at_next;
        end
    end

    always @(posedge clk) begin
        if (restart) begin
            write_at <= 3'd6;
        end else if (advance) begin
            write_at <= read_at;
        end
    end

    assign beat_is_2_next = beat == 3'd1;
    assign beat_is_2_first = first_beat == 3'd2;

    always @(posedge clk) begin
        if (restart) begin
            beat_is_2 <= beat_is_2_first;
        end else if (advance) begin
            beat_is_2 <= beat_is_2_next;
        end
    end

    assign y_centre_edge = beat_is_2 ? 2'd0 : y_centre_age2;
    assign beat_is_1_next = beat == 3'd0;
    assign beat_is_1_first = first_beat == 3'd1;

    always @(posedge clk) begin
        if (restart) begin
            beat_is_1 <= beat_is_1_first;
        end else if (advance) begin
            beat_is_1 <= beat_is_1_next;
        end
    end

    assign y_centre_edge_2 = beat_is_1 ? 2'd0 : y_centre_age0;
    assign y_centre_window = {y_centre_edge_2, y_centre_age1, y_centre_edge};
    assign row_is_0_next = row == 3'd5;
    assign row_is_0_first = first_row == 3'd0;

    always @(posedge clk) begin
        if (restart) begin
            row_is_0 <= row_is_0_first;
        end else if (row_ends) begin
            row_is_0 <= row_is_0_next;
        end
    end

    assign u_n_bounded = row_is_0 ? 1'd0 : u_line_n;
    assign u_n_edge = beat_is_2 ? 1'd0 : u_n_age2;
    assign u_n_edge_2 = beat_is_1 ? 1'd0 : u_n_age0;
    assign u_n_window = {u_n_edge_2, u_n_age1, u_n_edge};
    assign u_centre_edge = beat_is_2 ? 1'd0 : u_centre_age2;
    assign u_centre_edge_2 = beat_is_1 ? 1'd0 : u_centre_age0;
    assign u_centre_window = {u_centre_edge_2, u_centre_age1, u_centre_edge};
    assign u_s_bounded = row_is_5 ? 1'd0 : u_in;
    assign u_s_edge = beat_is_2 ? 1'd0 : u_s_age2;
    assign u_s_edge_2 = beat_is_1 ? 1'd0 : u_s_age0;
    assign u_s_window = {u_s_edge_2, u_s_age1, u_s_edge};

    always @(posedge clk) begin
        if (advance) begin
            u_line_n <= buffered[0];
            u_line_centre <= buffered[1];
            y_line_centre <= buffered[3:2];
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

endmodule

`default_nettype wire
