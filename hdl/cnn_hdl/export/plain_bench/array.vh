task start;
    integer row, col;
    begin
        rst = 1;
        tick;
        {rst, shift, loading} = 3'b011;
        for (row = 0; row < HEIGHT; row = row + 1) begin
            for (col = 0; col < WIDTH; col = col + 1) put_cell(col, stimulus[place(row, col)]);
            offer_row;
            tick;
        end
        {shift, loading} = 0;
    end
endtask

// The rows go out and round again, so that the run can go on.
task check_at(input integer target, input integer number);
    integer row, col;
    begin
        picture = number;
        step = 1;
        while (at_step < target) begin
            tick;
            at_step = at_step + STEPS_AT_A_TIME;
        end
        step = 0;
        tick;  // the cells must hold
        shift = 1;
        for (row = 0; row < HEIGHT; row = row + 1) begin
            for (col = 0; col < WIDTH; col = col + 1) compare_cell(row, col, expected_at(row, col));
            feed_row_back;
            tick;
        end
        shift = 0;
    end
endtask
