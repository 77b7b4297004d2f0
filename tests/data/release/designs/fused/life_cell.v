// life_cell: one cell of life_array, whose header gives the number formats.

`default_nettype none

module life_cell (
    input  wire       clk,
    input  wire       rst,
    input  wire       shift,
    input  wire       step,
    input  wire       y_below, // what a shift brings in
    input  wire       alive_n,
    input  wire       alive_s,
    input  wire [2:0] pair,    // from life_pair
    input  wire [1:0] outer,   // the column away from the pair's other cell
    output reg        y,       // the stored word of y
    output wire       alive,   // y is +1
    output wire [1:0] column   // alive added over n, centre, s
);

    wire rule1;
    wire next_y;

    life_add3 column_lut (
        .a(alive_n),
        .b(y),
        .c(alive_s),
        .out(column)
    );
    life_rule1 rule1_lut (.bits({outer, pair[2:1]}), .out(rule1));
    life_rule2 next_y_lut (.bits({rule1, y, outer[0], pair[0]}), .out(next_y));

    assign alive = y;

    always @(posedge clk) begin
        if (rst) begin
            y <= 1'd0;
        end else if (shift) begin
            y <= y_below;
        end else if (step) begin
            y <= next_y;
        end
    end

endmodule

`default_nettype wire
