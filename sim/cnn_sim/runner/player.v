// Plays the records of a growing file on one channel, a record for each handshake.
// It sleeps until the bench raises `queued`, and then offers the first in time for the next edge.
module dtcnn_harness_player #(
    parameter FILE = "",
    parameter BYTES = 1,       // in a record
    parameter DELAY_BYTE = 0,  // which of them, from the first, holds the clocks to wait before it
    parameter RESPONDS = 0     // if so, `offers` is a ready, and a delay begins only with the valid
) (
    input                    clk,
    input                    drop,    // at a rising edge, forget all that is queued
    input      [31:0]        queued,  // records in the file
    output reg [31:0]        played = 0,
    output reg               idle = 1,
    output reg [8*BYTES-1:0] record = 0,
    output reg               offers = 0,
    input                    taken
);
    integer file, bytes_read;
    reg [8*BYTES-1:0] next;
    reg [7:0] delay;
    wire waits = !taken && !drop;

    always @(posedge clk) begin
        file = $fopen(FILE, "rb");
        forever begin
            if (played == queued) begin
                {idle, offers} <= 2'b10;
                wait (played != queued) idle <= 0;
            end
            bytes_read = $fread(next, file);
            delay = next[8 * (BYTES - 1 - DELAY_BYTE) +: 8];
            while (delay != 0) begin
                offers <= 0;
                if (drop) delay = 0;
                else @(posedge clk) if (taken || !RESPONDS) delay = delay - 1;
            end
            if (!drop) begin
                offers <= 1;
                record <= next;
                @(posedge clk) while (waits) @(posedge clk);
            end
            played = played + 1;
        end
    end
endmodule
