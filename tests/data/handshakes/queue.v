// A FIFO of two 9-bit cells a beat, which stalls at random at both ends.

module queue (
    input  wire        clk, in_valid, out_ready,
    input  wire [17:0] in_data,
    output wire        in_ready, out_valid,
    output wire [17:0] out_data,
    output wire        floating
);
    reg [17:0] beats [0:63];
    reg [5:0] written = 0, read = 0;
    reg [1:0] awake = 0;

    assign in_ready = awake[0];
    assign out_valid = awake[1] && read != written;
    assign out_data = beats[read];

    always @(posedge clk) begin
        awake <= $random;
        if (in_valid && in_ready) {beats[written], written} <= {in_data, written + 6'd1};
        if (out_valid && out_ready) read <= read + 1;
    end
endmodule
