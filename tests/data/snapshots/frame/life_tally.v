// life_tally: the population, and whether a cell changed.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_tally (
    input  wire       clk,
    input  wire       rst,
    input  wire       write_valid,
    input  wire       write_last,
    input  wire       write_row_ends,
    input  wire [1:0] write_y,
    input  wire [1:0] write_earlier,
    output reg  [5:0] population,
    output reg        changed,
    output reg        counted
);

    wire [1:0] alive_up_to_2;
    wire       differs_up_to_2;
    reg        valid_d1;
    reg        valid;
    reg        last_d1;
    reg        last;
    reg        between;         // two sweeps

    life_tally_2 up_to_2 (
        .clk(clk),
        .real_lanes(2'd3),
        .y(write_y),
        .earlier(write_earlier),
        .alive(alive_up_to_2),
        .differs(differs_up_to_2)
    );

    always @(posedge clk) begin
        if (rst) begin
            valid_d1 <= 1'd0;
        end else begin
            valid_d1 <= write_valid;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            valid <= 1'd0;
        end else begin
            valid <= valid_d1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            last_d1 <= 1'd0;
        end else begin
            last_d1 <= write_last;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            last <= 1'd0;
        end else begin
            last <= last_d1;
        end
    end

    always @(posedge clk) begin
        counted <= (last && (!rst));
        if (valid) begin
            between <= last;
            if (between) begin
                population <= {4'd0, alive_up_to_2};
                changed <= differs_up_to_2;
            end else begin
                population <= (population + {4'd0, alive_up_to_2});
                changed <= (changed || differs_up_to_2);
            end
        end
        if (rst) begin
            population <= 0;
            between <= 1;
        end
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &{write_row_ends, between};

endmodule

`default_nettype wire
