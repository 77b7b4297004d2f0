// life_store: the picture, 2 pixel(s) to a word.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module life_store (
    input  wire       clk,
    input  wire       rst,
    input  wire       loading,
    input  wire       running,
    input  wire       sending,
    input  wire       load_valid,
    input  wire [1:0] result_y,
    input  wire [1:0] load_y,
    input  wire [1:0] result_earlier,
    input  wire       counted,
    input  wire       room,
    output reg  [1:0] write_y,
    output reg  [1:0] write_earlier,
    output reg        write_valid,
    output reg        write_last,
    output reg        write_row_ends,
    output reg        sent_valid,
    output reg        all_sent,
    output reg  [1:0] read_y,
    output wire [1:0] sent_y,
    output reg        read_restart
);

    wire       no_pass;
    reg        bank;                    // which holds the first rows now
    wire       write_moves;
    wire [1:0] next_y;
    reg  [5:0] wait_count;
    wire [5:0] wait_count_plus;
    wire       wait_count_is_43_next;
    reg        wait_count_is_43;
    wire [5:0] wait_count_next;
    reg        arrived;
    reg  [2:0] result_column;
    wire [2:0] result_column_plus;
    wire       result_column_is_7_next;
    reg        result_column_is_7;
    wire [2:0] result_column_next;
    reg        in_halo;
    wire       halo_ends;
    wire       result_column_is_3_next;
    reg        result_column_is_3;
    wire       not_halo;
    wire       is_inside;
    wire       is_result;
    wire       is_beat;
    wire       in_sweep;
    wire       no_sweep;
    reg        full;                    // the sweep has written every word
    wire       not_full;
    wire       accepted;
    reg  [4:0] write_count;
    wire [4:0] write_count_plus;
    wire       write_count_is_23_next;
    reg        write_count_is_23;
    wire [4:0] write_count_next;
    reg  [1:0] write_column;
    wire [1:0] write_column_plus;
    wire       write_column_is_3_next;
    reg        write_column_is_3;
    wire [1:0] write_column_next;
    wire       sweep_ends;
    wire       bank_flips;
    wire       other_bank;
    wire       write_bank;
    wire       write_at_high;
    wire       write_at_low;
    wire [4:0] write_at_moved;
    wire       write_at_moves;
    wire [4:0] write_at_next;
    reg  [4:0] write_at;
    wire [1:0] stored;
    wire       no_send;
    reg        swept;
    wire       not_swept;
    wire       going;
    wire       ticks;
    reg  [4:0] send_count;
    wire [4:0] send_count_plus;
    wire       send_count_is_23_next;
    reg        send_count_is_23;
    wire [4:0] send_count_next;
    wire       send_ends;
    reg        sent_d1;
    reg        sent_d2;
    reg        sent_d3;
    reg        ended_d1;
    reg        ended_d2;
    reg        ended_d3;
    reg        ended_d4;
    reg  [2:0] line_count;
    wire [2:0] line_count_plus;
    wire       line_count_is_7_next;
    reg        line_count_is_7;
    wire [2:0] line_count_next;
    wire       new_line;
    reg  [1:0] read_column;
    wire [1:0] read_column_plus;
    wire       read_column_is_3_next;
    reg        read_column_is_3;
    wire [1:0] read_column_next;
    reg  [4:0] row_start;
    wire [4:0] row_start_plus;
    wire       row_start_is_20_next;
    reg        row_start_is_20;
    wire [4:0] row_start_next;
    wire [4:0] pass_count;
    wire [4:0] to_read;
    reg  [4:0] read_count;
    wire       read_at_high;
    wire       read_at_low;
    wire [4:0] read_at_moved;
    wire       read_at_moves;
    wire [4:0] read_at_next;
    reg  [4:0] read_at;
    wire       reads;
    reg        read_moves_d1;
    reg        read_moves_d2;
    reg        read_moves;
    reg        was_no_pass;
    wire       pass_starts;
    reg        restarts_d1;
    reg        restarts_d2;

    life_store_ram ram (
        .clk(clk),
        .write(write_valid),
        .read(1'd1),
        .write_at(write_at),
        .read_at(read_at),
        .data(write_y),
        .out(stored)
    );

    assign no_pass = !running;
    assign write_moves = load_valid || running;
    assign next_y = running ? result_y : load_y;

    always @(posedge clk) begin
        if (write_moves) begin
            write_y <= next_y;
        end
    end

    always @(posedge clk) begin
        if (write_moves) begin
            write_earlier <= result_earlier;
        end
    end

    assign wait_count_plus = wait_count + 6'd1;
    assign wait_count_is_43_next = wait_count == 6'd42;

    always @(posedge clk) begin
        if (no_pass) begin
            wait_count_is_43 <= 1'd0;
        end else begin
            wait_count_is_43 <= wait_count_is_43_next;
        end
    end

    assign wait_count_next = wait_count_is_43 ? 6'd0 : wait_count_plus;

    always @(posedge clk) begin
        if (no_pass) begin
            wait_count <= 6'd0;
        end else begin
            wait_count <= wait_count_next;
        end
    end

    assign result_column_plus = result_column + 3'd1;
    assign result_column_is_7_next = result_column == 3'd6;

    always @(posedge clk) begin
        if (no_pass) begin
            result_column_is_7 <= 1'd0;
        end else if (arrived) begin
            result_column_is_7 <= result_column_is_7_next;
        end
    end

    assign result_column_next = result_column_is_7 ? 3'd0 : result_column_plus;

    always @(posedge clk) begin
        if (no_pass) begin
            result_column <= 3'd0;
        end else if (arrived) begin
            result_column <= result_column_next;
        end
    end

    assign halo_ends = no_pass || result_column_is_7;
    assign result_column_is_3_next = result_column == 3'd2;

    always @(posedge clk) begin
        if (no_pass) begin
            result_column_is_3 <= 1'd0;
        end else if (arrived) begin
            result_column_is_3 <= result_column_is_3_next;
        end
    end

    assign not_halo = !in_halo;
    assign is_inside = arrived && not_halo;
    assign is_result = is_inside && running;
    assign is_beat = load_valid || is_result;
    assign in_sweep = loading || running;
    assign no_sweep = !in_sweep;
    assign not_full = !full;
    assign accepted = is_beat && not_full;
    assign write_count_plus = write_count + 5'd1;
    assign write_count_is_23_next = write_count == 5'd22;

    always @(posedge clk) begin
        if (no_sweep) begin
            write_count_is_23 <= 1'd0;
        end else if (accepted) begin
            write_count_is_23 <= write_count_is_23_next;
        end
    end

    assign write_count_next = write_count_is_23 ? 5'd0 : write_count_plus;

    always @(posedge clk) begin
        if (no_sweep) begin
            write_count <= 5'd0;
        end else if (accepted) begin
            write_count <= write_count_next;
        end
    end

    assign write_column_plus = write_column + 2'd1;
    assign write_column_is_3_next = write_column == 2'd2;

    always @(posedge clk) begin
        if (no_sweep) begin
            write_column_is_3 <= 1'd0;
        end else if (accepted) begin
            write_column_is_3 <= write_column_is_3_next;
        end
    end

    assign write_column_next = write_column_is_3 ? 2'd0 : write_column_plus;

    always @(posedge clk) begin
        if (no_sweep) begin
            write_column <= 2'd0;
        end else if (accepted) begin
            write_column <= write_column_next;
        end
    end

    assign sweep_ends = accepted && write_count_is_23;
    assign bank_flips = counted && running;
    assign other_bank = !bank;

    always @(posedge clk) begin
        if (rst) begin
            bank <= 1'd0;
        end else if (bank_flips) begin
            bank <= other_bank;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            write_valid <= 1'd0;
        end else begin
            write_valid <= accepted;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            write_last <= 1'd0;
        end else begin
            write_last <= sweep_ends;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            write_row_ends <= 1'd0;
        end else begin
            write_row_ends <= write_column_is_3;
        end
    end

    assign write_bank = running ? other_bank : bank;
    assign write_at_high = write_count[4:3] >= 2'd1;
    assign write_at_low = !write_at_high;
    assign write_at_moved = write_count + 5'd24;
    assign write_at_moves = write_at_low && write_bank;
    assign write_at_next = write_at_moves ? write_at_moved : write_count;
    assign no_send = !sending;
    assign not_swept = !swept;
    assign going = sending && not_swept;
    assign ticks = going && room;
    assign send_count_plus = send_count + 5'd1;
    assign send_count_is_23_next = send_count == 5'd22;

    always @(posedge clk) begin
        if (no_send) begin
            send_count_is_23 <= 1'd0;
        end else if (ticks) begin
            send_count_is_23 <= send_count_is_23_next;
        end
    end

    assign send_count_next = send_count_is_23 ? 5'd0 : send_count_plus;

    always @(posedge clk) begin
        if (no_send) begin
            send_count <= 5'd0;
        end else if (ticks) begin
            send_count <= send_count_next;
        end
    end

    assign send_ends = ticks && send_count_is_23;

    always @(posedge clk) begin
        if (rst) begin
            sent_d1 <= 1'd0;
        end else begin
            sent_d1 <= ticks;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            sent_d2 <= 1'd0;
        end else begin
            sent_d2 <= sent_d1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            sent_d3 <= 1'd0;
        end else begin
            sent_d3 <= sent_d2;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            sent_valid <= 1'd0;
        end else begin
            sent_valid <= sent_d3;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            ended_d1 <= 1'd0;
        end else begin
            ended_d1 <= send_ends;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            ended_d2 <= 1'd0;
        end else begin
            ended_d2 <= ended_d1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            ended_d3 <= 1'd0;
        end else begin
            ended_d3 <= ended_d2;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            ended_d4 <= 1'd0;
        end else begin
            ended_d4 <= ended_d3;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            all_sent <= 1'd0;
        end else begin
            all_sent <= ended_d4;
        end
    end

    assign line_count_plus = line_count + 3'd1;
    assign line_count_is_7_next = line_count == 3'd6;

    always @(posedge clk) begin
        if (no_pass) begin
            line_count_is_7 <= 1'd0;
        end else begin
            line_count_is_7 <= line_count_is_7_next;
        end
    end

    assign line_count_next = line_count_is_7 ? 3'd0 : line_count_plus;

    always @(posedge clk) begin
        if (no_pass) begin
            line_count <= 3'd0;
        end else begin
            line_count <= line_count_next;
        end
    end

    assign new_line = no_pass || line_count_is_7;
    assign read_column_plus = read_column + 2'd1;
    assign read_column_is_3_next = read_column == 2'd2;

    always @(posedge clk) begin
        if (new_line) begin
            read_column_is_3 <= 1'd0;
        end else begin
            read_column_is_3 <= read_column_is_3_next;
        end
    end

    assign read_column_next = read_column_is_3 ? 2'd0 : read_column_plus;

    always @(posedge clk) begin
        if (new_line) begin
            read_column <= 2'd2;
        end else begin
            read_column <= read_column_next;
        end
    end

    assign row_start_plus = row_start + 5'd4;
    assign row_start_is_20_next = row_start == 5'd16;

    always @(posedge clk) begin
        if (no_pass) begin
            row_start_is_20 <= 1'd0;
        end else if (line_count_is_7) begin
            row_start_is_20 <= row_start_is_20_next;
        end
    end

    assign row_start_next = row_start_is_20 ? 5'd0 : row_start_plus;

    always @(posedge clk) begin
        if (no_pass) begin
            row_start <= 5'd16;
        end else if (line_count_is_7) begin
            row_start <= row_start_next;
        end
    end

    assign pass_count = {3'd0, read_column} + row_start;
    assign to_read = running ? pass_count : send_count;
    assign read_at_high = read_count[4:3] >= 2'd1;
    assign read_at_low = !read_at_high;
    assign read_at_moved = read_count + 5'd24;
    assign read_at_moves = read_at_low && bank;
    assign read_at_next = read_at_moves ? read_at_moved : read_count;
    assign reads = ticks || running;

    always @(posedge clk) begin
        if (rst) begin
            read_moves_d1 <= 1'd0;
        end else begin
            read_moves_d1 <= reads;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            read_moves_d2 <= 1'd0;
        end else begin
            read_moves_d2 <= read_moves_d1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            read_moves <= 1'd0;
        end else begin
            read_moves <= read_moves_d2;
        end
    end

    always @(posedge clk) begin
        if (read_moves) begin
            read_y <= stored;
        end
    end

    assign sent_y = read_y;
    assign pass_starts = running && was_no_pass;

    always @(posedge clk) begin
        if (rst) begin
            restarts_d1 <= 1'd0;
        end else begin
            restarts_d1 <= pass_starts;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            restarts_d2 <= 1'd0;
        end else begin
            restarts_d2 <= restarts_d1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            read_restart <= 1'd0;
        end else begin
            read_restart <= restarts_d2;
        end
    end

    always @(posedge clk) begin
        arrived <= ((arrived || wait_count_is_43) && (!no_pass));
        in_halo <= ((in_halo || result_column_is_3) && (!halo_ends));
        full <= ((full || sweep_ends) && (!no_sweep));
        write_at <= write_at_next;
        swept <= ((swept || send_ends) && (!no_send));
        read_count <= to_read;
        read_at <= read_at_next;
        was_no_pass <= no_pass;
    end

endmodule

`default_nettype wire
