wire error;

// Breaks a frame, and resets while its first result waits on m_axis.
task start;
    begin
        reset(1);
        {wrong_tlast, blocked} = 2'b11;
        to_receive = BEATS;
        send(1);
        while (stalled_for < QUIET) cycle;
        if (error !== 1'b1) fail("error is not high after a misplaced tlast");
        reset(4);
        drain;
        if (error !== 1'b0) fail("error is not low after a reset");
    end
endtask

task check_at(input integer target, input integer number);
    begin
        at_step = target;
        picture = number;
        to_receive = BEATS;
        send(BEATS);
        drain;
        if (error !== 1'b0) fail("error is not low after a good frame");
    end
endtask

// Two more frames with no reset, as from a camera that leaves the least blanking allowed.
task check_steady_source;
    begin
        steady = 1;
        to_receive = 2 * BEATS;
        send(BEATS);
        repeat (BLANKING) cycle;
        send(BEATS);
        drain;
        if (error !== 1'b0) fail("error is not low after frames in succession");
    end
endtask
