// holes_memory2_ram: 48 words of 1 bits. Nothing uses a word that is read as it is written.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_memory2_ram (
    input  wire       clk,
    input  wire       write,
    input  wire       read,
    input  wire [5:0] write_at,
    input  wire [5:0] read_at,
    input  wire       data,
    output reg        out
);

    (* no_rw_check, ramstyle = "no_rw_check" *)
    reg [0:0] words [0:47];

    always @(posedge clk) begin
        if (write) words[write_at] <= data;
        if (read) out <= words[read_at];
    end

endmodule

`default_nettype wire
