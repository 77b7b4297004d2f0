// holes_frame: a program on 8x6 pictures held on the chip.
//
// Program "holes": "Blacken only the holes: the white regions that are cut off from the border."
//
// Timing
//   s_axis loads the inputs whenever the engine is idle, and m_axis sends the result on request.
//   Both are AXI4-Stream video. A run uses its inputs up, so each run needs a load of its own.
//   rst is synchronous and active high. While it is high, every ready and valid is low.
//   A beat is 1 pixel(s), leftmost lowest. Each line starts a beat.
//   A pixel is the signed code in 16 bits.
//   Only the low 9 bits of an input pixel are read.
//   The code is 128 if they are above 0, or else -128.
//   tuser marks a frame's first beat, and tlast the last beat of each line.
//   irq rises as a run ends, and stays high until it is acknowledged or the next run starts.
//   Latency: an instruction takes up to 71 clocks, and a run 2 more than its instructions.
//   holes_sequencer.v lists the 3 instruction(s). The pictures share these memories:
//     memory1, 1 bit(s) a pixel: picture, result
//     memory2, 1 bit(s) a pixel: filled
//   s_axil is AXI4-Lite, with these registers.
//     address           access  reset
//     0x00     CONTROL  write   0           bit 0 run: run the program
//                                           bit 1 acknowledge: lower done and irq
//                                           bit 2 send: send the result
//                                           bit 3 stop: stop the run, or give up the load
//     0x04     STATUS   read    0           bit 0 busy: a load, run or send is not over
//                                           bit 1 gave_up: a loop or a call reached LIMIT
//                                           bit 2 error: the last frame was malformed
//                                           bit 3 done: a run has ended; irq shows this too
//                                           bit 4 stopped: a stop cut the last run short
//                                           bits 31:16 statement: running now, or left unfinished
//     0x08     LIMIT    both    1000        the most rounds of a while loop or of a call
//     0x0c     ID       read    3789449378  a hash of what was generated
//     0x10     CLOCKS   read    0           how long the last run took
//     0x14     WIDTH    read    8
//     0x18     HEIGHT   read    6
//
// Program
//   The statements, with their numbers. holes_frame.toml has the templates.
//     1 | filled = fill_holes(picture)
//     2 | result = filled ^ picture
//
// Numbers
//   A signal's code is its value times 128 (F = 7); +1 is alive or black. Constants have C = 8
//   fraction bits. Rounding is nearest, and the boundary is each call's own.
//   in1_picture is stored as a word of 1 bit, from 0 to 1: code = 256 * word - 128.
//   result is stored as a word of 1 bit, from 0 to 1: code = 256 * word - 128.
//
// Made by dtcnn 0.1.0 with MyHDL. To make it again, in its folder:
//   dtcnn generate holes_frame.toml --size 8x6 --arch frame --lanes 1 --pixels code -o .

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_frame (
    input  wire        clk,
    input  wire        rst,            // synchronous reset, active high
    output wire        irq,            // a run has ended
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
    input  wire [15:0] s_axis_tdata,
    input  wire        s_axis_tvalid,
    output wire        s_axis_tready,
    input  wire        s_axis_tuser,
    input  wire        s_axis_tlast,
    output wire [15:0] m_axis_tdata,
    output wire        m_axis_tvalid,
    input  wire        m_axis_tready,
    output wire        m_axis_tuser,
    output wire        m_axis_tlast
);

    // The registers, and the sequencer that they command.
    wire        busy;
    wire        gave_up;
    wire        error;            // from a fault to the end of the next good frame
    wire        done;
    wire        stopped;
    wire [15:0] statement;
    wire [31:0] clocks;
    wire        run;              // a pulse: run the program
    wire        acknowledge;      // a pulse: lower done and irq
    wire        send;             // a pulse: send the result
    wire        stop;             // a pulse: stop the run, or give up the load
    wire [31:0] limit_register;   // the most rounds of a while loop or of a call
    wire        received_restart;
    wire        written;
    reg         differs;
    wire        all_sent;
    wire        sender_empty;     // every beat that was pushed has left
    wire        loading;
    wire        running;          // a pass is under way
    wire        sending;
    wire        may_load;
    wire        run_starts;
    wire        give_up;          // end the load as soon as it has to wait
    wire        branches;         // an instruction ends
    wire [1:0]  instruction;

    holes_registers registers (
        .clk(clk),
        .rst(rst),
        .busy(busy),
        .gave_up(gave_up),
        .error(error),
        .done(done),
        .stopped(stopped),
        .statement(statement),
        .clocks(clocks),
        .run(run),
        .acknowledge(acknowledge),
        .send(send),
        .stop(stop),
        .limit_register(limit_register),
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

    holes_sequencer sequencer (
        .clk(clk),
        .rst(rst),
        .run(run),
        .acknowledge(acknowledge),
        .send(send),
        .stop(stop),
        .limit_register(limit_register),
        .load_begins(received_restart),
        .written(written),
        .differs(differs),
        .all_sent(all_sent),
        .sender_empty(sender_empty),
        .loading(loading),
        .running(running),
        .sending(sending),
        .may_load(may_load),
        .busy(busy),
        .gave_up(gave_up),
        .done(done),
        .stopped(stopped),
        .run_starts(run_starts),
        .give_up(give_up),
        .branches(branches),
        .instruction(instruction),
        .statement(statement),
        .clocks(clocks)
    );

    assign irq = done;

    // From video to stored words.
    wire        received_advance;
    wire [15:0] received;
    wire        incoming_in1_picture;
    reg         incoming_advance;

    holes_receiver receiver (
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

    holes_unpack incoming (
        .clk(clk),
        .pixel(received),
        .in1_picture(incoming_in1_picture)
    );

    always @(posedge clk) begin
        if (rst) begin
            incoming_advance <= 1'b0;
        end else begin
            incoming_advance <= received_advance;
        end
    end

    // The order in which the memories' words are read and written.
    wire       room;             // the FIFO can take all that is under way, and more
    wire       write_valid;      // a word is being written
    wire       write_last;       // it is the picture's last
    wire       write_row_ends;   // it is the last of its row
    wire       read_restart;
    wire       sent_valid;
    wire [5:0] word_to_write;
    wire [5:0] word_to_read;
    wire       read_moves;
    reg        operands_restart;

    holes_sweeps sweeps (
        .clk(clk),
        .rst(rst),
        .loading(loading),
        .running(running),
        .sending(sending),
        .load_valid(incoming_advance),
        .room(room),
        .instruction(instruction),
        .write_valid(write_valid),
        .write_last(write_last),
        .write_row_ends(write_row_ends),
        .read_restart(read_restart),
        .sent_valid(sent_valid),
        .all_sent(all_sent),
        .word_to_write(word_to_write),
        .word_to_read(word_to_read),
        .read_moves(read_moves),
        .written(written)
    );

    always @(posedge clk) begin
        operands_restart <= read_restart;
    end

    // fill_holes_unit1, for fill_holes. The instruction selects its operands.
    wire memory1_read;
    wire memory2_read;
    reg  fill_holes_unit1_y_next_select_next;
    reg  fill_holes_unit1_y_next_select;
    wire fill_holes_unit1_y_next;
    reg  fill_holes_unit1_y;
    reg  fill_holes_unit1_u;
    wire fill_holes_unit1_y_1;
    wire fill_holes_unit1_u_1;
    wire fill_holes_unit1_y_earlier_1;
    reg  fill_holes_unit1_restart_1;

    always @* begin
        casez (instruction)
            2'b01: fill_holes_unit1_y_next_select_next = 1;
            default: fill_holes_unit1_y_next_select_next = 0;
        endcase
    end

    assign fill_holes_unit1_y_next = fill_holes_unit1_y_next_select ? memory2_read : 1'd1;

    holes_fill_holes_unit1_stage fill_holes_unit1_stage_1 (
        .clk(clk),
        .restart(operands_restart),
        .first_beat(3'd0),
        .first_row(3'd5),
        .y_in(fill_holes_unit1_y),
        .u_in(fill_holes_unit1_u),
        .y_earlier_in(1'd0),
        .y_out(fill_holes_unit1_y_1),
        .u_out(fill_holes_unit1_u_1),
        .y_earlier_out(fill_holes_unit1_y_earlier_1)
    );

    always @(posedge clk) begin
        fill_holes_unit1_y_next_select <= fill_holes_unit1_y_next_select_next;
        fill_holes_unit1_y <= fill_holes_unit1_y_next;
        fill_holes_unit1_u <= memory1_read;
        fill_holes_unit1_restart_1 <= operands_restart;
    end

    // xor_unit2, for xor. The instruction selects its operands.
    reg  xor_unit2_y;
    reg  xor_unit2_mask;
    wire xor_unit2_y_1;
    wire xor_unit2_mask_1;
    reg  xor_unit2_restart_1;

    holes_xor_unit2_stage xor_unit2_stage_1 (
        .clk(clk),
        .restart(operands_restart),
        .y_in(xor_unit2_y),
        .mask_in(xor_unit2_mask),
        .y_out(xor_unit2_y_1),
        .mask_out(xor_unit2_mask_1)
    );

    always @(posedge clk) begin
        xor_unit2_y <= memory2_read;
        xor_unit2_mask <= memory1_read;
        xor_unit2_restart_1 <= operands_restart;
    end

    // Whether a pass that is watched changes a cell.
    wire fill_holes_unit1_same;
    wire unequal;
    reg  fill_holes_unit1_differs;
    reg  watched_select_next;
    reg  watched_select;
    wire watched;
    wire pass_writes;
    wire changes;

    assign fill_holes_unit1_same = fill_holes_unit1_y_1 == fill_holes_unit1_y_earlier_1;
    assign unequal = !fill_holes_unit1_same;

    always @* begin
        casez (instruction)
            2'b01: watched_select_next = 1;
            default: watched_select_next = 0;
        endcase
    end

    assign watched = watched_select ? fill_holes_unit1_differs : 1'd0;
    assign pass_writes = write_valid && running;
    assign changes = pass_writes && watched;

    always @(posedge clk) begin
        fill_holes_unit1_differs <= unequal;
        watched_select <= watched_select_next;
        differs <= changes;
    end

    // memory1 holds picture, result.
    reg  memory1_is_target_next;
    reg  memory1_is_target;
    wire memory1_takes;
    wire memory1_write;
    wire memory1_written;

    always @* begin
        casez (instruction)
            2'b10: memory1_is_target_next = 1;
            default: memory1_is_target_next = 0;
        endcase
    end

    assign memory1_takes = running ? memory1_is_target : 1'd1;
    assign memory1_write = memory1_takes && write_valid;

    holes_memory1 memory1 (
        .clk(clk),
        .rst(rst),
        .write(memory1_write),
        .read_moves(read_moves),
        .word_to_write(word_to_write),
        .word_to_read(word_to_read),
        .result(xor_unit2_y_1),
        .running(running),
        .load_valid(incoming_advance),
        .load(incoming_in1_picture),
        .write_register(memory1_written),
        .read_register(memory1_read)
    );

    always @(posedge clk) begin
        memory1_is_target <= memory1_is_target_next;
    end

    // memory2 holds filled.
    reg  memory2_is_target_next;
    reg  memory2_is_target;
    wire memory2_takes;
    wire memory2_write;
    wire memory2_written;

    always @* begin
        casez (instruction)
            2'b1?: memory2_is_target_next = 0;
            default: memory2_is_target_next = 1;
        endcase
    end

    assign memory2_takes = running ? memory2_is_target : 1'd0;
    assign memory2_write = memory2_takes && write_valid;

    holes_memory2 memory2 (
        .clk(clk),
        .rst(rst),
        .write(memory2_write),
        .read_moves(read_moves),
        .word_to_write(word_to_write),
        .word_to_read(word_to_read),
        .result(fill_holes_unit1_y_1),
        .write_register(memory2_written),
        .read_register(memory2_read)
    );

    always @(posedge clk) begin
        memory2_is_target <= memory2_is_target_next;
    end

    // From stored words to video.
    wire [15:0] outgoing_pixel;
    reg         outgoing_valid;

    holes_pack outgoing (
        .clk(clk),
        .word(memory1_read),
        .pixel(outgoing_pixel)
    );

    holes_sender sender (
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
    wire unused = &{run_starts, branches, write_last, write_row_ends, fill_holes_unit1_u_1,
        fill_holes_unit1_restart_1, xor_unit2_mask_1, xor_unit2_restart_1, memory1_written,
        memory2_written};

endmodule

`default_nettype wire
