// life_array: a cellular neural network of 4 columns by 4 rows, one step a clock.
//
// Template "life": "Conway's Life: one step encodes a cell and its live neighbours, the next
// | decides."
//
// Timing
//   Everything happens at the rising edge of clk. The first control that is high wins:
//     rst     sets each y to the word 0.
//     shift   moves each row of y up. The top row is on y_out, and y_in enters at the bottom.
//     step    takes one of a generation's 2 steps.
//   With all three low, y holds. y_out comes straight from registers.
//   To load, shift 4 times, top row first. To read, sample y_out before each shift.
//   Feeding y_out back to y_in while reading leaves the picture as it was.
//   A row holds column 0 in its lowest 6 bits.
//
// Weights
//   y' = f(y + h * (A * y + B * u + z - y)), with h = 1 and f = saturate.
//   Each constant is given as its value times 256.
//   z = 0
//   A, on y:
//     | "a"  "a"  "a"
//     | "a"  "b"  "a"
//     | "a"  "a"  "a"
//   A name in quotes is a function, which life_array.toml defines.
//
// Numbers
//   A signal's code is its value times 128 (F = 7); +1 is alive or black. Constants have C = 8
//   fraction bits. Rounding is nearest, and the boundary is wrap.
//   y is stored as a word of 6 bits, with these codes (- is never stored):
//     word  0:  -128  -128  -128  -128  -128  -128  -128  -128
//     word  8:  -128  -128  -128  -128  -128  -128  -128  -128
//     word 16:   -64   -51   -38   -25   -38   -25   -12     1
//     word 24:   -12     1    14    27    14    27    40    40
//     word 32:   128   128   128   128   128   128   128   128
//     word 40:   128   128   128   128   128   128   128   128
//     word 48:   -58   -58   -44   -32   -44   -32   -18    -6
//     word 56:   -18    -6     8    20     8    20    34    46
//
// Made by dtcnn 0.1.0 with MyHDL. To make it again, in its folder:
//   dtcnn generate life_array.toml --size 4x4 -o .

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_array (
    input  wire        clk,
    input  wire        rst,   // synchronous reset, active high
    input  wire        shift, // move the rows of y up one
    input  wire        step,  // take one step
    input  wire [23:0] y_in,  // the row of y that enters at the bottom
    output wire [23:0] y_out  // the top row of y
);

    localparam WIDTH = 4;
    localparam HEIGHT = 4;

    // One bit of what each cell stores, row by row, and then the row that waits to enter.
    wire [WIDTH-1:0] y_bit0 [0:HEIGHT];
    wire [WIDTH-1:0] y_bit1 [0:HEIGHT];
    wire [WIDTH-1:0] y_bit2 [0:HEIGHT];
    wire [WIDTH-1:0] y_bit3 [0:HEIGHT];
    wire [WIDTH-1:0] y_bit4 [0:HEIGHT];
    wire [WIDTH-1:0] y_bit5 [0:HEIGHT];

    // One bit from each word of a row.
    function [WIDTH-1:0] y_bit(input [WIDTH*6-1:0] words, input integer place);
        integer n;
        begin
            y_bit = 0;
            for (n = 0; n < WIDTH; n = n + 1) y_bit[n] = words[n * 6 + place];
        end
    endfunction

    assign y_bit0[HEIGHT] = y_bit(y_in, 0);
    assign y_bit1[HEIGHT] = y_bit(y_in, 1);
    assign y_bit2[HEIGHT] = y_bit(y_in, 2);
    assign y_bit3[HEIGHT] = y_bit(y_in, 3);
    assign y_bit4[HEIGHT] = y_bit(y_in, 4);
    assign y_bit5[HEIGHT] = y_bit(y_in, 5);

    // What each row works out once for the rows around it.
    wire [WIDTH-1:0] a_of_y [0:HEIGHT-1];

    genvar row, col;
    generate
        for (row = 0; row < HEIGHT; row = row + 1) begin : rows
            // Rows wrap round, as on a torus.
            localparam N = (row - 1 + HEIGHT) % HEIGHT;
            localparam S = (row + 1) % HEIGHT;
            wire [WIDTH-1:0] a_of_y_n = a_of_y[N];
            wire [WIDTH-1:0] a_of_y_s = a_of_y[S];
            life_row unit (
                .clk(clk),
                .rst(rst),
                .shift(shift),
                .step(step),
                .y_below_bit0(y_bit0[row + 1]),
                .y_below_bit1(y_bit1[row + 1]),
                .y_below_bit2(y_bit2[row + 1]),
                .y_below_bit3(y_bit3[row + 1]),
                .y_below_bit4(y_bit4[row + 1]),
                .y_below_bit5(y_bit5[row + 1]),
                .y_bit0(y_bit0[row]),
                .y_bit1(y_bit1[row]),
                .y_bit2(y_bit2[row]),
                .y_bit3(y_bit3[row]),
                .y_bit4(y_bit4[row]),
                .y_bit5(y_bit5[row]),
                .a_of_y(a_of_y[row]),
                .a_of_y_n(a_of_y_n),
                .a_of_y_s(a_of_y_s)
            );
        end

        for (col = 0; col < WIDTH; col = col + 1) begin : top_row
            assign y_out[col * 6 +: 6] = {y_bit5[0][col], y_bit4[0][col], y_bit3[0][col],
                y_bit2[0][col], y_bit1[0][col], y_bit0[0][col]};
        end
    endgenerate

endmodule

`default_nettype wire
