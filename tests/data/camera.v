// A source that cannot wait, and that is already running while the core is held in reset.
module camera;
    parameter BEATS = 1, BLANKING = 1;
    localparam HEIGHT = 4, FRAMES = 3, PERIOD = BEATS * HEIGHT + BLANKING;

    reg clk = 0;
    always #5 clk = !clk;

    integer now = -100, lost = 0, in_reset = 0, out = 0, latency = -1;
    wire rst = now < 0;
    wire [31:0] place = rst ? 0 : now % PERIOD;
    wire valid = now < FRAMES * PERIOD && place < BEATS * HEIGHT;
    wire ready, out_valid, error;

    core_stream core (
        .clk(clk), .rst(rst), .error(error),
        .s_axis_tdata(0), .s_axis_tvalid(valid), .s_axis_tready(ready),
        .s_axis_tuser(place == 0), .s_axis_tlast(place % BEATS == BEATS - 1),
        .m_axis_tvalid(out_valid), .m_axis_tready(1'b1)
    );

    always @(posedge clk) begin
        now <= now + 1;
        if (rst && {ready, out_valid} !== 0) in_reset <= in_reset + 1;
        if (!rst && valid && !ready) lost <= lost + 1;
        if (out_valid) out <= out + 1;
        if (out_valid && out == 0) latency <= now;
        if (now == (FRAMES + 1) * PERIOD + 50) begin
            $display("lost %0d, in reset %0d, out %0d, latency %0d, error %0d",
                lost, in_reset, out, latency, error);
            $finish(0);
        end
    end
endmodule
