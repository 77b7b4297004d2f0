// life_tally_2: tallies up to 2 cell(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_tally_2 (
    input  wire       clk,
    input  wire [1:0] real_lanes,
    input  wire [1:0] y,
    input  wire [1:0] earlier,
    output reg  [1:0] alive,
    output reg        differs
);

    wire       is_alive;
    wire       same;
    wire       not_same;
    wire       is_new;
    wire       is_alive_2;
    wire       same_2;
    wire       not_same_2;
    wire       is_new_2;
    wire [1:0] count_index;
    reg  [1:0] count;
    wire       none;
    wire       some;
    reg        none_t1;
    reg  [1:0] count_t1;

    assign is_alive = real_lanes[0] && y[0];
    assign same = y[0] == earlier[0];
    assign not_same = !same;
    assign is_new = real_lanes[0] && not_same;
    assign is_alive_2 = real_lanes[1] && y[1];
    assign same_2 = y[1] == earlier[1];
    assign not_same_2 = !same_2;
    assign is_new_2 = real_lanes[1] && not_same_2;
    assign count_index = {is_alive, is_alive_2};

    always @* begin
        casez (count_index)
            2'b00: count = 0;
            2'b11: count = 2;
            default: count = 1;
        endcase
    end

    assign none = {is_new, is_new_2} == 2'd0;
    assign some = !none_t1;

    always @(posedge clk) begin
        none_t1 <= none;
        count_t1 <= count;
        alive <= count_t1;
        differs <= some;
    end

endmodule

`default_nettype wire
