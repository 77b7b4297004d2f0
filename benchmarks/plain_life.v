// Life on a torus as one would write it by hand: one bit a cell, and neighbours added with `+`.
// It has the ports and the controls of the array that dtcnn generates with --fuse.

`default_nettype none

module plain_life #(
    parameter WIDTH = 16,
    parameter HEIGHT = 16
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             shift,
    input  wire             step,
    input  wire [WIDTH-1:0] y_in,
    output wire [WIDTH-1:0] y_out
);

    reg  [WIDTH*HEIGHT-1:0] alive;
    wire [WIDTH*HEIGHT-1:0] next;

    genvar row, col;
    generate
        for (row = 0; row < HEIGHT; row = row + 1) begin : rows
            for (col = 0; col < WIDTH; col = col + 1) begin : cols
                localparam UP = (row + HEIGHT - 1) % HEIGHT * WIDTH;
                localparam LEVEL = row * WIDTH;
                localparam DOWN = (row + 1) % HEIGHT * WIDTH;
                localparam LEFT = (col + WIDTH - 1) % WIDTH;
                localparam RIGHT = (col + 1) % WIDTH;

                // Three bits are enough: eight neighbours kill as surely as none.
                wire [2:0] count = alive[UP + LEFT] + alive[UP + col] + alive[UP + RIGHT]
                                 + alive[LEVEL + LEFT] + alive[LEVEL + RIGHT]
                                 + alive[DOWN + LEFT] + alive[DOWN + col] + alive[DOWN + RIGHT];
                assign next[LEVEL + col] = count == 3 || count == 2 && alive[LEVEL + col];
            end
        end
    endgenerate

    always @(posedge clk)
        if (rst) alive <= 0;
        else if (shift) alive <= {y_in, alive[WIDTH*HEIGHT-1:WIDTH]};
        else if (step) alive <= next;

    assign y_out = alive[WIDTH-1:0];

endmodule

`default_nettype wire
