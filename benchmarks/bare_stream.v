// For stream_verifying.py: one 320x240 frame of black and white through the design, at full rate,
// with nothing checked. No bench can take less.
module bare_stream;
    localparam WIDTH = 320, BEATS = WIDTH * 240;
    reg clk = 0, rst = 1, user = 1, last = 0;
    reg [15:0] pixel = 128;
    integer sent = 0;
    wire ready;

    always #1 clk = !clk;
    initial #2 rst = 0;
    always @(posedge clk) if (ready) begin
        sent = sent + 1;
        {user, last} <= {1'b0, sent % WIDTH == WIDTH - 1};
        pixel <= $random & 1 ? 128 : -128;
        if (sent == BEATS) $finish;
    end

    diffuse_stream dut (
        .clk(clk), .rst(rst), .m_axis_tready(1'b1), .s_axis_tvalid(1'b1), .s_axis_tready(ready),
        .s_axis_tdata(pixel), .s_axis_tuser(user), .s_axis_tlast(last)
    );
endmodule
