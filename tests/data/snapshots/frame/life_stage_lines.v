// life_stage_lines: 5 words of 4 bits. Nothing uses a word that is read as it is written.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_stage_lines (
    input  wire       clk,
    input  wire       write,
    input  wire       read,
    input  wire [2:0] write_at,
    input  wire [2:0] read_at,
    input  wire [3:0] data,
    output reg  [3:0] out
);

    (* no_rw_check, ramstyle = "no_rw_check" *)
    reg [3:0] words [0:4];

    always @(posedge clk) begin
        if (write) words[write_at] <= data;
        if (read) out <= words[read_at];
    end

endmodule

`default_nettype wire
