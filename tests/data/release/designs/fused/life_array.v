// life_array: a cellular neural network of 4 columns by 4 rows, one step a clock.
//
// Template "life": "Conway's Life: one step encodes a cell and its live neighbours, the next
// | decides."
//
// Timing
//   Everything happens at the rising edge of clk. The first control that is high wins:
//     rst     sets each y to the word 0.
//     shift   moves each row of y up one. The top row is on y_out, and y_in enters at the bottom.
//     step    takes a whole generation.
//   With all three low, y holds. y_out comes straight from registers.
//   To load, shift 4 times, top row first. To read, sample y_out before each shift.
//   Feeding y_out back to y_in while reading leaves the picture as it was.
//   A row holds column 0 in its lowest bit.
//
// Numbers
//   A signal's code is its value times 128 (F = 7); +1 is alive or black. Constants have C = 8
//   fraction bits. Rounding is nearest, and the boundary is wrap.
//   y is stored as a word of 1 bit, from 0 to 1: code = 256 * word - 128.
//
// Made by dtcnn 0.1.0 with MyHDL. To make it again, in its folder:
//   dtcnn generate life_array.toml --size 4x4 --fuse -o .

`default_nettype none

module life_array (
    input  wire       clk,
    input  wire       rst,   // synchronous reset
    input  wire       shift, // move the rows of y up one
    input  wire       step,  // take one step
    input  wire [3:0] y_in,  // the row of y that enters at the bottom
    output wire [3:0] y_out  // the top row of y
);

    localparam WIDTH = 4;
    localparam HEIGHT = 4;
    localparam CELLS = WIDTH * HEIGHT;

    // What each cell stores, row by row, and then the row that waits to enter.
    wire y [0:CELLS+WIDTH-1];

    // What each cell works out once for its neighbours.
    wire       alive [0:CELLS-1];
    wire [1:0] column [0:CELLS-1];
    localparam PAIRS = (WIDTH + 1) / 2;
    wire [2:0] pair [0:HEIGHT*PAIRS-1];

    genvar row, col;
    generate
        for (col = 0; col < WIDTH; col = col + 1) begin : row_ports
            assign y[CELLS + col] = y_in[col * 1 +: 1];
            assign y_out[col * 1 +: 1] = y[col];
        end

        for (row = 0; row < HEIGHT; row = row + 1) begin : rows
            // Simulators are slow to build a net that reaches every cell.
            wire row_clk = clk;
            wire row_rst = rst;
            wire row_shift = shift;
            wire row_step = step;
            for (col = 0; col < WIDTH; col = col + 1) begin : cols
                // Rows and columns wrap round, as on a torus.
                localparam HERE = row * WIDTH + col;
                localparam N = (row - 1 + HEIGHT) % HEIGHT * WIDTH + col;
                localparam S = (row + 1) % HEIGHT * WIDTH + col;
                localparam W = row * WIDTH + (col - 1 + WIDTH) % WIDTH;
                localparam E = row * WIDTH + (col + 1) % WIDTH;
                localparam PAIR = row * PAIRS + col / 2;
                if (col % 2 == 0) begin : even
                    life_pair both (.bits({column[E], column[HERE]}), .out(pair[PAIR]));
                end
                life_cell unit (
                    .clk(row_clk),
                    .rst(row_rst),
                    .shift(row_shift),
                    .step(row_step),
                    .y_below(y[HERE + WIDTH]),
                    .y(y[HERE]),
                    .alive(alive[HERE]),
                    .alive_n(alive[N]),
                    .alive_s(alive[S]),
                    .column(column[HERE]),
                    .pair(pair[PAIR]),
                    .outer(column[col % 2 == 0 ? W : E])
                );
            end
        end
    endgenerate

endmodule

`default_nettype wire
