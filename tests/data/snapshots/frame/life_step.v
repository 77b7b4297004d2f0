// life_step: one step for 2 pixel(s), in 1 beat(s).

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_step (
    input  wire       clk,
    input  wire       bypass,       // take no step
    input  wire [3:0] y_row_n,
    input  wire [3:0] y_row_centre,
    input  wire [3:0] y_row_s,
    output reg  [1:0] y_out,
    output reg  [1:0] y_earlier_out
);

    // Pipeline stage 1.
    wire       y_n;
    wire       y_centre;
    wire       y_s;
    wire [1:0] column_centre; // alive added over n, centre, s
    wire       y_ne;
    wire       y_e;
    wire       y_se;
    wire [1:0] column_e;      // alive added over n, centre, s
    wire [2:0] pair_centre;
    wire       y_ne2;
    wire       y_e2;
    wire       y_se2;
    wire [1:0] column_e2;     // alive added over n, centre, s
    wire       rule1;
    wire       next_y;
    wire       y_or_bypass;
    wire       y_nw;
    wire       y_w;
    wire       y_sw;
    wire [1:0] column_w;      // alive added over n, centre, s
    wire       rule1_2;
    wire       next_y_2;
    wire       y_or_bypass_2;

    assign y_n = y_row_n[1];
    assign y_centre = y_row_centre[1];
    assign y_s = y_row_s[1];

    life_add3 column_centre_lut (
        .a(y_n),
        .b(y_centre),
        .c(y_s),
        .out(column_centre)
    );

    assign y_ne = y_row_n[2];
    assign y_e = y_row_centre[2];
    assign y_se = y_row_s[2];

    life_add3 column_e_lut (
        .a(y_ne),
        .b(y_e),
        .c(y_se),
        .out(column_e)
    );

    life_pair pair_centre_lut (.bits({column_e, column_centre}), .out(pair_centre));
    assign y_ne2 = y_row_n[3];
    assign y_e2 = y_row_centre[3];
    assign y_se2 = y_row_s[3];

    life_add3 column_e2_lut (
        .a(y_ne2),
        .b(y_e2),
        .c(y_se2),
        .out(column_e2)
    );

    life_rule1 rule1_lut (.bits({column_e2, pair_centre[2:1]}), .out(rule1));
    life_rule2 next_y_lut (.bits({rule1, y_e, column_e2[0], pair_centre[0]}), .out(next_y));
    assign y_or_bypass = bypass ? y_e : next_y;
    assign y_nw = y_row_n[0];
    assign y_w = y_row_centre[0];
    assign y_sw = y_row_s[0];

    life_add3 column_w_lut (
        .a(y_nw),
        .b(y_w),
        .c(y_sw),
        .out(column_w)
    );

    life_rule1 rule1_2_lut (.bits({column_w, pair_centre[2:1]}), .out(rule1_2));
    life_rule2 next_y_2_lut (.bits({rule1_2, y_centre, column_w[0], pair_centre[0]}),
        .out(next_y_2));
    assign y_or_bypass_2 = bypass ? y_centre : next_y_2;

    always @(posedge clk) begin
        y_out <= {y_or_bypass, y_or_bypass_2};
        y_earlier_out <= {y_e, y_centre};
    end

endmodule

`default_nettype wire
