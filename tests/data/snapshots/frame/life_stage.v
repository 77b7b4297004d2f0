// life_stage: one step on a stream of pixels. Its output is 11 beats behind.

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

    genvar n;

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
        y_line_n <= buffered[1:0];
        y_line_centre <= buffered[3:2];
    end

    // Each incoming column, with the top and bottom edges put in.
    wire [3:0] column;
    wire [1:0] alive;

    generate for (n = 0; n < 2; n = n + 1) begin : columns
        life_columns unit (
            .clk(clk),
            .y_n(y_line_n[n * 1 +: 1]),
            .y_centre(y_line_centre[n * 1 +: 1]),
            .y_s(y_in[n * 1 +: 1]),
            .column(column[n * 2 +: 2]),
            .alive(alive[n * 1 +: 1])
        );
    end endgenerate

    // Each of those words for the columns around, with the side edges put in.
    reg  [3:0] column_age0;
    reg  [3:0] column_age1;
    reg  [3:0] column_age2;
    wire [7:0] column_window;
    reg  [1:0] alive_age0;
    reg  [1:0] alive_age1;
    wire [3:0] alive_window;

    assign column_window = {column_age0[1:0], column_age1, column_age2[3:2]};
    assign alive_window = {1'd0, alive_age1, 1'd0};

    always @(posedge clk) begin
        column_age0 <= column;
        column_age1 <= column_age0;
        column_age2 <= column_age1;
        alive_age0 <= alive;
        alive_age1 <= alive_age0;
    end

    // The arithmetic.
    life_step steps (
        .clk(clk),
        .bypass(bypass),
        .column_row(column_window),
        .alive_row(alive_window),
        .y_out(y_out),
        .y_earlier_out(y_earlier_out)
    );

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{y_earlier_in, column_age2[1:0]};

endmodule

`default_nettype wire
