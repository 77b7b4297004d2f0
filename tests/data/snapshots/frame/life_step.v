// life_step: one step for 2 pixel(s), in 1 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_step (
    input  wire       clk,
    input  wire       bypass,       // take no step
    input  wire [7:0] column_row,
    input  wire [3:0] alive_row,
    output reg  [1:0] y_out,
    output reg  [1:0] y_earlier_out
);

    // Pipeline stage 1.
    wire [1:0] column_centre;
    wire [1:0] column_e;
    wire [2:0] pair_centre;
    wire [1:0] column_e2;
    wire       alive_e;
    wire       rule1;
    wire       next_y;
    wire       y_or_bypass;
    wire [1:0] column_w;
    wire       alive_centre;
    wire       rule1_2;
    wire       next_y_2;
    wire       y_or_bypass_2;

    assign column_centre = column_row[3:2];
    assign column_e = column_row[5:4];
    life_pair pair_centre_lut (.bits({column_e, column_centre}), .out(pair_centre));
    assign column_e2 = column_row[7:6];
    assign alive_e = alive_row[2];
    life_rule1 rule1_lut (.bits({column_e2, pair_centre[2:1]}), .out(rule1));
    life_rule2 next_y_lut (.bits({rule1, alive_e, column_e2[0], pair_centre[0]}), .out(next_y));
    assign y_or_bypass = bypass ? alive_e : next_y;
    assign column_w = column_row[1:0];
    assign alive_centre = alive_row[1];
    life_rule1 rule1_2_lut (.bits({column_w, pair_centre[2:1]}), .out(rule1_2));
    life_rule2 next_y_2_lut (.bits({rule1_2, alive_centre, column_w[0], pair_centre[0]}),
        .out(next_y_2));
    assign y_or_bypass_2 = bypass ? alive_centre : next_y_2;

    always @(posedge clk) begin
        y_out <= {y_or_bypass, y_or_bypass_2};
        y_earlier_out <= {alive_e, alive_centre};
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{alive_row[3], alive_row[0]};

endmodule

`default_nettype wire
