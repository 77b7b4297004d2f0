// holes_sender_fifo: 32 words of 18 bits. Nothing uses a word that is read as it is written.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_sender_fifo (
    input  wire        clk,
    input  wire        write,
    input  wire        read,
    input  wire [4:0]  write_at,
    input  wire [4:0]  read_at,
    input  wire [17:0] data,
    output reg  [17:0] out
);

    (* no_rw_check, ramstyle = "no_rw_check" *)
    reg [17:0] words [0:31];

    always @(posedge clk) begin
        if (write) words[write_at] <= data;
        if (read) out <= words[read_at];
    end

endmodule

`default_nettype wire
