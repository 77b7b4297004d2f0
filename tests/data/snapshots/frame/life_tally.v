// life_tally: the population, and whether a cell changed.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_tally (
    input  wire       clk,
    input  wire       rst,             // synchronous reset, active high
    input  wire       write_valid,
    input  wire       write_last,
    input  wire       write_row_ends,
    input  wire [1:0] write_y,
    input  wire [1:0] write_y_earlier,
    output reg  [5:0] population,
    output reg        changed,
    output reg        counted          // a pulse once the last word is in the totals
);

    // A tree, in which each level adds up to 4 of the level before.
    wire [1:0] alive_up_to_2;
    wire       differs_up_to_2;

    life_tally_2 up_to_2 (
        .clk(clk),
        .real_lanes(2'd3),
        .y(write_y),
        .y_earlier(write_y_earlier),
        .alive(alive_up_to_2),
        .differs(differs_up_to_2)
    );

    // The totals for the picture.
    reg at_first_word;
    reg valid_d1;
    reg valid;
    reg last_d1;
    reg last;

    always @(posedge clk) begin
        if (rst) begin
            valid_d1 <= 1'b0;
            valid <= 1'b0;
            last_d1 <= 1'b0;
            last <= 1'b0;
        end else begin
            valid_d1 <= write_valid;
            valid <= valid_d1;
            last_d1 <= write_last;
            last <= last_d1;
        end
    end

    always @(posedge clk) begin
        counted <= last && !rst;
        if (valid) begin
            at_first_word <= last;
            if (at_first_word) begin
                population <= {4'd0, alive_up_to_2};
                changed <= differs_up_to_2;
            end else begin
                population <= population + {4'd0, alive_up_to_2};
                changed <= changed || differs_up_to_2;
            end
        end
        if (rst) begin
            population <= 0;
            at_first_word <= 1;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &write_row_ends;

endmodule

`default_nettype wire
