localparam RUN = 1, SEND = 4, STOP = 8, RESUME = 16, PRESET = 32;  // in CONTROL
localparam BUSY = 1, ERROR = 4;                                    // in STATUS
localparam CLOSING_CLOCKS = 3;  // of a run, after its last pass
localparam FAR_APART = 20;      // clocks

task start;
    begin
        reset_engine(1);
        check_steps_register;
        check_overlapping_requests;
        check_writes_without_effect;
        send(BEATS);
    end
endtask

task check_at(input integer target, input integer number);
    integer count;
    begin
        count = (target - at_step) / STEPS_AT_A_TIME;
        at_step = target;
        picture = number;
        to_receive = BEATS;
        begin_run(count, RUN | SEND);
        end_run(0, count);
        check_register("POPULATION", POPULATION_ADDRESS, population);
    end
endtask

// With a request on offer on every channel.
task reset_engine(input integer clocks);
    begin
        {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = 3'b111;
        reset(clocks);
        {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = 0;
        response_stall = 0;
        drain;
        check_registers_at_rest;
    end
endtask

task check_registers_at_rest;
    begin
        check_register("CONTROL", CONTROL_ADDRESS, 0);
        check_register("STATUS", STATUS_ADDRESS, 0);
        check_register("STEPS", STEPS_ADDRESS, 0);
        check_register("DONE", DONE_ADDRESS, 0);
        check_register("POPULATION", POPULATION_ADDRESS, 0);
        check_register("CLOCKS", CLOCKS_ADDRESS, 0);
        check_register("WIDTH", WIDTH_ADDRESS, WIDTH);
        check_register("HEIGHT", HEIGHT_ADDRESS, HEIGHT);
    end
endtask

// Each bit alone, and then each set of strobes, with the timing varied throughout.
task check_steps_register;
    integer n;
    reg [31:0] held, value, mask;
    reg [3:0] bytes;
    begin
        held = 0;
        for (n = 0; n < 32 + 16; n = n + 1) begin
            value = n < 32 ? 1 << n : ~held;
            bytes = n < 32 ? ALL_BYTES : n - 32;
            mask = {{8{bytes[3]}}, {8{bytes[2]}}, {8{bytes[1]}}, {8{bytes[0]}}};
            held = value & mask | held & ~mask;
            response_stall = n % 3;
            case (n % 7)
                0: request_write(STEPS_ADDRESS, value, bytes, FAR_APART);
                6: request_write(STEPS_ADDRESS, value, bytes, -FAR_APART);
                default: request_write(STEPS_ADDRESS, value, bytes, n % 7 - 3);
            endcase
            await_responses;
            check_register("STEPS", STEPS_ADDRESS, held);
        end
    end
endtask

// A request that comes while a response is stalled may be made to wait, but must not be lost.
task check_overlapping_requests;
    begin
        response_stall = FAR_APART;
        request_write(STEPS_ADDRESS, 32'h1234_5678, ALL_BYTES, 0);
        request_write(STEPS_ADDRESS, 32'h9abc_def0, 4'b0011, 0);
        request_read(WIDTH_ADDRESS);
        while (aw_open > 0) cycle;
        request_read(HEIGHT_ADDRESS);
        request_read(STEPS_ADDRESS);
        await_responses;
        check_value("HEIGHT", HEIGHT, earlier_answer);
        check_value("STEPS", 32'h1234_def0, answer);
        response_stall = 0;
    end
endtask

task check_writes_without_effect;
    integer address;
    begin
        write_register(STEPS_ADDRESS, 0);
        request_write(CONTROL_ADDRESS, ~0, 4'b1110, 0);
        for (address = 0; address < (RESIZABLE ? WIDTH_ADDRESS : 32); address = address + 4)
            if (address != CONTROL_ADDRESS && address != STEPS_ADDRESS) write_register(address, ~0);
        check_registers_at_rest;
    end
endtask

task check_giving_up_a_load;
    begin
        send(1);
        drain;
        check_register("STATUS", STATUS_ADDRESS, BUSY);
        write_register(CONTROL_ADDRESS, STOP);
        await_rest(ERROR);
        in_beat = 0;
    end
endtask

// The run is ordered before the load's last beat, so it has to wait while STEPS changes.
task check_second_load;
    begin
        picture = CHECKS > 1;  // the one after a single step, if there is one
        at_step = picture * STEPS_AT_A_TIME;
        send(BEATS > 1 ? BEATS - 1 : 1);
        to_receive = BEATS;
        begin_run(picture, RUN | SEND);
        send(BEATS > 1);
        end_run(0, picture);
    end
endtask

// An engine that drops the high bits of STEPS takes no step here.
task check_stopping;
    begin
        begin_run(32'h8000_0000, RUN);
        drain;
        write_register(CONTROL_ADDRESS, STOP);
        await_rest(0);
        read_register(DONE_ADDRESS);
        if (answer === 0) fail("a run of 2^31 steps ended before it was stopped");
        check_register("CLOCKS", CLOCKS_ADDRESS, clocks_for(answer));
    end
endtask

task check_long_run(input [31:0] count);
    begin
        begin_run(count, RUN);
        end_run(0, count);
    end
endtask

// One step from a high count shows the bits of DONE and CLOCKS that no short run can reach.
task check_counting_on(input [31:0] from);
    begin
        write_register(STEPS_ADDRESS, from);
        write_register(CONTROL_ADDRESS, PRESET);
        begin_run(from + 1, RUN | RESUME);
        end_run(from, 1);
    end
endtask

task check_reset_with_answers_waiting;
    begin
        blocked = 1;
        to_receive = BEATS;
        write_register(CONTROL_ADDRESS, SEND);
        while (stalled_for == 0) cycle;
        response_stall = 2 * QUIET;
        request_write(STEPS_ADDRESS, ~0, ALL_BYTES, 0);
        request_read(STEPS_ADDRESS);
        repeat (QUIET) cycle;
        reset_engine(4);
    end
endtask

// The command takes STEPS with it, so what is written next must not count.
task begin_run(input [31:0] steps, input [31:0] command);
    begin
        write_register(STEPS_ADDRESS, steps);
        write_register(CONTROL_ADDRESS, command);
        write_register(STEPS_ADDRESS, steps + 2);
    end
endtask

task end_run(input [31:0] from, input [31:0] count);
    begin
        patience = PATIENCE + clocks_for(count);
        await_rest(0);
        check_register("DONE", DONE_ADDRESS, from + count);
        check_register("CLOCKS", CLOCKS_ADDRESS, from + clocks_for(count));
        drain;
        patience = PATIENCE;
    end
endtask

task await_rest(input [31:0] status);
    begin
        read_register(STATUS_ADDRESS);
        while (answer & BUSY) read_register(STATUS_ADDRESS);
        if (to_receive > 0) fail("busy fell before the last beat left m_axis");
        check_value("STATUS", status, answer);
    end
endtask

function [63:0] clocks_for(input [31:0] steps);
    clocks_for = (steps + STAGES - 1) / STAGES * PASS_CLOCKS + CLOSING_CLOCKS;
endfunction
