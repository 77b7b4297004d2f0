reg shift = 0, u_shift = 0, step = 0;
reg [WIDTH*Y_BITS-1:0] y_in = 0;
reg [WIDTH*U_BITS-1:0] u_in = 0;
wire [WIDTH*Y_BITS-1:0] y_out;

task start;
    integer row, col;
    reg [32:0] words;
    reg [WIDTH*Y_BITS-1:0] y_row;
    reg [WIDTH*U_BITS-1:0] u_row;
    begin
        rst = 1;
        tick;
        {rst, shift, u_shift} = 3'b011;
        for (row = 0; row < HEIGHT; row = row + 1) begin
            for (col = 0; col < WIDTH; col = col + 1) begin
                words = stimulus[place(row, col)];
                y_row[col * Y_BITS +: Y_BITS] = words[0 +: Y_BITS];
                u_row[col * U_BITS +: U_BITS] = words[16 +: U_BITS];
            end
            y_in = y_row;
            u_in = u_row;
            tick;
        end
        {shift, u_shift} = 0;
    end
endtask

// The rows go out and round again, so that the run can go on.
task check_at(input integer target, input integer number);
    integer row, col;
    reg signed [15:0] wanted;
    begin
        picture = number;
        step = 1;
        while (at_step < target) begin
            tick;
            at_step = at_step + STEPS_AT_A_TIME;
        end
        step = 0;
        tick;  // y must hold
        shift = 1;
        for (row = 0; row < HEIGHT; row = row + 1) begin
            for (col = 0; col < WIDTH; col = col + 1) begin
                wanted = expected_at(row, col);
                compare(row, col, wanted, code_of(y_out[col * Y_BITS +: Y_BITS]));
            end
            y_in = y_out;
            tick;
        end
        shift = 0;
    end
endtask
