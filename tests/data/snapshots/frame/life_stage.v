// life_stage: one step on a stream of pixels. Its output is 9 beats behind.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_stage (
    input  wire       clk,
    input  wire       restart,
    input  wire [1:0] y_in,
    input  wire [1:0] y_earlier_in,
    input  wire       bypass,       // take no step
    output wire [1:0] y_out,
    output wire [1:0] y_earlier_out
);

    // The line buffers.
    reg  [1:0] y_line_centre;
    reg  [1:0] y_line_n;
    reg  [2:0] read_at;
    reg        read_at_is_last;
    reg  [2:0] write_at;
    wire [3:0] buffered;

    life_stage_lines lines (
        .clk(clk),
        .write(1'd1),
        .read(1'd1),
        .write_at(write_at),
        .read_at(read_at),
        .data({y_in, y_line_centre}),
        .out(buffered)
    );

    always @(posedge clk) begin
        if (restart) begin
            read_at <= 3'd0;
            read_at_is_last <= 1'b0;
        end else begin
            read_at_is_last <= read_at == 3'd3;
            if (read_at_is_last) begin
                read_at <= 0;
            end else begin
                read_at <= read_at + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (restart) begin
            write_at <= 3'd4;
        end else begin
            write_at <= read_at;
        end
    end

    always @(posedge clk) begin
        y_line_n <= buffered[1:0];
        y_line_centre <= buffered[3:2];
    end

    // Each row of the window, with the boundary put in beyond the picture's edges.
    reg  [1:0] y_n_age0;
    reg  [1:0] y_n_age1;
    reg  [1:0] y_n_age2;
    wire [3:0] y_n_window;
    reg  [1:0] y_centre_age0;
    reg  [1:0] y_centre_age1;
    reg  [1:0] y_centre_age2;
    wire [3:0] y_centre_window;
    reg  [1:0] y_s_age0;
    reg  [1:0] y_s_age1;
    reg  [1:0] y_s_age2;
    wire [3:0] y_s_window;

    assign y_n_window = {y_n_age0[0], y_n_age1, y_n_age2[1]};
    assign y_centre_window = {y_centre_age0[0], y_centre_age1, y_centre_age2[1]};
    assign y_s_window = {y_s_age0[0], y_s_age1, y_s_age2[1]};

    always @(posedge clk) begin
        y_n_age0 <= y_line_n;
        y_n_age1 <= y_n_age0;
        y_n_age2 <= y_n_age1;
        y_centre_age0 <= y_line_centre;
        y_centre_age1 <= y_centre_age0;
        y_centre_age2 <= y_centre_age1;
        y_s_age0 <= y_in;
        y_s_age1 <= y_s_age0;
        y_s_age2 <= y_s_age1;
    end

    // The arithmetic.
    life_step steps (
        .clk(clk),
        .bypass(bypass),
        .y_row_n(y_n_window),
        .y_row_centre(y_centre_window),
        .y_row_s(y_s_window),
        .y_out(y_out),
        .y_earlier_out(y_earlier_out)
    );

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{y_earlier_in, y_n_age2[0], y_centre_age2[0], y_s_age2[0]};

endmodule

`default_nettype wire
