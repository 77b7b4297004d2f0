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
//   Only the low 9 bits of an input pixel are read: the code is 128 if they are above 0, or else -128.
//   tuser marks a frame's first beat, and tlast the last beat of each line.
//   Latency: a run takes 95 clocks for each pass of up to 2 generation(s), and 3 more.
//   s_axil is AXI4-Lite, with these registers:
//     address          access  reset
//     0x00 CONTROL     write   0      bit 0 run, bit 1 end the run early if settled, bit 2 send,
//                                     bit 3 stop the run or give up the load,
//                                     bit 4 let the run count on from DONE and CLOCKS,
//                                     bit 5 set DONE and CLOCKS to STEPS
//     0x04 STATUS      read    0      bit 0 busy, bit 1 settled, bit 2 the last frame was malformed
//     0x08 STEPS       both    0      a run ends when DONE reaches this; taken with the run command
//     0x0c DONE        read    0      how many generations the last run took
//     0x10 POPULATION  read    0      the cells with y > 0, when not busy
//     0x14 CLOCKS      read    0      how long the last run took
//     0x18 WIDTH       read    8
//     0x1c HEIGHT      read    6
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

    wire        room;
    wire [31:0] steps;             // the register STEPS
    wire [5:0]  command;           // CONTROL, for one clock
    wire        give_up;           // end the load as soon as it has to wait
    wire        loading;
    wire        running;
    wire        sending;
    wire        may_load;
    wire        busy;
    wire        settled;
    wire [31:0] done;
    wire [31:0] clocks;
    wire [1:0]  bypass;            // bit n: stage n + 1 rests
    wire        generation_starts;
    wire [1:0]  write_y;
    wire [1:0]  write_earlier;
    wire        write_valid;
    wire        write_last;
    wire        write_row_ends;
    wire        sent_valid;
    wire        all_sent;
    wire [1:0]  read_y;
    wire [1:0]  sent_y;
    wire        read_restart;
    wire [5:0]  population;
    wire        changed;
    wire        counted;
    wire        received_restart;
    wire        received_advance;
    wire        received_error;
    wire [31:0] received;
    wire [1:0]  incoming_y;
    reg         incoming_advance;
    wire [1:0]  y_1;
    wire [1:0]  earlier_1;
    reg         restart_1;
    wire [1:0]  y_2;
    wire [1:0]  earlier_2;
    reg         restart_2;
    wire [31:0] outgoing_pixel;
    reg         outgoing_valid;
    wire        sender_empty;

    genvar n;

    life_receiver receiver (
        .clk(clk),
        .rst(rst),
        .tvalid(s_axis_tvalid),
        .tuser(s_axis_tuser),
        .tlast(s_axis_tlast),
        .tdata(s_axis_tdata),
        .give_up(give_up),
        .may_begin(may_load),
        .room(1'd1),
        .tready(s_axis_tready),
        .error(received_error),
        .restart(received_restart),
        .advance(received_advance),
        .beat(received)
    );
    generate for (n = 0; n < 2; n = n + 1) begin : incoming
        life_unpack unit (
            .clk(clk),
            .pixel(received[n * 16 +: 16]),
            .y(incoming_y[n * 1 +: 1])
        );
    end endgenerate
    life_stage stage_1 (
        .clk(clk),
        .restart(read_restart),
        .y_in(read_y),
        .earlier_in(2'd0),
        .bypass(bypass[0]),
        .y_out(y_1),
        .earlier_out(earlier_1)
    );
    life_stage stage_2 (
        .clk(clk),
        .restart(restart_1),
        .y_in(y_1),
        .earlier_in(earlier_1),
        .bypass(bypass[1]),
        .y_out(y_2),
        .earlier_out(earlier_2)
    );
    generate for (n = 0; n < 2; n = n + 1) begin : outgoing
        life_pack unit (
            .clk(clk),
            .y(sent_y[n * 1 +: 1]),
            .pixel(outgoing_pixel[n * 16 +: 16])
        );
    end endgenerate
    life_sender sender (
        .clk(clk),
        .rst(rst),
        .push(outgoing_valid),
        .tready(m_axis_tready),
        .beat(outgoing_pixel),
        .tvalid(m_axis_tvalid),
        .empty(sender_empty),
        .room(room),
        .tdata(m_axis_tdata),
        .tlast(m_axis_tlast),
        .tuser(m_axis_tuser)
    );
    life_registers registers (
        .clk(clk),
        .rst(rst),
        .error(received_error),
        .settled(settled),
        .busy(busy),
        .done(done),
        .clocks(clocks),
        .population(population),
        .steps(steps),
        .command(command),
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
        .load_begins(received_restart),
        .counted(counted),
        .changed(changed),
        .all_sent(all_sent),
        .steps(steps),
        .command(command),
        .sender_empty(sender_empty),
        .give_up(give_up),
        .loading(loading),
        .running(running),
        .sending(sending),
        .may_load(may_load),
        .busy(busy),
        .settled(settled),
        .done(done),
        .clocks(clocks),
        .bypass(bypass),
        .generation_starts(generation_starts)
    );
    life_store store (
        .clk(clk),
        .rst(rst),
        .loading(loading),
        .running(running),
        .sending(sending),
        .load_valid(incoming_advance),
        .result_y(y_2),
        .load_y(incoming_y),
        .result_earlier(earlier_2),
        .counted(counted),
        .room(room),
        .write_y(write_y),
        .write_earlier(write_earlier),
        .write_valid(write_valid),
        .write_last(write_last),
        .write_row_ends(write_row_ends),
        .sent_valid(sent_valid),
        .all_sent(all_sent),
        .read_y(read_y),
        .sent_y(sent_y),
        .read_restart(read_restart)
    );
    life_tally tally (
        .clk(clk),
        .rst(rst),
        .write_valid(write_valid),
        .write_last(write_last),
        .write_row_ends(write_row_ends),
        .write_y(write_y),
        .write_earlier(write_earlier),
        .population(population),
        .changed(changed),
        .counted(counted)
    );

    always @(posedge clk) begin
        if (rst) begin
            incoming_advance <= 1'd0;
        end else begin
            incoming_advance <= received_advance;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            restart_1 <= 1'd0;
        end else begin
            restart_1 <= read_restart;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            restart_2 <= 1'd0;
        end else begin
            restart_2 <= restart_1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            outgoing_valid <= 1'd0;
        end else begin
            outgoing_valid <= sent_valid;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{generation_starts, restart_2};

endmodule

`default_nettype wire
