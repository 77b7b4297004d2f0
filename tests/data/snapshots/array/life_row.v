// life_row: one row of cells of life_array, whose header gives the number formats.
// Each net has one bit for every cell of the row, with column 0 lowest. The nets x_bit0, x_bit1
// and so on are the bits of each cell's number x.
// A cell does not store y, but the two things that decided it in the last step:
//   bits 3:0  how many cells of its 3x3 block counted, itself among them. These bits are worth
//             4, 2, 2 and 1, just as they leave the adders. A cell counts if its code is 128.
//   bits 5:4  the kind of its own code before that step:
//               0: -64, -58, -51, -44, -38, -12, -6, 1, 8, 14, 20, 27, 34, 40, 46
//               1: -128
//               2: -32, -25, -18
//               3: 128
// So the word's code is the template's formula for that count and that kind.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_row (
    input  wire       clk,
    input  wire       rst,
    input  wire       shift,
    input  wire       step,
    input  wire [3:0] y_below_bit0, // what a shift brings in
    input  wire [3:0] y_below_bit1,
    input  wire [3:0] y_below_bit2,
    input  wire [3:0] y_below_bit3,
    input  wire [3:0] y_below_bit4,
    input  wire [3:0] y_below_bit5,
    input  wire [3:0] a_of_y_n,
    input  wire [3:0] a_of_y_s,
    output reg  [3:0] y_bit0,       // the stored word of y
    output reg  [3:0] y_bit1,
    output reg  [3:0] y_bit2,
    output reg  [3:0] y_bit3,
    output reg  [3:0] y_bit4,
    output reg  [3:0] y_bit5,
    output reg  [3:0] a_of_y        // a(y), in steps up from its least value
);

    // a_of_y = y[5:4] == 2'd2
    // a_of_y: a(y), in steps up from its least value
    always @* begin
        a_of_y = y_bit5 & ~y_bit4;
    end

    // column: a_of_y added over n, centre, s
    wire [3:0] column_bit0;
    wire [3:0] column_bit1;

    life_add3_row column_lut (
        .a(a_of_y_n),
        .b(a_of_y),
        .c(a_of_y_s),
        .out_bit0(column_bit0),
        .out_bit1(column_bit1)
    );

    // column from the cells to each side.
    reg [3:0] column_w_bit0;
    reg [3:0] column_w_bit1;
    reg [3:0] column_e_bit0;
    reg [3:0] column_e_bit1;

    always @* begin
        column_w_bit0 = {column_bit0[2:0], column_bit0[3]};
        column_w_bit1 = {column_bit1[2:0], column_bit1[3]};
        column_e_bit0 = {column_bit0[0], column_bit0[3:1]};
        column_e_bit1 = {column_bit1[0], column_bit1[3:1]};
    end

    // ones: the columns' ones, added
    wire [3:0] ones_bit0;
    wire [3:0] ones_bit1;

    life_add3_row ones_lut (
        .a(column_w_bit0),
        .b(column_bit0),
        .c(column_e_bit0),
        .out_bit0(ones_bit0),
        .out_bit1(ones_bit1)
    );

    // twos: the columns' twos, added
    wire [3:0] twos_bit0;
    wire [3:0] twos_bit1;

    life_add3_row twos_lut (
        .a(column_w_bit1),
        .b(column_bit1),
        .c(column_e_bit1),
        .out_bit0(twos_bit0),
        .out_bit1(twos_bit1)
    );

    // band: which band the stored count is in
    wire [3:0] band_bit0;
    wire [3:0] band_bit1;

    life_band_row band_lut (
        .bits_bit0(y_bit0),
        .bits_bit1(y_bit1),
        .bits_bit2(y_bit2),
        .bits_bit3(y_bit3),
        .out_bit0(band_bit0),
        .out_bit1(band_bit1)
    );

    // kind: of the cell's present code
    reg [3:0] kind_bit0;
    reg [3:0] kind_bit1;

    always @* begin
        kind_bit0 = ~y_bit4;
        kind_bit1 = (y_bit5 & ~y_bit4) | (y_bit5 & band_bit0) | (y_bit4 & band_bit1);
    end

    // What the cell stores.
    always @(posedge clk) begin
        if (rst) begin
            y_bit0 <= 4'd0;
            y_bit1 <= 4'd0;
            y_bit2 <= 4'd0;
            y_bit3 <= 4'd0;
            y_bit4 <= 4'd0;
            y_bit5 <= 4'd0;
        end else if (shift) begin
            y_bit0 <= y_below_bit0;
            y_bit1 <= y_below_bit1;
            y_bit2 <= y_below_bit2;
            y_bit3 <= y_below_bit3;
            y_bit4 <= y_below_bit4;
            y_bit5 <= y_below_bit5;
        end else if (step) begin
            y_bit0 <= ones_bit0;
            y_bit1 <= ones_bit1;
            y_bit2 <= twos_bit0;
            y_bit3 <= twos_bit1;
            y_bit4 <= kind_bit0;
            y_bit5 <= kind_bit1;
        end
    end

endmodule

`default_nettype wire
