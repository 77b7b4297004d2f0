// holes_sender: sends frames of 6 lines of 8 beats.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_sender (
    input  wire        clk,
    input  wire        rst,           // synchronous reset, active high
    input  wire        push,
    input  wire [15:0] beat,
    output reg         room,          // the FIFO can take all that is under way, and more
    output wire        sender_empty,  // every beat that was pushed has left
    output wire [15:0] m_axis_tdata,
    output wire        m_axis_tvalid,
    input  wire        m_axis_tready,
    output wire        m_axis_tuser,
    output wire        m_axis_tlast
);

    // Each beat's place in the frame gives its tuser and tlast.
    reg  [2:0] column;
    reg        column_is_last;
    wire       next_row;
    reg  [2:0] row;
    reg        row_is_last;
    reg        column_is_0;
    reg        row_is_0;
    wire       first;

    assign next_row = push && column_is_last;
    assign first = column_is_0 && row_is_0;

    always @(posedge clk) begin
        if (rst) begin
            column <= 3'd0;
            column_is_last <= 1'b0;
        end else if (push) begin
            column_is_last <= column == 3'd6;
            if (column_is_last) begin
                column <= 0;
            end else begin
                column <= column + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            row <= 3'd0;
            row_is_last <= 1'b0;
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
        if (rst) begin
            column_is_0 <= 1'b1;
        end else if (push) begin
            column_is_0 <= column == 3'd7;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            row_is_0 <= 1'b1;
        end else if (next_row) begin
            row_is_0 <= row == 3'd5;
        end
    end

    // The FIFO. Its memory's output register is its head.
    reg  [4:0]  write_at;
    reg  [4:0]  read_at;
    wire        pop;
    reg         head_valid;
    wire [17:0] head;       // {tuser, tlast, tdata}
    wire [4:0]  level;

    assign level = write_at - read_at;

    assign pop = write_at != read_at && (m_axis_tready || !head_valid);
    assign sender_empty = write_at == read_at && !head_valid;
    assign m_axis_tvalid = head_valid && !rst;

    holes_sender_fifo fifo (
        .clk(clk),
        .write(push),
        .read(pop),
        .write_at(write_at),
        .read_at(read_at),
        .data({first, column_is_last, beat}),
        .out(head)
    );

    assign m_axis_tdata = head[15:0];
    assign m_axis_tlast = head[16];
    assign m_axis_tuser = head[17];

    always @(posedge clk) begin
        if (push) begin
            write_at <= write_at + 1;
        end
        if (pop) begin
            read_at <= read_at + 1;
        end
        head_valid <= pop || (head_valid && !m_axis_tready);
        room <= !level[4];
        if (rst) begin
            write_at <= 0;
            read_at <= 0;
            head_valid <= 0;
            room <= 0;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &level[3:0];

endmodule

`default_nettype wire
