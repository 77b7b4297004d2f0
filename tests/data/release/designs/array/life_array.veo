// Copy this into your module, and drive the inputs. life_array.v has the timing.

wire        life_clk;   // input
wire        life_rst;   // input: synchronous reset
wire        life_shift; // input: move the rows of y up one
wire        life_step;  // input: take one step
wire [23:0] life_y_in;  // input: the row of y that enters at the bottom
wire [23:0] life_y_out; // output: the top row of y

life_array life_core (
    .clk(life_clk),
    .rst(life_rst),
    .shift(life_shift),
    .step(life_step),
    .y_in(life_y_in),
    .y_out(life_y_out)
);
