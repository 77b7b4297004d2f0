// life_array_bench: checks life_array at its ports, and prints one line of verdict.
// Run it in the folder that holds its data, which has one cell a line, row by row:
//   life_array_stimulus.hex  the stored word of y
//   life_array_expected.hex  the signed code of y in 16 bits, for each check in turn
// Its arithmetic is on integers, and mixes widths on purpose:
// verilator lint_off WIDTH

module life_array_bench;

    localparam STIMULUS = "life_array_stimulus.hex";
    localparam EXPECTED = "life_array_expected.hex";
    localparam WIDTH = 4;
    localparam HEIGHT = 4;
    localparam STORED_WIDTH = 4;
    localparam STORED_HEIGHT = 4;
    localparam MARGIN = 8;
    localparam PERIOD = 17;
    localparam CHECKS = 5;
    localparam STEPS_AT_A_TIME = 2;
    localparam Y_BITS = 1;
    localparam U_BITS = 1;

    localparam STORED = STORED_WIDTH * STORED_HEIGHT;

    // Bit 32 stays set wherever a file gave no value, which shows also in a simulator without X.
    reg [32:0] stimulus [0:STORED-1];
    reg [32:0] expected [0:CHECKS*STORED-1];

    reg clk = 0, rst = 0;
    integer at_step = 0, checks_done = 0;

    // One process does everything, and changes inputs only while clk is low, so nothing can race.
    task tick;
        begin
            #1 clk = 1;
            #5 clk = 0;
        end
    endtask

    // Verilog-2005 has no exit code, so each simulator needs its own way to set one.
    task give_up;
        begin
    `ifdef __ICARUS__
            $finish_and_return(1);
    `elsif VERILATOR
            $stop;
    `elsif HAS_FATAL
            $fatal(1);
    `else
            $finish;
    `endif
            forever #1000;
        end
    endtask

    task fail(input [8*64-1:0] why);
        begin
            $display("FAIL at step %0d: %0s", at_step, why);
            give_up;
        end
    endtask

    task pass;
        begin
            $display("PASS: %0d picture(s) of %0dx%0d match the model, up to step %0d",
                checks_done, WIDTH, HEIGHT, at_step);
            $finish;
        end
    endtask

    function is_missing(input [32:0] value);
        is_missing = value[32] !== 1'b0 || (value ^ value) !== 33'd0;
    endfunction

    task read_files;
        integer n;
        begin
            for (n = 0; n < STORED; n = n + 1) stimulus[n] = 33'h1_0000_0000;
            for (n = 0; n < CHECKS * STORED; n = n + 1) expected[n] = 33'h1_0000_0000;
            $readmemh(STIMULUS, stimulus);
            $readmemh(EXPECTED, expected);
            for (n = 0; n < STORED; n = n + 1)
                if (is_missing(stimulus[n])) begin
                    $display("FAIL: %0s has no value on line %0d", STIMULUS, n + 1);
                    give_up;
                end
            for (n = 0; n < CHECKS * STORED; n = n + 1)
                if (is_missing(expected[n])) begin
                    $display("FAIL: %0s has no value on line %0d", EXPECTED, n + 1);
                    give_up;
                end
        end
    endtask

    // Stored pictures that are smaller than the design have its margins, and a middle that repeats.
    function integer fold(input integer at, input integer size, input integer stored);
        if (size == stored || at < MARGIN) fold = at;
        else if (at >= size - MARGIN) fold = at - (size - stored);
        else fold = MARGIN + (at - MARGIN) % PERIOD;
    endfunction

    function integer place(input integer row, input integer col);
        place = fold(row, HEIGHT, STORED_HEIGHT) * STORED_WIDTH + fold(col, WIDTH, STORED_WIDTH);
    endfunction

    function [32:0] expected_at(input integer row, input integer col);
        expected_at = expected[checks_done * STORED + place(row, col)];
    endfunction

    task compare(input integer row, input integer col, input integer wanted, input integer got);
        if (got !== wanted) begin
            $display("FAIL at step %0d, row %0d, column %0d: expected %0d, got %0d",
                at_step, row, col, wanted, got);
            give_up;
        end
    endtask

    function integer code_of(input integer word);
        code_of = word <= 1 ? 256 * word - 128 : 'bx;
    endfunction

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
    task check_at(input integer target);
        integer row, col;
        reg signed [15:0] wanted;
        begin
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
            checks_done = checks_done + 1;
        end
    endtask

    life_array dut (
        .clk(clk),
        .rst(rst),
        .shift(shift),
        .step(step),
        .y_in(y_in),
        .y_out(y_out)
    );

    initial begin
        read_files;
        start;
        check_at(0);
        check_at(2);
        check_at(4);
        check_at(6);
        check_at(8);
        pass;
    end

endmodule
