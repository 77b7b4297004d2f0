// ca_store: the picture, 2 pixel(s) to a word.

`default_nettype none

module ca_store (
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
    wire       write_moves;
    wire [1:0] next_y;
    reg  [3:0] wait_count;
    wire [3:0] wait_count_plus;
    wire       wait_count_is_10_next;
    reg        wait_count_is_10;
    wire [3:0] wait_count_next;
    reg        arrived;
    wire       is_result;
    wire       is_beat;
    wire       in_sweep;
    wire       no_sweep;
    reg        full;                   // the sweep has written every word
    wire       not_full;
    wire       accepted;
    reg  [3:0] write_count;
    wire [3:0] write_count_plus;
    wire       write_count_is_15_next;
    reg        write_count_is_15;
    wire [3:0] write_count_next;
    reg  [1:0] write_column;
    wire [1:0] write_column_plus;
    wire       write_column_is_3_next;
    reg        write_column_is_3;
    wire [1:0] write_column_next;
    wire       sweep_ends;
    reg  [3:0] write_at;
    wire [1:0] stored;
    wire       no_send;
    reg        swept;
    wire       not_swept;
    wire       going;
    wire       ticks;
    reg  [3:0] send_count;
    wire [3:0] send_count_plus;
    wire       send_count_is_15_next;
    reg        send_count_is_15;
    wire [3:0] send_count_next;
    wire       send_ends;
    reg        sent_d1;
    reg        sent_d2;
    reg        sent_d3;
    reg        ended_d1;
    reg        ended_d2;
    reg        ended_d3;
    reg  [1:0] line_count;
    wire [1:0] line_count_plus;
    wire       line_count_is_3_next;
    reg        line_count_is_3;
    wire [1:0] line_count_next;
    wire       new_line;
    reg  [1:0] read_column;
    wire [1:0] read_column_plus;
    wire       read_column_is_3_next;
    reg        read_column_is_3;
    wire [1:0] read_column_next;
    reg  [3:0] row_start;
    wire [3:0] row_start_plus;
    wire       row_start_is_12_next;
    reg        row_start_is_12;
    wire [3:0] row_start_next;
    wire [3:0] pass_count;
    wire [3:0] to_read;
    reg  [3:0] read_count;
    reg  [3:0] read_at;
    wire       reads;
    reg        read_moves_d1;
    reg        read_moves_d2;
    reg        read_moves;
    reg        was_no_pass;
    wire       pass_starts;
    reg        restarts_d1;
    reg        restarts_d2;

    ca_store_ram ram (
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

    assign wait_count_plus = wait_count + 4'd1;
    assign wait_count_is_10_next = wait_count == 4'd9;

    always @(posedge clk) begin
        if (no_pass) begin
            wait_count_is_10 <= 1'd0;
        end else begin
            wait_count_is_10 <= wait_count_is_10_next;
        end
    end

    assign wait_count_next = wait_count_is_10 ? 4'd0 : wait_count_plus;

    always @(posedge clk) begin
        if (no_pass) begin
            wait_count <= 4'd0;
        end else begin
            wait_count <= wait_count_next;
        end
    end

    assign is_result = arrived && running;
    assign is_beat = load_valid || is_result;
    assign in_sweep = loading || running;
    assign no_sweep = !in_sweep;
    assign not_full = !full;
    assign accepted = is_beat && not_full;
    assign write_count_plus = write_count + 4'd1;
    assign write_count_is_15_next = write_count == 4'd14;

    always @(posedge clk) begin
        if (no_sweep) begin
            write_count_is_15 <= 1'd0;
        end else if (accepted) begin
            write_count_is_15 <= write_count_is_15_next;
        end
    end

    assign write_count_next = write_count_is_15 ? 4'd0 : write_count_plus;

    always @(posedge clk) begin
        if (no_sweep) begin
            write_count <= 4'd0;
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

    assign sweep_ends = accepted && write_count_is_15;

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

    assign no_send = !sending;
    assign not_swept = !swept;
    assign going = sending && not_swept;
    assign ticks = going && room;
    assign send_count_plus = send_count + 4'd1;
    assign send_count_is_15_next = send_count == 4'd14;

    always @(posedge clk) begin
        if (no_send) begin
            send_count_is_15 <= 1'd0;
        end else if (ticks) begin
            send_count_is_15 <= send_count_is_15_next;
        end
    end

    assign send_count_next = send_count_is_15 ? 4'd0 : send_count_plus;

    always @(posedge clk) begin
        if (no_send) begin
            send_count <= 4'd0;
        end else if (ticks) begin
            send_count <= send_count_next;
        end
    end

    assign send_ends = ticks && send_count_is_15;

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
            all_sent <= 1'd0;
        end else begin
            all_sent <= ended_d3;
        end
    end

    assign line_count_plus = line_count + 2'd1;
    assign line_count_is_3_next = line_count == 2'd2;

    always @(posedge clk) begin
        if (no_pass) begin
            line_count_is_3 <= 1'd0;
        end else begin
            line_count_is_3 <= line_count_is_3_next;
        end
    end

    assign line_count_next = line_count_is_3 ? 2'd0 : line_count_plus;

    always @(posedge clk) begin
        if (no_pass) begin
            line_count <= 2'd0;
        end else begin
            line_count <= line_count_next;
        end
    end

    assign new_line = no_pass || line_count_is_3;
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
            read_column <= 2'd0;
        end else begin
            read_column <= read_column_next;
        end
    end

    assign row_start_plus = row_start + 4'd4;
    assign row_start_is_12_next = row_start == 4'd8;

    always @(posedge clk) begin
        if (no_pass) begin
            row_start_is_12 <= 1'd0;
        end else if (line_count_is_3) begin
            row_start_is_12 <= row_start_is_12_next;
        end
    end

    assign row_start_next = row_start_is_12 ? 4'd0 : row_start_plus;

    always @(posedge clk) begin
        if (no_pass) begin
            row_start <= 4'd0;
        end else if (line_count_is_3) begin
            row_start <= row_start_next;
        end
    end

    assign pass_count = {2'd0, read_column} + row_start;
    assign to_read = running ? pass_count : send_count;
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
        arrived <= ((arrived || wait_count_is_10) && (!no_pass));
        full <= ((full || sweep_ends) && (!no_sweep));
        write_at <= write_count;
        swept <= ((swept || send_ends) && (!no_send));
        read_count <= to_read;
        read_at <= read_count;
        was_no_pass <= no_pass;
    end

    // Bits that cannot affect the outputs. Lint tools know this name.
    wire unused = &counted;

endmodule

`default_nettype wire
