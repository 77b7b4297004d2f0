// life_sender: sends frames of 6 lines of 4 beats.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_sender (
    input  wire        clk,
    input  wire        rst,
    input  wire        push,
    input  wire        tready,
    input  wire [31:0] beat,
    output wire        tvalid,
    output wire        empty,  // every beat that was pushed has left
    output reg         room,
    output wire [31:0] tdata,
    output wire        tlast,
    output wire        tuser
);

    reg         valid;
    wire        not_rst;
    reg  [1:0]  column;
    wire [1:0]  column_plus;
    wire        column_is_3_next;
    reg         column_is_3;
    wire [1:0]  column_next;
    wire        row_ends;
    reg  [2:0]  row;
    wire [2:0]  row_plus;
    wire        row_is_5_next;
    reg         row_is_5;
    wire [2:0]  row_next;
    wire        column_is_0_next;
    reg         column_is_0;
    wire        row_is_0_next;
    reg         row_is_0;
    wire        first;
    reg  [4:0]  written;
    reg  [4:0]  read;
    wire        pop;
    wire [33:0] head;
    wire [4:0]  level;
    wire        below_half;

    life_sender_fifo fifo (
        .clk(clk),
        .write(push),
        .read(pop),
        .write_at(written),
        .read_at(read),
        .data({first, column_is_3, beat}),
        .out(head)
    );

    assign not_rst = !rst;
    assign tvalid = valid && not_rst;
    assign column_plus = column + 2'd1;
    assign column_is_3_next = column == 2'd2;

    always @(posedge clk) begin
        if (rst) begin
            column_is_3 <= 1'd0;
        end else if (push) begin
            column_is_3 <= column_is_3_next;
        end
    end

    assign column_next = column_is_3 ? 2'd0 : column_plus;

    always @(posedge clk) begin
        if (rst) begin
            column <= 2'd0;
        end else if (push) begin
            column <= column_next;
        end
    end

    assign row_ends = push && column_is_3;
    assign row_plus = row + 3'd1;
    assign row_is_5_next = row == 3'd4;

    always @(posedge clk) begin
        if (rst) begin
            row_is_5 <= 1'd0;
        end else if (row_ends) begin
            row_is_5 <= row_is_5_next;
        end
    end

    assign row_next = row_is_5 ? 3'd0 : row_plus;

    always @(posedge clk) begin
        if (rst) begin
            row <= 3'd0;
        end else if (row_ends) begin
            row <= row_next;
        end
    end

    assign column_is_0_next = column == 2'd3;

    always @(posedge clk) begin
        if (rst) begin
            column_is_0 <= 1'd1;
        end else if (push) begin
            column_is_0 <= column_is_0_next;
        end
    end

    assign row_is_0_next = row == 3'd5;

    always @(posedge clk) begin
        if (rst) begin
            row_is_0 <= 1'd1;
        end else if (row_ends) begin
            row_is_0 <= row_is_0_next;
        end
    end

    assign first = column_is_0 && row_is_0;
    assign pop = ((written != read) && (tready || (!valid)));
    assign empty = ((written == read) && (!valid));

    always @(posedge clk) begin
        if (push) begin
            written <= (written + 1);
        end
        if (pop) begin
            read <= (read + 1);
        end
        valid <= (pop || (valid && (!tready)));
        if (rst) begin
            written <= 0;
            read <= 0;
            valid <= 0;
        end
    end

    assign level = written - read;
    assign below_half = !level[4];

    always @(posedge clk) begin
        if (rst) begin
            room <= 1'd0;
        end else begin
            room <= below_half;
        end
    end

    assign tdata = head[31:0];
    assign tlast = head[32];
    assign tuser = head[33];

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &level[3:0];

endmodule

`default_nettype wire
