localparam STORED = STORED_WIDTH * STORED_HEIGHT;

// The top bit stays set wherever a file gave no value, which shows also in a simulator without X.
reg [STIMULUS_BITS:0] stimulus [0:STORED-1];
reg [EXPECTED_BITS:0] expected [0:CHECKS*STORED-1];

reg clk = 0, rst = 0;
integer at_step = 0;
integer picture = 0;  // the one in `expected` that is due

// Inputs change only while clk is low, and no two processes act at one time, so nothing can race.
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
        $finish(0);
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

task pass(input [8*300-1:0] verdict);
    begin
        $display("PASS: %0s", verdict);
        $finish(0);  // without the 0, some simulators add a line of their own
    end
endtask

function is_unknown(input [32:0] value);
    is_unknown = (value ^ value) !== 33'd0;
endfunction

task read_files;
    integer n;
    begin
        for (n = 0; n < STORED; n = n + 1) stimulus[n] = {1'b1, {STIMULUS_BITS{1'b0}}};
        for (n = 0; n < CHECKS * STORED; n = n + 1) expected[n] = {1'b1, {EXPECTED_BITS{1'b0}}};
        $readmemh(STIMULUS, stimulus);
        $readmemh(EXPECTED, expected);
        for (n = 0; n < STORED; n = n + 1)
            if (stimulus[n][STIMULUS_BITS] !== 1'b0 || is_unknown(^stimulus[n])) begin
                $display("FAIL: %0s has no value on line %0d", STIMULUS, n + 1);
                give_up;
            end
        for (n = 0; n < CHECKS * STORED; n = n + 1)
            if (expected[n][EXPECTED_BITS] !== 1'b0 || is_unknown(^expected[n])) begin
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

function [EXPECTED_BITS:0] expected_at(input integer row, input integer col);
    expected_at = expected[picture * STORED + place(row, col)];
endfunction

task compare(input integer row, input integer col, input integer wanted, input integer got);
    if (got !== wanted) begin
        $display("FAIL at step %0d, row %0d, column %0d: expected %0d, got %0d",
            at_step, row, col, wanted, got);
        give_up;
    end
endtask
