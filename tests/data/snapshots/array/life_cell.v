// life_cell: one cell of life_array, whose header gives the number formats.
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

module life_cell (
    input  wire       clk,
    input  wire       rst,
    input  wire       shift,
    input  wire       step,
    input  wire [5:0] y_below,  // what a shift brings in
    input  wire       a_of_y_n,
    input  wire       a_of_y_s,
    input  wire [1:0] column_w,
    input  wire [1:0] column_e,
    output reg  [5:0] y,        // the stored word of y
    output wire       a_of_y,   // a(y), in steps up from its least value
    output wire [1:0] column    // a_of_y added over n, centre, s
);

    wire [1:0] ones;       // the columns' ones, added
    wire [1:0] twos;       // the columns' twos, added
    wire [1:0] band;       // which band the stored count is in
    wire [3:0] kind_index;
    reg  [1:0] kind;       // of the cell's present code

    assign a_of_y = y[5:4] == 2'd2;

    life_add3 column_lut (
        .a(a_of_y_n),
        .b(a_of_y),
        .c(a_of_y_s),
        .out(column)
    );

    life_add3 ones_lut (
        .a(column_w[0]),
        .b(column[0]),
        .c(column_e[0]),
        .out(ones)
    );

    life_add3 twos_lut (
        .a(column_w[1]),
        .b(column[1]),
        .c(column_e[1]),
        .out(twos)
    );

    life_band band_lut (.bits(y[3:0]), .out(band));
    assign kind_index = {y[5:4], band};

    always @* begin
        casez (kind_index)
            4'b00??: kind = 1;
            4'b010?, 4'b1100: kind = 0;
            4'b10??: kind = 3;
            default: kind = 2;
        endcase
    end

    // What the cell stores.
    always @(posedge clk) begin
        if (rst) begin
            y <= 6'd0;
        end else if (shift) begin
            y <= y_below;
        end else if (step) begin
            y <= {kind, twos, ones};
        end
    end

endmodule

`default_nettype wire
