// ca_stage: one step on a stream of pixels. Its output is 7 beats behind.

`default_nettype none

module ca_stage (
    input  wire       clk,
    input  wire       restart,
    input  wire [1:0] first_beat,
    input  wire [1:0] first_row,
    input  wire [1:0] y_in,
    input  wire [1:0] earlier_in,
    output wire [1:0] y_out,
    output wire [1:0] earlier_out
);

    reg  [1:0] beat;
    wire [1:0] beat_plus;
    wire       beat_is_3_next;
    wire       beat_is_3_first;
    reg        beat_is_3;
    wire [1:0] beat_next;
    reg  [1:0] row;
    wire [1:0] row_plus;
    wire       row_is_3_next;
    wire       row_is_3_first;
    reg        row_is_3;
    wire [1:0] row_next;
    reg  [1:0] y_line_centre;
    reg  [1:0] y_line_n;
    reg  [3:0] buffered_d1;
    reg  [3:0] buffered_d2;
    reg  [3:0] buffered;
    wire       row_is_0_next;
    wire       row_is_0_first;
    reg        row_is_0;
    wire [1:0] y_n_bounded;
    reg  [1:0] y_n_age0;
    reg  [1:0] y_n_age1;
    reg  [1:0] y_n_age2;
    wire       beat_is_2_next;
    wire       beat_is_2_first;
    reg        beat_is_2;
    wire       y_n_edge;
    wire       beat_is_1_next;
    wire       beat_is_1_first;
    reg        beat_is_1;
    wire       y_n_edge_2;
    wire [3:0] y_n_window;
    reg  [1:0] y_centre_age0;
    reg  [1:0] y_centre_age1;
    reg  [1:0] y_centre_age2;
    wire       y_centre_edge;
    wire       y_centre_edge_2;
    wire [3:0] y_centre_window;
    wire [1:0] y_s_bounded;
    reg  [1:0] y_s_age0;
    reg  [1:0] y_s_age1;
    reg  [1:0] y_s_age2;
    wire       y_s_edge;
    wire       y_s_edge_2;
    wire [3:0] y_s_window;

    ca_step steps (
        .clk(clk),
        .y_row_n(y_n_window),
        .y_row_centre(y_centre_window),
        .y_row_s(y_s_window),
        .y_out(y_out),
        .earlier_out(earlier_out)
    );

    assign beat_plus = beat + 2'd1;
    assign beat_is_3_next = beat == 2'd2;
    assign beat_is_3_first = first_beat == 2'd3;

    always @(posedge clk) begin
        if (restart) begin
            beat_is_3 <= beat_is_3_first;
        end else begin
            beat_is_3 <= beat_is_3_next;
        end
    end

    assign beat_next = beat_is_3 ? 2'd0 : beat_plus;

    always @(posedge clk) begin
        if (restart) begin
            beat <= first_beat;
        end else begin
            beat <= beat_next;
        end
    end

    assign row_plus = row + 2'd1;
    assign row_is_3_next = row == 2'd2;
    assign row_is_3_first = first_row == 2'd3;

    always @(posedge clk) begin
        if (restart) begin
            row_is_3 <= row_is_3_first;
        end else if (beat_is_3) begin
            row_is_3 <= row_is_3_next;
        end
    end

    assign row_next = row_is_3 ? 2'd0 : row_plus;

    always @(posedge clk) begin
        if (restart) begin
            row <= first_row;
        end else if (beat_is_3) begin
            row <= row_next;
        end
    end

    assign row_is_0_next = row == 2'd3;
    assign row_is_0_first = first_row == 2'd0;

    always @(posedge clk) begin
        if (restart) begin
            row_is_0 <= row_is_0_first;
        end else if (beat_is_3) begin
            row_is_0 <= row_is_0_next;
        end
    end

    assign y_n_bounded = row_is_0 ? 2'd0 : y_line_n;
    assign beat_is_2_next = beat == 2'd1;
    assign beat_is_2_first = first_beat == 2'd2;

    always @(posedge clk) begin
        if (restart) begin
            beat_is_2 <= beat_is_2_first;
        end else begin
            beat_is_2 <= beat_is_2_next;
        end
    end

    assign y_n_edge = beat_is_2 ? 1'd0 : y_n_age2[1];
    assign beat_is_1_next = beat == 2'd0;
    assign beat_is_1_first = first_beat == 2'd1;

    always @(posedge clk) begin
        if (restart) begin
            beat_is_1 <= beat_is_1_first;
        end else begin
            beat_is_1 <= beat_is_1_next;
        end
    end

    assign y_n_edge_2 = beat_is_1 ? 1'd0 : y_n_age0[0];
    assign y_n_window = {y_n_edge_2, y_n_age1, y_n_edge};
    assign y_centre_edge = beat_is_2 ? 1'd0 : y_centre_age2[1];
    assign y_centre_edge_2 = beat_is_1 ? 1'd0 : y_centre_age0[0];
    assign y_centre_window = {y_centre_edge_2, y_centre_age1, y_centre_edge};
    assign y_s_bounded = row_is_3 ? 2'd0 : y_in;
    assign y_s_edge = beat_is_2 ? 1'd0 : y_s_age2[1];
    assign y_s_edge_2 = beat_is_1 ? 1'd0 : y_s_age0[0];
    assign y_s_window = {y_s_edge_2, y_s_age1, y_s_edge};

    always @(posedge clk) begin
        buffered_d1 <= {y_in, y_line_centre};
        buffered_d2 <= buffered_d1;
        buffered <= buffered_d2;
        y_line_n <= buffered[1:0];
        y_line_centre <= buffered[3:2];
        y_n_age0 <= y_n_bounded;
        y_n_age1 <= y_n_age0;
        y_n_age2 <= y_n_age1;
        y_centre_age0 <= y_line_centre;
        y_centre_age1 <= y_centre_age0;
        y_centre_age2 <= y_centre_age1;
        y_s_age0 <= y_s_bounded;
        y_s_age1 <= y_s_age0;
        y_s_age2 <= y_s_age1;
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{earlier_in, y_n_age2[0], y_centre_age2[0], y_s_age2[0]};

endmodule

`default_nettype wire
