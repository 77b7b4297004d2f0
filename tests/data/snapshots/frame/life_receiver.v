// life_receiver: takes video frames, and checks their tuser and tlast.
// A frame begins with a pulse on restart, and each of its beats is a pulse on advance. A broken
// frame is filled up with zeros, and then input is dropped until the next start of frame.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_receiver (
    input  wire        clk,
    input  wire        rst,
    input  wire        tvalid,
    input  wire        tuser,
    input  wire        tlast,
    input  wire [31:0] tdata,
    input  wire        give_up,   // do not wait for the rest of this frame
    input  wire        may_begin, // a new frame may start
    input  wire        room,      // beats may go on
    output wire        tready,
    output reg         error,     // from a fault to the end of the next good frame
    output reg         restart,
    output reg         advance,
    output reg  [31:0] beat
);

    wire        ready;
    wire        not_rst;
    reg         full;           // a beat waits in user, last and data
    reg         user;
    reg         last;
    reg  [31:0] data;
    wire        begins;
    wire        takes;
    wire        cut_short;
    wire        stray;
    wire        moves;
    reg         active;
    reg         fresh;
    reg         broken;
    reg         padding;
    reg         flushing;
    wire        extra;
    wire        filling;
    wire        offered_start;
    wire        idle;
    reg  [1:0]  slot;
    wire [1:0]  slot_plus;
    wire        slot_is_3_next;
    reg         slot_is_3;
    wire [1:0]  slot_next;
    wire        row_moves;
    reg  [2:0]  row;
    wire [2:0]  row_plus;
    wire        row_is_5_next;
    reg         row_is_5;
    wire [2:0]  row_next;
    wire        frame_ends;
    wire [31:0] or_zero;

    assign not_rst = !rst;
    assign tready = ready && not_rst;

    always @(posedge clk) begin
        if (rst) begin
            full <= 1'd0;
        end else if (ready) begin
            full <= tvalid;
        end
    end

    always @(posedge clk) begin
        if (ready) begin
            user <= tuser;
        end
    end

    always @(posedge clk) begin
        if (ready) begin
            last <= tlast;
        end
    end

    always @(posedge clk) begin
        if (ready) begin
            data <= tdata;
        end
    end

    assign extra = padding || flushing;
    assign filling = broken || extra;
    assign offered_start = tvalid && tuser;
    assign begins = ((offered_start || (full && user)) && (!active) && may_begin);
    assign stray = (full && (!user) && (!active));
    assign takes = (full && active && room && (!filling) && (fresh || (!user)));
    assign cut_short = (active && (!filling) && ((full && user && (!fresh)) || (give_up && (!full))));
    assign moves = (takes || (active && room && filling));
    assign ready = ((!full) || takes || stray);
    assign idle = !active;
    assign slot_plus = slot + 2'd1;
    assign slot_is_3_next = slot == 2'd2;

    always @(posedge clk) begin
        if (idle) begin
            slot_is_3 <= 1'd0;
        end else if (moves) begin
            slot_is_3 <= slot_is_3_next;
        end
    end

    assign slot_next = slot_is_3 ? 2'd0 : slot_plus;

    always @(posedge clk) begin
        if (idle) begin
            slot <= 2'd0;
        end else if (moves) begin
            slot <= slot_next;
        end
    end

    assign row_moves = moves && slot_is_3;
    assign row_plus = row + 3'd1;
    assign row_is_5_next = row == 3'd4;

    always @(posedge clk) begin
        if (idle) begin
            row_is_5 <= 1'd0;
        end else if (row_moves) begin
            row_is_5 <= row_is_5_next;
        end
    end

    assign row_next = row_is_5 ? 3'd0 : row_plus;

    always @(posedge clk) begin
        if (idle) begin
            row <= 3'd0;
        end else if (row_moves) begin
            row <= row_next;
        end
    end

    assign frame_ends = slot_is_3 && row_is_5;

    always @(posedge clk) begin
        if (begins) begin
            active <= 1;
            fresh <= 1;
        end
        if (moves) begin
            fresh <= 0;
            padding <= ((padding || slot_is_3) && (!slot_is_3));
            if ((frame_ends && (!flushing))) begin
                flushing <= 1;
                error <= broken;
            end
        end
        if ((cut_short || (takes && (last != slot_is_3)))) begin
            broken <= 1;
            error <= 1;
        end
        if (stray) begin
            error <= 1;
        end
        if ((rst || (moves && frame_ends))) begin
            active <= 0;
            broken <= 0;
            padding <= 0;
            flushing <= 0;
        end
        if (rst) begin
            error <= 0;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            restart <= 1'd0;
        end else begin
            restart <= begins;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            advance <= 1'd0;
        end else begin
            advance <= moves;
        end
    end

    assign or_zero = takes ? data : 32'd0;

    always @(posedge clk) begin
        beat <= or_zero;
    end

endmodule

`default_nettype wire
