// holes_sequencer: loads, works through these instructions, and sends.
//      statement  pass                                        then
//   0  1          memory2 = fill_holes(y=128, u=memory1)
//   1  1          memory2 = fill_holes(y=memory2, u=memory1)  to 1 if it changed
//   2  2          memory1 = xor(y=memory2, mask=memory1)

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_sequencer (
    input  wire        clk,
    input  wire        rst,            // synchronous reset, active high
    input  wire        run,
    input  wire        acknowledge,
    input  wire        send,
    input  wire        stop,
    input  wire [31:0] limit_register,
    input  wire        load_begins,
    input  wire        written,        // a load or a pass has been stored
    input  wire        differs,        // a pass that is watched has changed a cell
    input  wire        all_sent,       // the picture has reached the sender
    input  wire        sender_empty,
    output wire        loading,
    output wire        running,        // a pass is under way
    output wire        sending,
    output wire        may_load,
    output wire        busy,
    output reg         gave_up,
    output reg         done,
    output reg         stopped,
    output wire        run_starts,
    output reg         give_up,        // end the load as soon as it has to wait
    output wire        branches,       // an instruction ends
    output reg  [1:0]  instruction,
    output reg  [15:0] statement,
    output reg  [31:0] clocks
);

    localparam [1:0] SKIP   = 2'd1; // a branch: forward, unless a pass has changed something
    localparam [1:0] REPEAT = 2'd2; // a branch: back, until the loop has had its rounds
    localparam [1:0] AGAIN  = 2'd3; // a branch: back, if a pass has changed something
    localparam [2:0] IDLE   = 3'd0;
    localparam [2:0] LOAD   = 3'd1;
    localparam [2:0] SEND   = 3'd2;
    localparam [2:0] FETCH  = 3'd3; // a run: look the instruction up
    localparam [2:0] DECODE = 3'd4; // a run: end it, or start the instruction's pass if it has one
    localparam [2:0] PASS   = 3'd5; // a run: pictures go through a unit once
    localparam [2:0] BRANCH = 3'd6; // a run: choose the next instruction

    // The instruction's fields.
    reg       at_the_end_next;
    reg       at_the_end;
    reg       has_a_pass_next;
    reg       has_a_pass;
    reg [1:0] its_statement_next;
    reg [1:0] its_statement;
    reg [1:0] branch_next;
    reg [1:0] branch;
    reg       to_next;
    reg       to;

    always @* begin
        casez (instruction)
            2'b11: at_the_end_next = 1;
            default: at_the_end_next = 0;
        endcase
    end

    always @* begin
        casez (instruction)
            2'b11: has_a_pass_next = 0;
            default: has_a_pass_next = 1;
        endcase
    end

    always @* begin
        casez (instruction)
            2'b10: its_statement_next = 2;
            2'b11: its_statement_next = 0;
            default: its_statement_next = 1;
        endcase
    end

    always @* begin
        casez (instruction)
            2'b01: branch_next = 3;
            default: branch_next = 0;
        endcase
    end

    always @* begin
        casez (instruction)
            2'b01: to_next = 1;
            default: to_next = 0;
        endcase
    end

    always @(posedge clk) begin
        at_the_end <= at_the_end_next;
        has_a_pass <= has_a_pass_next;
        its_statement <= its_statement_next;
        branch <= branch_next;
        to <= to_next;
    end

    // The state machine.
    reg  [2:0] state;
    wire       idle;
    wire       in_run;
    wire       run_ends;
    reg        run_waits;
    reg        send_waits;
    reg        stopping;

    assign idle = state == IDLE && !load_begins;
    assign loading = state == LOAD;
    assign sending = state == SEND;
    assign running = state == PASS;
    assign branches = state == BRANCH;
    assign in_run = state == FETCH || state == DECODE || running || branches;
    assign run_starts = idle && run_waits;
    assign run_ends = state == DECODE && (at_the_end || gave_up || stopping);
    assign may_load = idle && !run_waits && !send_waits;
    assign busy = !may_load || !sender_empty;

    always @(posedge clk) begin
        case (state)
            IDLE: begin
                if (load_begins) begin
                    state <= LOAD;
                end else if (run_waits) begin
                    state <= FETCH;
                end else if (send_waits) begin
                    state <= SEND;
                end
            end
            LOAD: begin
                if (written) begin
                    state <= IDLE;
                end
            end
            SEND: begin
                if (all_sent) begin
                    state <= IDLE;
                end
            end
            FETCH: begin
                state <= DECODE;
            end
            DECODE: begin
                if (run_ends) begin
                    state <= IDLE;
                end else if (has_a_pass) begin
                    state <= PASS;
                end else begin
                    state <= BRANCH;
                end
            end
            PASS: begin
                if (written) begin
                    state <= BRANCH;
                end
            end
            default: begin
                state <= FETCH;
            end
        endcase
        if (rst) begin
            state <= IDLE;
        end
    end

    // A command waits its turn, so one that is given during a load follows it.
    always @(posedge clk) begin
        run_waits <= (run || run_waits) && !in_run && !rst;
        send_waits <= (send || (send_waits && (run_waits || !idle))) && !rst;
        // A stop lasts as long as the load or the run that it is for.
        give_up <= (give_up || stop) && loading;
        stopping <= (stopping || stop) && (in_run || run_waits) && !rst;
    end

    // The rounds of the loops at each level, from 1.
    wire        goes_back;
    wire        counts;     // a loop's round ends
    wire [31:0] next_round;
    reg  [31:0] round0;
    wire        is_limited;
    wire [31:0] most;
    wire        reached;
    reg         last_round;

    assign next_round = round0 + 32'd1;
    assign is_limited = branch == 2'd3;
    assign most = is_limited ? limit_register : 32'd0;
    assign reached = round0 >= most;

    always @(posedge clk) begin
        if (run_starts || (counts && !goes_back)) begin
            round0 <= 1;
        end else if (counts) begin
            round0 <= next_round;
        end
    end

    always @(posedge clk) begin
        last_round <= reached;
    end

    // The next instruction.
    reg  changed;
    wire skips;
    wire wants_again;

    assign skips = branch == SKIP && !changed;
    assign wants_again = branch == AGAIN && changed;
    assign goes_back = (branch == REPEAT || wants_again) && !last_round;
    assign counts = branches && (branch == REPEAT || branch == AGAIN);

    always @(posedge clk) begin
        if (rst || run_starts) begin
            instruction <= 0;
            changed <= 0;
            gave_up <= 0;
        end else if (branches) begin
            if (wants_again && last_round) begin
                gave_up <= 1;
            end else if (skips || goes_back) begin
                instruction <= {1'd0, to};
            end else begin
                instruction <= instruction + 1;
            end
            if (branch == SKIP || branch == AGAIN) begin
                changed <= 0;
            end
        end else if (differs) begin
            changed <= 1;
        end
    end

    // What software sees. A run that gives up leaves the number of its statement.
    always @(posedge clk) begin
        if (rst || run_starts) begin
            done <= 0;
            stopped <= 0;
            clocks <= 0;
        end else if (in_run) begin
            done <= run_ends;
            stopped <= run_ends && stopping && !at_the_end;
            clocks <= clocks + 1;
        end else if (acknowledge) begin
            done <= 0;
        end
        if (rst || run_starts) begin
            statement <= 0;
        end else if (state == DECODE) begin
            statement <= {14'd0, its_statement};
        end
    end

endmodule

`default_nettype wire
