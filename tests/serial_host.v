// The computer's end of a serial line, wired to a board's pins. It takes orders on standard input:
//   w BYTE    send a byte
//   r COUNT   wait for that many bytes, or for POLL_BITS, and print those that came on one line
`timescale 1ns / 1ps

module serial_host;
    parameter real CLOCK_NS = 10, BIT_NS = 40;
    parameter POLL_BITS = 1;
    localparam STDIN = 32'h8000_0000;

    reg clk = 0, rx = 1;
    wire tx;
    always #(CLOCK_NS / 2) clk = !clk;
    `TOP board (.clk(clk), .rx(rx), .tx(tx));

    reg [7:0] heard [0:65535], arriving;
    reg [15:0] written = 0, taken = 0;
    always @(negedge tx) begin
        #(BIT_NS / 2);
        repeat (8) #BIT_NS arriving = {tx, arriving[7:1]};
        #BIT_NS if (tx === 1) begin
            heard[written] = arriving;
            written = written + 1;
        end
    end

    reg [7:0] order;
    reg [9:0] frame;
    integer number, waited;
    initial begin
        #(100 * CLOCK_NS);
        while ($fscanf(STDIN, " %c %d", order, number) == 2)
            if (order == "w") begin
                frame = {1'b1, number[7:0], 1'b0};
                repeat (10) begin
                    {frame, rx} = {1'b1, frame};
                    #BIT_NS;
                end
            end else begin
                for (waited = 0; waited < POLL_BITS && number > 0; waited = waited + 1) begin
                    #BIT_NS if (taken != written) begin
                        $write("%h", heard[taken]);
                        taken = taken + 1;
                        number = number - 1;
                    end
                end
                $display;
                $fflush;
            end
        $finish;
    end
endmodule
