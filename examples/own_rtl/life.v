// Life on a 16x12 torus, with addressed rows. Define BUG to break it.

module life (
    input  wire        clock,
    input  wire        write,
    input  wire [3:0]  write_row,
    input  wire [15:0] write_cells,
    input  wire [3:0]  read_row,
    output reg  [15:0] read_cells,  // one clock after read_row
    input  wire        evolve
);
    localparam WIDTH = 16, HEIGHT = 12;

    reg [WIDTH-1:0] board [0:HEIGHT-1];

    function [WIDTH-1:0] next_row(input [WIDTH-1:0] above, here, below);
        integer x, west, east, count;
        for (x = 0; x < WIDTH; x = x + 1) begin
            west = x == 0 ? WIDTH - 1 : x - 1;
`ifdef BUG
            east = x == WIDTH - 1 ? x : x + 1;
`else
            east = x == WIDTH - 1 ? 0 : x + 1;
`endif
            count = above[west] + above[x] + above[east] + here[west] + here[east]
                  + below[west] + below[x] + below[east];
            next_row[x] = count == 3 || (count == 2 && here[x]);
        end
    endfunction

    integer y;
    always @(posedge clock) begin
        read_cells <= board[read_row];
        if (write)
            board[write_row] <= write_cells;
        else if (evolve)
            for (y = 0; y < HEIGHT; y = y + 1)
                board[y] <= next_row(board[(y + HEIGHT - 1) % HEIGHT], board[y], board[(y + 1) % HEIGHT]);
    end
endmodule
