// life_control: loads, runs passes over the store, and sends.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_control (
    input  wire        clk,
    input  wire        rst,
    input  wire        load_begins,
    input  wire        counted,
    input  wire        changed,
    input  wire        all_sent,
    input  wire [31:0] steps,
    input  wire [5:0]  command,
    input  wire        sender_empty,
    output reg         give_up,          // end the load as soon as it has to wait
    output reg         loading,
    output reg         running,
    output reg         sending,
    output wire        may_load,
    output wire        busy,
    output reg         settled,
    output reg  [31:0] done,
    output reg  [31:0] clocks,
    output reg  [1:0]  bypass,           // bit n: stage n + 1 rests
    output wire        generation_starts
);

    reg         run_wanted;
    reg         send_wanted;
    reg         stop_wanted;
    reg         until_settled;
    reg         in_run;
    reg         planning;
    wire        idle;
    reg         finished;
    reg         reckoning;
    reg         resumes;
    reg  [31:0] asked;         // STEPS, as it was at the run command
    wire [31:0] difference;
    reg  [31:0] left;          // steps still to take
    reg  [1:0]  active;        // the stages that work in this pass
    reg  [1:0]  phase;         // steps into the generation
    reg         from_start;    // this run saw the generation begin
    wire        enough;
    wire [1:0]  planned;
    wire        starts;
    wire        rests;

    always @(posedge clk) begin
        if ((command[0] && (!in_run) && (!run_wanted))) begin
            run_wanted <= 1;
            until_settled <= command[1];
            resumes <= command[4];
            asked <= steps;
        end
        send_wanted <= (command[2] || (send_wanted && (run_wanted || (!idle))));
        give_up <= ((give_up || command[3]) && loading);
        stop_wanted <= ((stop_wanted || command[3]) && (in_run || run_wanted));
        if ((rst || in_run)) begin
            run_wanted <= 0;
        end
        if (rst) begin
            send_wanted <= 0;
            stop_wanted <= 0;
        end
    end

    assign idle = (!(loading || in_run || sending || load_begins));
    assign may_load = (idle && (!run_wanted) && (!send_wanted));
    assign busy = ((!idle) || run_wanted || send_wanted || (!sender_empty));

    always @(posedge clk) begin
        loading <= (load_begins || (loading && (!counted)));
        sending <= ((idle && send_wanted && (!run_wanted)) || (sending && (!all_sent)));
        in_run <= ((idle && run_wanted) || (in_run && (!(planning && finished))));
        reckoning <= (in_run && (!running) && (!reckoning) && (!planning));
        planning <= reckoning;
        running <= ((planning && (!finished)) || (running && (!counted)));
        if (rst) begin
            loading <= 0;
            sending <= 0;
            in_run <= 0;
            reckoning <= 0;
            planning <= 0;
            running <= 0;
        end
    end

    assign difference = asked - done;
    assign enough = left[31:1] >= 31'd1;
    assign planned = enough ? 2'd2 : left[1:0];
    assign starts = idle && run_wanted;

    always @(posedge clk) begin
        if (in_run) begin
            clocks <= (clocks + 1);
        end else if (command[5]) begin
            done <= steps;
            clocks <= steps;
        end
        if ((!running)) begin
            active <= planned;
        end
        finished <= ((left == 0) || settled || stop_wanted);
        if ((running && counted)) begin
            done <= (done + {30'd0, active});
            phase <= 2'd0;
            from_start <= (from_start || (phase == 0));
            settled <= (until_settled && (from_start || (phase == 0)) && (2'd0 == 0) && (!changed));
        end
        if (starts) begin
            from_start <= 0;
        end
        if ((rst || (starts && (!resumes)))) begin
            done <= 0;
            clocks <= 0;
        end
        if ((rst || starts || loading)) begin
            settled <= 0;
        end
        if ((rst || loading)) begin
            phase <= 0;
        end
    end

    assign rests = !active[1];
    assign generation_starts = phase == 2'd0;

    always @(posedge clk) begin
        left <= difference;
        bypass <= {1'd0, rests};
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{planning, reckoning, from_start};

endmodule

`default_nettype wire
