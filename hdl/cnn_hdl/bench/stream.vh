wire error;

task start;
    reset;
endtask

task check_at(input integer target);
    begin
        at_step = target;
        exchange(1, 1);
        if (error !== 1'b0) fail("error is not low after a good frame");
    end
endtask
