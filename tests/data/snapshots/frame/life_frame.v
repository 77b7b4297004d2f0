// life_frame: a cellular neural network on a 8x6 picture held on the chip.
//
// Template "life": "Conway's Life: one step encodes a cell and its live neighbours, the next
// | decides."
//
// Timing
//   s_axis loads a picture whenever the engine is idle, and m_axis sends it on request. Both are
//   AXI4-Stream video. After a reset, a picture must be loaded again.
//   rst is synchronous and active high. While it is high, every ready and valid is low.
//   A beat is 2 pixel(s), leftmost lowest. Each line starts a beat.
//   A pixel is the signed code in 16 bits.
//   Only the low 9 bits of an input pixel are read.
//   The code is 128 if they are above 0, or else -128.
//   tuser marks a frame's first beat, and tlast the last beat of each line.
//   Latency: a run takes 76 clocks for each pass of up to 2 generation(s), and 3 more.
//   s_axil is AXI4-Lite, with these registers. A run command takes STEPS as it is then.
//     address              access  reset
//     0x00     CONTROL     write   0      bit 0 run: start a run
//                                         bit 1 until_settled: end the run if it settles
//                                         bit 2 send: send the picture
//                                         bit 3 stop: stop the run, or give up the load
//                                         bit 4 resume: count on from DONE and CLOCKS
//                                         bit 5 preset: set DONE and CLOCKS to STEPS
//     0x04     STATUS      read    0      bit 0 busy: a load, run or send is not over
//                                         bit 1 settled: the last run ended on no change
//                                         bit 2 error: the last frame was malformed
//     0x08     STEPS       both    0      a run ends when DONE reaches this
//     0x0c     DONE        read    0      how many generations the last run took
//     0x10     POPULATION  read    0      the cells above 0, when not busy
//     0x14     CLOCKS      read    0      how long the last run took
//     0x18     WIDTH       read    8
//     0x1c     HEIGHT      read    6
//
// Weights
//   y' = f(y + h * (A * y + B * u + z - y)), with h = 1 and f = saturate.
//   Each constant is given as its value times 256.
//   z = 0
//   A, on y:
//     | "a"  "a"  "a"
//     | "a"  "b"  "a"
//     | "a"  "a"  "a"
//   A name in quotes is a function, which life_frame.toml defines.
//
// Numbers
//   A signal's code is its value times 128 (F = 7); +1 is alive or black. Constants have C = 8
//   fraction bits. Rounding is nearest, and the boundary is wrap.
//   y is stored as a word of 1 bit, from 0 to 1: code = 256 * word - 128.
//
// Made by dtcnn 0.1.0 with MyHDL. To make it again, in its folder:
//   dtcnn generate life_frame.toml --size 8x6 --fuse --arch frame --stages 2 --lanes 2 --pixels code -o .

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_frame (
    input  wire        clk,
    input  wire        rst,            // synchronous reset, active high
    input  wire [4:0]  s_axil_awaddr,
    input  wire        s_axil_awvalid,
    input  wire [31:0] s_axil_wdata,
    input  wire [3:0]  s_axil_wstrb,
    input  wire        s_axil_wvalid,
    input  wire        s_axil_bready,
    input  wire [4:0]  s_axil_araddr,
    input  wire        s_axil_arvalid,
    input  wire        s_axil_rready,
    output wire [1:0]  s_axil_bresp,
    output wire [31:0] s_axil_rdata,
    output wire [1:0]  s_axil_rresp,
    output wire        s_axil_awready,
    output wire        s_axil_wready,
    output wire        s_axil_bvalid,
    output wire        s_axil_arready,
    output wire        s_axil_rvalid,
    input  wire [31:0] s_axis_tdata,
    input  wire        s_axis_tvalid,
    output wire        s_axis_tready,
    input  wire        s_axis_tuser,
    input  wire        s_axis_tlast,
    output wire [31:0] m_axis_tdata,
    output wire        m_axis_tvalid,
    input  wire        m_axis_tready,
    output wire        m_axis_tuser,
    output wire        m_axis_tlast
);

    genvar n;

    // The registers, and the sequencer that they command.
    wire        busy;
    wire        settled;
    wire        error;            // from a fault to the end of the next good frame
    wire [31:0] done;
    wire [5:0]  population;
    wire [31:0] clocks;
    wire        run;              // a pulse: start a run
    wire        until_settled;    // a pulse: end the run if it settles
    wire        send;             // a pulse: send the picture
    wire        stop;             // a pulse: stop the run, or give up the load
    wire        resume;           // a pulse: count on from DONE and CLOCKS
    wire        preset;           // a pulse: set DONE and CLOCKS to STEPS
    wire [31:0] steps_register;   // a run ends when DONE reaches this
    wire        received_restart;
    wire        counted;          // a pulse once the last word is in the totals
    wire        changed;
    wire        all_sent;
    wire        sender_empty;     // every beat that was pushed has left
    wire        loading;
    wire        running;          // a pass is under way
    wire        sending;
    wire        may_load;
    wire        give_up;          // end the load as soon as it has to wait
    wire [1:0]  bypass;           // bit n: stage n + 1 of the last group passes its input on

    life_registers registers (
        .clk(clk),
        .rst(rst),
        .busy(busy),
        .settled(settled),
        .error(error),
        .done(done),
        .population(population),
        .clocks(clocks),
        .run(run),
        .until_settled(until_settled),
        .send(send),
        .stop(stop),
        .resume(resume),
        .preset(preset),
        .steps_register(steps_register),
        .s_axil_awaddr(s_axil_awaddr),
        .s_axil_awvalid(s_axil_awvalid),
        .s_axil_wdata(s_axil_wdata),
        .s_axil_wstrb(s_axil_wstrb),
        .s_axil_wvalid(s_axil_wvalid),
        .s_axil_bready(s_axil_bready),
        .s_axil_araddr(s_axil_araddr),
        .s_axil_arvalid(s_axil_arvalid),
        .s_axil_rready(s_axil_rready),
        .s_axil_bresp(s_axil_bresp),
        .s_axil_rdata(s_axil_rdata),
        .s_axil_rresp(s_axil_rresp),
        .s_axil_awready(s_axil_awready),
        .s_axil_wready(s_axil_wready),
        .s_axil_bvalid(s_axil_bvalid),
        .s_axil_arready(s_axil_arready),
        .s_axil_rvalid(s_axil_rvalid)
    );

    life_control control (
        .clk(clk),
        .rst(rst),
        .run(run),
        .until_settled(until_settled),
        .send(send),
        .stop(stop),
        .resume(resume),
        .preset(preset),
        .steps_register(steps_register),
        .load_begins(received_restart),
        .counted(counted),
        .changed(changed),
        .all_sent(all_sent),
        .sender_empty(sender_empty),
        .loading(loading),
        .running(running),
        .sending(sending),
        .may_load(may_load),
        .busy(busy),
        .settled(settled),
        .give_up(give_up),
        .done(done),
        .clocks(clocks),
        .bypass(bypass)
    );

    // From video to stored words.
    wire        received_advance;
    wire [31:0] received;
    wire [1:0]  incoming_y;
    reg         incoming_advance;

    life_receiver receiver (
        .clk(clk),
        .rst(rst),
        .may_begin(may_load),
        .room(1'd1),
        .give_up(give_up),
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

    generate for (n = 0; n < 2; n = n + 1) begin : incoming
        life_unpack unit (
            .clk(clk),
            .pixel(received[n * 16 +: 16]),
            .y(incoming_y[n * 1 +: 1])
        );
    end endgenerate

    always @(posedge clk) begin
        if (rst) begin
            incoming_advance <= 1'b0;
        end else begin
            incoming_advance <= received_advance;
        end
    end

    // The stages. Each gets its controls a clock after the one before.
    wire [1:0] read_y;
    wire       read_restart;
    wire [1:0] y_1;
    wire [1:0] y_earlier_1;
    reg        restart_1;
    wire [1:0] y_2;
    wire [1:0] y_earlier_2;
    reg        restart_2;

    life_stage stage_1 (
        .clk(clk),
        .restart(read_restart),
        .y_in(read_y),
        .y_earlier_in(2'd0),
        .bypass(bypass[0]),
        .y_out(y_1),
        .y_earlier_out(y_earlier_1)
    );

    life_stage stage_2 (
        .clk(clk),
        .restart(restart_1),
        .y_in(y_1),
        .y_earlier_in(y_earlier_1),
        .bypass(bypass[1]),
        .y_out(y_2),
        .y_earlier_out(y_earlier_2)
    );

    always @(posedge clk) begin
        if (rst) begin
            restart_1 <= 1'b0;
            restart_2 <= 1'b0;
        end else begin
            restart_1 <= read_restart;
            restart_2 <= restart_1;
        end
    end

    // The store, and the tally of what is written to it.
    wire       room;            // the FIFO can take all that is under way, and more
    wire [1:0] write_y;
    wire [1:0] write_y_earlier;
    wire       write_valid;     // a word is being written
    wire       write_last;      // it is the picture's last
    wire       write_row_ends;  // it is the last of its row
    wire       sent_valid;
    wire [1:0] sent_pixels;

    life_store store (
        .clk(clk),
        .rst(rst),
        .loading(loading),
        .running(running),
        .sending(sending),
        .load_valid(incoming_advance),
        .counted(counted),
        .room(room),
        .result_y(y_2),
        .load_y(incoming_y),
        .result_y_earlier(y_earlier_2),
        .write_y(write_y),
        .write_y_earlier(write_y_earlier),
        .write_valid(write_valid),
        .write_last(write_last),
        .write_row_ends(write_row_ends),
        .read_restart(read_restart),
        .sent_valid(sent_valid),
        .all_sent(all_sent),
        .read_y(read_y),
        .sent_pixels(sent_pixels)
    );

    life_tally tally (
        .clk(clk),
        .rst(rst),
        .write_valid(write_valid),
        .write_last(write_last),
        .write_row_ends(write_row_ends),
        .write_y(write_y),
        .write_y_earlier(write_y_earlier),
        .population(population),
        .changed(changed),
        .counted(counted)
    );

    // From stored words to video.
    wire [31:0] outgoing_pixel;
    reg         outgoing_valid;

    generate for (n = 0; n < 2; n = n + 1) begin : outgoing
        life_pack unit (
            .clk(clk),
            .word(sent_pixels[n * 1 +: 1]),
            .pixel(outgoing_pixel[n * 16 +: 16])
        );
    end endgenerate

    life_sender sender (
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
            outgoing_valid <= sent_valid;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &restart_2;

endmodule

`default_nettype wire
