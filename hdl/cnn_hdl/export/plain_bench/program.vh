localparam RUN = 1, ACKNOWLEDGE = 2, SEND = 4;  // in CONTROL
localparam DONE = 8;                            // in STATUS

wire irq;

// With a request on offer on every channel.
task start;
    begin
        {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = 3'b111;
        reset(1);
        {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = 0;
        drain;
        check_register("STATUS", STATUS_ADDRESS, 0);
        check_register("LIMIT", LIMIT_ADDRESS, LIMIT);
        check_register("ID", ID_ADDRESS, ID);
        check_register("CLOCKS", CLOCKS_ADDRESS, 0);
        check_register("WIDTH", WIDTH_ADDRESS, WIDTH);
        check_register("HEIGHT", HEIGHT_ADDRESS, HEIGHT);
    end
endtask

// Load, run, wait for the interrupt, and only then ask for the result.
task check_at(input integer target, input integer number);
    begin
        at_step = target;
        picture = number;
        send(BEATS_IN);
        if (irq !== 1'b0) fail("irq is not low before a run");
        write_register(CONTROL_ADDRESS, RUN);
        patience = RUN_PATIENCE;
        while (irq !== 1'b1) cycle;
        patience = PATIENCE;
        waited = 0;
        check_register("STATUS", STATUS_ADDRESS, DONE);
        to_receive = BEATS;
        write_register(CONTROL_ADDRESS, ACKNOWLEDGE | SEND);
        drain;
        if (irq !== 1'b0) fail("irq is not low once it has been acknowledged");
        check_register("STATUS", STATUS_ADDRESS, 0);
    end
endtask

// The same again with no reset, and with the run and the send ordered together.
task check_second_run;
    begin
        send(BEATS_IN);
        to_receive = BEATS;
        write_register(CONTROL_ADDRESS, RUN | SEND);
        patience = RUN_PATIENCE;
        drain;
        check_register("STATUS", STATUS_ADDRESS, DONE);
    end
endtask
