// edge_stream: 1 step(s) of a cellular neural network on 8x6 video.
//
// Template "edge": "Keep the black pixels that have a white neighbour."
//
// Timing
//   Both ports are AXI4-Stream video, with full back-pressure.
//   rst is synchronous and active high. While it is high, every ready and valid is low.
//   A beat is 1 pixel(s), leftmost lowest. Each line starts a beat.
//   A pixel is 8-bit grey, from 0 for black (+1) to 255 for white (-1).
//   Coming in, code = 128 if the pixel is below 128, or else -128.
//   Going out, pixel = floor((255 * (128 - code) + 128) / 256).
//   tuser marks a frame's first beat, and tlast the last beat of each line.
//   The core takes a beat each clock. After a frame it pauses for 14 clocks, while it sends that
//   frame's last lines. So while the sink is ready, it takes every beat of a source that cannot
//   wait, given 14 idle clocks between frames. Lines need no gap.
//   Latency: with no gap or stall, a beat's result leaves 20 clocks after the beat came in.
//   A frame with a misplaced tuser or tlast still comes out at full size, with wrong pixels.
//   error is high from then until a good frame has gone in. Input is dropped up to the next tuser.
//
// Weights
//   y' = f(y + h * (A * y + B * u + z - y)), with h = 1 and f = saturate.
//   Each constant is given as its value times 256.
//   z = -256
//   A, on y:
//     |   0    0    0
//     |   0  256    0
//     |   0    0    0
//   B, on u:
//     | -256  -256  -256
//     | -256  2048  -256
//     | -256  -256  -256
//
// Numbers
//   A signal's code is its value times 128 (F = 7); +1 is alive or black. Constants have C = 8
//   fraction bits. Rounding is nearest, and the boundary is dead.
//   y is stored as a word of 2 bits, from 0 to 2: code = 128 * word - 128.
//   u is stored as a word of 1 bit, from 0 to 1: code = 256 * word - 128.
//
// Made by dtcnn 0.1.0 with MyHDL. To make it again, in its folder:
//   dtcnn generate edge_stream.toml --size 8x6 --arch stream --stages 1 --lanes 1 --pixels grey8 -o .

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module edge_stream (
    input  wire       clk,
    input  wire       rst,           // synchronous reset, active high
    output wire       error,         // a frame was malformed
    input  wire [7:0] s_axis_tdata,
    input  wire       s_axis_tvalid,
    output wire       s_axis_tready,
    input  wire       s_axis_tuser,
    input  wire       s_axis_tlast,
    output wire [7:0] m_axis_tdata,
    output wire       m_axis_tvalid,
    input  wire       m_axis_tready,
    output wire       m_axis_tuser,
    output wire       m_axis_tlast
);

    // From video to stored words.
    wire       room;             // the FIFO can take all that is under way, and more
    wire       received_restart;
    wire       received_advance;
    wire [7:0] received;
    wire [1:0] incoming_y;
    wire       incoming_u;
    reg        incoming_restart;
    reg        incoming_advance;

    edge_receiver receiver (
        .clk(clk),
        .rst(rst),
        .may_begin(1'd1),
        .room(room),
        .give_up(1'd0),
        .error(error),
        .received_restart(received_restart),
        .received_advance(received_advance),
        .received(received),
        .s_axis_tdata(s_axis_tdata),
        .s_axis_tvalid(s_axis_tvalid),
        .s_axis_tready(s_axis_tready),
        .s_axis_tuser(s_axis_tuser),
        .s_axis_tlast(s_axis_tlast)
    );

    edge_unpack incoming (
        .clk(clk),
        .pixel(received),
        .y(incoming_y),
        .u(incoming_u)
    );

    always @(posedge clk) begin
        if (rst) begin
            incoming_restart <= 1'b0;
            incoming_advance <= 1'b0;
        end else begin
            incoming_restart <= received_restart;
            incoming_advance <= received_advance;
        end
    end

    // The stages. Each gets its controls a clock after the one before.
    wire [1:0] y_1;
    wire       u_1;
    reg        restart_1;
    reg        advance_1;

    edge_stage stage_1 (
        .clk(clk),
        .restart(incoming_restart),
        .advance(incoming_advance),
        .first_beat(3'd0),
        .first_row(3'd5),
        .y_in(incoming_y),
        .u_in(incoming_u),
        .y_out(y_1),
        .u_out(u_1)
    );

    always @(posedge clk) begin
        if (rst) begin
            restart_1 <= 1'b0;
            advance_1 <= 1'b0;
        end else begin
            restart_1 <= incoming_restart;
            advance_1 <= incoming_advance;
        end
    end

    // The first beats after a restart only fill the stages.
    reg  [3:0] filling;
    reg        filling_is_last;
    wire       fills;
    reg        filled;          // the picture has reached the last stage's output
    wire       result_valid;

    assign fills = advance_1 && filling_is_last;
    assign result_valid = advance_1 && filled;

    always @(posedge clk) begin
        if (restart_1) begin
            filling <= 4'd0;
            filling_is_last <= 1'b0;
        end else if (advance_1) begin
            filling_is_last <= filling == 4'd11;
            if (filling_is_last) begin
                filling <= 0;
            end else begin
                filling <= filling + 4'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (restart_1) begin
            filled <= 1'b0;
        end else if (fills) begin
            filled <= 1'b1;
        end
    end

    // From stored words to video.
    wire [7:0] outgoing_pixel;
    reg        outgoing_valid;
    wire       sender_empty;   // every beat that was pushed has left

    edge_pack outgoing (
        .clk(clk),
        .word(y_1),
        .pixel(outgoing_pixel)
    );

    edge_sender sender (
        .clk(clk),
        .rst(rst),
        .push(outgoing_valid),
        .beat(outgoing_pixel),
        .room(room),
        .sender_empty(sender_empty),
        .m_axis_tdata(m_axis_tdata),
        .m_axis_tvalid(m_axis_tvalid),
        .m_axis_tready(m_axis_tready),
        .m_axis_tuser(m_axis_tuser),
        .m_axis_tlast(m_axis_tlast)
    );

    always @(posedge clk) begin
        if (rst) begin
            outgoing_valid <= 1'b0;
        end else begin
            outgoing_valid <= result_valid;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{u_1, sender_empty};

endmodule

`default_nettype wire
