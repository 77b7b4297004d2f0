// life_control: loads, runs passes over the store, and sends.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_control (
    input  wire        clk,
    input  wire        rst,            // synchronous reset, active high
    input  wire        run,
    input  wire        until_settled,
    input  wire        send,
    input  wire        stop,
    input  wire        resume,
    input  wire        preset,
    input  wire [31:0] steps_register,
    input  wire        load_begins,
    input  wire        counted,        // a load or a pass has been stored and tallied
    input  wire        changed,        // that pass changed a cell
    input  wire        all_sent,       // the picture has reached the sender
    input  wire        sender_empty,
    output wire        loading,
    output wire        running,        // a pass is under way
    output wire        sending,
    output wire        may_load,
    output wire        busy,
    output reg         settled,
    output reg         give_up,        // end the load as soon as it has to wait
    output reg  [31:0] done,
    output reg  [31:0] clocks,
    output reg  [1:0]  bypass          // bit n: stage n + 1 of the last group passes its input on
);

    localparam [2:0] IDLE     = 3'd0;
    localparam [2:0] LOAD     = 3'd1;
    localparam [2:0] SEND     = 3'd2;
    localparam [2:0] SUBTRACT = 3'd3; // a run: find how many steps are left
    localparam [2:0] COMPARE  = 3'd4; // a run: find whether it is over, and how many stages the next pass needs
    localparam [2:0] DECIDE   = 3'd5; // a run: end it, or start the pass
    localparam [2:0] PASS     = 3'd6; // a run: the picture goes through the stages once

    // The state machine.
    reg  [2:0] state;
    wire       idle;
    wire       in_run;
    wire       run_starts;
    reg        run_waits;
    reg        send_waits;
    reg        finished;

    assign idle = state == IDLE && !load_begins;
    assign loading = state == LOAD;
    assign sending = state == SEND;
    assign running = state == PASS;
    assign in_run = state == SUBTRACT || state == COMPARE || state == DECIDE || running;
    assign run_starts = idle && run_waits;
    assign may_load = idle && !run_waits && !send_waits;
    assign busy = !may_load || !sender_empty;

    always @(posedge clk) begin
        case (state)
            IDLE: begin
                if (load_begins) begin
                    state <= LOAD;
                end else if (run_waits) begin
                    state <= SUBTRACT;
                end else if (send_waits) begin
                    state <= SEND;
                end
            end
            LOAD: begin
                if (counted) begin
                    state <= IDLE;
                end
            end
            SEND: begin
                if (all_sent) begin
                    state <= IDLE;
                end
            end
            SUBTRACT: begin
                state <= COMPARE;
            end
            COMPARE: begin
                state <= DECIDE;
            end
            DECIDE: begin
                if (finished) begin
                    state <= IDLE;
                end else begin
                    state <= PASS;
                end
            end
            default: begin
                if (counted) begin
                    state <= SUBTRACT;
                end
            end
        endcase
        if (rst) begin
            state <= IDLE;
        end
    end

    // A command waits its turn, so one that is given during a load follows the load.
    reg        ends_if_settled;
    reg        resumes;
    reg        stopping;
    reg [31:0] steps_asked;     // STEPS, as it was at the run command

    always @(posedge clk) begin
        if (run && !in_run && !run_waits) begin
            run_waits <= 1;
            ends_if_settled <= until_settled;
            resumes <= resume;
            steps_asked <= steps_register;
        end
        send_waits <= send || (send_waits && (run_waits || !idle));
        // A stop lasts as long as the load or the run that it is for.
        give_up <= (give_up || stop) && loading;
        stopping <= (stopping || stop) && (in_run || run_waits);
        if (rst || in_run) begin
            run_waits <= 0;
        end
        if (rst) begin
            send_waits <= 0;
            stopping <= 0;
        end
    end

    // A pass uses every stage, unless fewer steps are left.
    reg  [31:0] steps_left;
    wire        enough_left;
    wire [1:0]  planned;

    assign enough_left = steps_left[31:1] >= 31'd1;
    assign planned = enough_left ? 2'd2 : steps_left[1:0];

    // The run's progress.
    reg  [1:0] active;    // the stages that work in this pass
    wire       pass_ends;

    assign pass_ends = running && counted;

    always @(posedge clk) begin
        steps_left <= steps_asked - done;
        finished <= steps_left == 0 || settled || stopping;
        if (!running) begin
            active <= planned;
        end
    end

    always @(posedge clk) begin
        if (rst || (run_starts && !resumes)) begin
            done <= 0;
            clocks <= 0;
        end else if (in_run) begin
            clocks <= clocks + 1;
            if (pass_ends) begin
                done <= done + {30'd0, active};
            end
        end else if (preset) begin
            done <= steps_register;
            clocks <= steps_register;
        end
    end

    always @(posedge clk) begin
        if (rst || run_starts || loading) begin
            settled <= 0;
        end else if (pass_ends) begin
            settled <= ends_if_settled && !changed;
        end
    end

    // A short pass bypasses the first stages of the last group.
    always @(posedge clk) begin
        bypass <= {1'd0, active[0]};
    end

endmodule

`default_nettype wire
