// life_tally_2: tallies up to 2 cell(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_tally_2 (
    input  wire       clk,
    input  wire [1:0] real_lanes, // those that are not past a line's end
    input  wire [1:0] y,
    input  wire [1:0] y_earlier,
    output reg  [1:0] alive,
    output reg        differs
);

    // Pipeline stage 1.
    wire       alive0;
    wire       same_y0;
    wire       changed0;
    wire       differs0;
    wire       alive1;
    wire       same_y1;
    wire       changed1;
    wire       differs1;
    wire [1:0] count_index;
    reg  [1:0] count;
    wire       none_differ;
    reg        none_differ_t1;
    reg  [1:0] count_t1;

    assign alive0 = real_lanes[0] && y[0];
    assign same_y0 = y[0] == y_earlier[0];
    assign changed0 = !same_y0;
    assign differs0 = real_lanes[0] && changed0;
    assign alive1 = real_lanes[1] && y[1];
    assign same_y1 = y[1] == y_earlier[1];
    assign changed1 = !same_y1;
    assign differs1 = real_lanes[1] && changed1;
    assign count_index = {alive0, alive1};

    always @* begin
        casez (count_index)
            2'b00: count = 0;
            2'b11: count = 2;
            default: count = 1;
        endcase
    end

    assign none_differ = {differs0, differs1} == 2'd0;

    always @(posedge clk) begin
        none_differ_t1 <= none_differ;
        count_t1 <= count;
    end

    // Pipeline stage 2.
    wire some_differ;

    assign some_differ = !none_differ_t1;

    always @(posedge clk) begin
        alive <= count_t1;
        differs <= some_differ;
    end

endmodule

`default_nettype wire
