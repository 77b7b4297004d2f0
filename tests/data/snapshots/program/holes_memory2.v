// holes_memory2: a picture, in words of 1 x 1 bit(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_memory2 (
    input  wire       clk,
    input  wire       rst,            // synchronous reset, active high
    input  wire       write,
    input  wire       read_moves,
    input  wire [5:0] word_to_write,
    input  wire [5:0] word_to_read,
    input  wire       result,         // what a pass writes
    output reg        write_register,
    output reg        read_register
);

    always @(posedge clk) begin
        write_register <= result;
    end

    // The addresses in the RAM.
    reg [5:0] write_at;
    reg [5:0] read_at;

    always @(posedge clk) begin
        write_at <= word_to_write;
        read_at <= word_to_read;
    end

    // The RAM.
    wire stored;

    holes_memory2_ram ram (
        .clk(clk),
        .write(write),
        .read(1'd1),
        .write_at(write_at),
        .read_at(read_at),
        .data(write_register),
        .out(stored)
    );

    // The read register feeds the units, and shifts the result out in parts.
    always @(posedge clk) begin
        if (read_moves) begin
            read_register <= stored;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &rst;

endmodule

`default_nettype wire
