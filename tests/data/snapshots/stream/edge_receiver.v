// edge_receiver: takes video frames, and checks their tuser and tlast.
// received_restart is high as a frame begins, and received_advance for each of its beats.
// A broken frame is filled up with zeros, and then input is dropped until the next start of frame.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module edge_receiver (
    input  wire       clk,
    input  wire       rst,              // synchronous reset, active high
    input  wire       may_begin,        // a new frame may start
    input  wire       room,             // beats may go on
    input  wire       give_up,          // do not wait for the rest of this frame
    output reg        error,            // from a fault to the end of the next good frame
    output reg        received_restart,
    output reg        received_advance,
    output reg  [7:0] received,
    input  wire [7:0] s_axis_tdata,
    input  wire       s_axis_tvalid,
    output wire       s_axis_tready,
    input  wire       s_axis_tuser,
    input  wire       s_axis_tlast
);

    localparam [2:0] IDLE    = 3'd0; // between frames
    localparam [2:0] PIXELS  = 3'd1; // passing a line on
    localparam [2:0] PADDING = 3'd2; // adding beats after a line, to fill a row
    localparam [2:0] ZEROS   = 3'd3; // filling up a broken frame
    localparam [2:0] DRAIN   = 3'd4; // adding beats after a frame, to push its last lines through

    // One beat is held here while the state machine looks at it.
    reg        held;
    reg        held_user;
    reg        held_last;
    wire       may_refill;
    reg  [7:0] held_data;
    wire       takes;      // the held beat goes on
    wire       drops;      // it is outside any frame

    assign may_refill = !held || takes || drops;
    assign s_axis_tready = may_refill && !rst;

    always @(posedge clk) begin
        if (may_refill) begin
            held <= s_axis_tvalid;
            held_user <= s_axis_tuser;
            held_last <= s_axis_tlast;
            held_data <= s_axis_tdata;
        end
        if (rst) begin
            held <= 0;
        end
    end

    // What happens in this clock.
    reg  [2:0] state;
    wire       idle;
    wire       draining;
    wire       begins;
    reg        at_first_beat;
    wire       next_frame_waits;
    wire       advances;         // a beat goes on, whether it came in or was added

    assign idle = state == IDLE;
    assign draining = state == DRAIN;
    // A frame begins as its first beat arrives, so that the second need not wait.
    assign begins = idle && may_begin && ((s_axis_tvalid && s_axis_tuser) || (held && held_user));
    assign drops = idle && held && !held_user;
    assign next_frame_waits = held && held_user && !at_first_beat;
    assign takes = state == PIXELS && room && held && !next_frame_waits;
    assign advances = takes || (room && !idle && state != PIXELS);

    // The place in the frame.
    reg  [2:0] slot;
    reg        slot_is_last;
    wire       next_row;
    reg  [2:0] row;
    reg        row_is_last;
    wire       frame_ends;
    wire       drain_advances;
    reg  [3:0] drain_count;
    reg        drain_count_is_last;

    assign next_row = advances && slot_is_last;
    assign frame_ends = slot_is_last && row_is_last;
    assign drain_advances = room && draining;

    always @(posedge clk) begin
        if (idle) begin
            slot <= 3'd0;
            slot_is_last <= 1'b0;
        end else if (advances) begin
            slot_is_last <= slot == 3'd6;
            if (slot_is_last) begin
                slot <= 0;
            end else begin
                slot <= slot + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (idle) begin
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
        if (idle) begin
            drain_count <= 4'd0;
            drain_count_is_last <= 1'b0;
        end else if (drain_advances) begin
            drain_count_is_last <= drain_count == 4'd11;
            if (drain_count_is_last) begin
                drain_count <= 0;
            end else begin
                drain_count <= drain_count + 4'd1;
            end
        end
    end

    // The state machine.
    always @(posedge clk) begin
        case (state)
            IDLE: begin
                at_first_beat <= 1;
                if (begins) begin
                    state <= PIXELS;
                end
                if (drops) begin
                    error <= 1;
                end
            end
            PIXELS: begin
                if (takes) begin
                    at_first_beat <= 0;
                    if (frame_ends) begin
                        state <= DRAIN;
                        error <= !held_last;
                    end else if (held_last != slot_is_last) begin
                        state <= ZEROS;
                        error <= 1;
                    end
                end else if (next_frame_waits || (give_up && !held)) begin
                    state <= ZEROS;
                    error <= 1;
                end
            end
            PADDING: begin
                if (room && frame_ends) begin
                    state <= DRAIN;
                    error <= 0;
                end else if (room && slot_is_last) begin
                    state <= PIXELS;
                end
            end
            ZEROS: begin
                if (room && frame_ends) begin
                    state <= DRAIN;
                end
            end
            default: begin
                if (room && drain_count_is_last) begin
                    state <= IDLE;
                end
            end
        endcase
        if (rst) begin
            state <= IDLE;
            error <= 0;
        end
    end

    // The outputs. A beat that was added is zero.
    wire [7:0] beat;

    assign beat = takes ? held_data : 8'd0;

    always @(posedge clk) begin
        if (rst) begin
            received_restart <= 1'b0;
            received_advance <= 1'b0;
        end else begin
            received_restart <= begins;
            received_advance <= advances;
        end
    end

    always @(posedge clk) begin
        received <= beat;
    end

endmodule

`default_nettype wire
