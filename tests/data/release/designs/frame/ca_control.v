// ca_control: loads, runs passes over the store, and sends.

`default_nettype none

module ca_control (
    input  wire        clk,
    input  wire        rst,
    input  wire        load_begins,
    input  wire        counted,
    input  wire        changed,
    input  wire        all_sent,
    input  wire [31:0] steps,
    input  wire [3:0]  command,
    output reg         loading,
    output reg         running,
    output reg         sending,
    output wire        may_load,
    output wire        busy,
    output reg         settled,
    output reg  [31:0] done,
    output reg  [31:0] clocks,
    output wire        bypass,           // bit n: stage n + 1 rests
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
    reg  [31:0] left;          // steps still to take
    reg  [1:0]  active;        // the stages that work in this pass
    reg  [1:0]  phase;         // steps into the generation
    reg         from_start;    // this run saw the generation begin
    wire        enough;
    wire [1:0]  planned;
    wire        starts;

    always @(posedge clk) begin
        if ((command[0] && (!in_run))) begin
            run_wanted <= 1;
            until_settled <= command[1];
        end
        send_wanted <= ((send_wanted || command[2]) && (!sending));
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
    assign busy = ((!idle) || run_wanted || send_wanted);

    always @(posedge clk) begin
        loading <= (load_begins || (loading && (!counted)));
        sending <= ((idle && send_wanted && (!run_wanted)) || (sending && (!all_sent)));
        in_run <= ((idle && run_wanted) || (in_run && (!(planning && finished))));
        planning <= (in_run && (!running) && (!planning));
        running <= ((planning && (!finished)) || (running && (!counted)));
        if (rst) begin
            loading <= 0;
            sending <= 0;
            in_run <= 0;
            planning <= 0;
            running <= 0;
        end
    end

    assign enough = left >= 32'd1;
    assign planned = enough ? 2'd1 : left[1:0];
    assign starts = idle && run_wanted;

    always @(posedge clk) begin
        if (in_run) begin
            clocks <= (clocks + 1);
        end
        if ((!running)) begin
            active <= planned;
        end
        finished <= ((left == 0) || settled || stop_wanted);
        if ((running && counted)) begin
            left <= (left - {30'd0, active});
            done <= (done + {30'd0, active});
            phase <= 2'd0;
            from_start <= (from_start || (phase == 0));
            settled <= (until_settled && (from_start || (phase == 0)) && (2'd0 == 0) && (!changed));
        end
        if (starts) begin
            left <= steps;
            from_start <= 0;
        end
        if ((rst || starts)) begin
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

    assign bypass = 1'd0;
    assign generation_starts = phase == 2'd0;

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{planning, from_start};

endmodule

`default_nettype wire
