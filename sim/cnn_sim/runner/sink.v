// Decides in which clocks m_axis is ready, and counts its beats since the last reset.
module dtcnn_harness_sink (
    input             clk,
    input             rst,
    input             stalls,       // at random
    input      [31:0] stalls_from,  // AXI lets a sink wait for valid, and it does at this beat
    input      [31:0] slow_from,    // from this beat on, each is offered in vain...
    input      [31:0] slow_clocks,  // ...for this long
    input             valid,
    output            ready,
    output reg [31:0] beats = 0
);
    localparam [6*8-1:0] RUNS = {8'd1, 8'd1, 8'd2, 8'd3, 8'd5, 8'd40};
    localparam [3*8-1:0] FLICKERS = {8'd1, 8'd1, 8'd2};
    localparam [7:0] FILLS_ANY_FIFO = 150;

    reg [31:0] waited = 0, dice;
    reg paused = 0;
    wire holds_back = stalls && (paused || (beats == stalls_from && waited == 0));
    wire moves = valid && ready;
    assign ready = !rst && (beats >= slow_from ? waited >= slow_clocks : !holds_back);

    always @(posedge clk)
        if (moves) begin
            beats <= beats + 1;
            waited <= 0;
        end else if (rst) {beats, waited} <= 0;
        else if (valid) waited <= waited + 1;

    always begin
        wait (stalls) dice = $random;
        repeat (RUNS[8 * (dice % 6) +: 8]) @(posedge clk);
        paused <= 1;
        repeat (dice / 18 % 100 == 0 ? FILLS_ANY_FIFO : FLICKERS[8 * (dice / 6 % 3) +: 8])
            @(posedge clk);
        paused <= 0;
    end
endmodule
