// holes_sweeps: the addresses of a load, a pass and a send.

// Any timescale suits this file, and so does none.
// verilator lint_off TIMESCALEMOD
`default_nettype none

module holes_sweeps (
    input  wire       clk,
    input  wire       rst,            // synchronous reset, active high
    input  wire       loading,
    input  wire       running,
    input  wire       sending,
    input  wire       load_valid,
    input  wire       room,
    input  wire [1:0] instruction,
    output reg        write_valid,    // a word is being written
    output reg        write_last,     // it is the picture's last
    output reg        write_row_ends, // it is the last of its row
    output reg        read_restart,
    output reg        sent_valid,
    output reg        all_sent,
    output wire [5:0] word_to_write,
    output wire [5:0] word_to_read,
    output reg        read_moves,
    output reg        written
);

    wire not_running;

    assign not_running = !running;

    // A pass's results come back after the stages' delay, with a torus's halo.
    reg [4:0] wait_count;
    reg       wait_count_is_last;
    reg       results_came;
    reg [2:0] wait_count_2;
    reg       wait_count_is_last_2;
    reg       results_came_2;

    always @(posedge clk) begin
        if (not_running) begin
            wait_count <= 5'd0;
            wait_count_is_last <= 1'b0;
        end else begin
            wait_count_is_last <= wait_count == 5'd15;
            if (wait_count_is_last) begin
                wait_count <= 0;
            end else begin
                wait_count <= wait_count + 5'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (not_running) begin
            results_came <= 1'b0;
        end else if (wait_count_is_last) begin
            results_came <= 1'b1;
        end
    end

    always @(posedge clk) begin
        if (not_running) begin
            wait_count_2 <= 3'd0;
            wait_count_is_last_2 <= 1'b0;
        end else begin
            wait_count_is_last_2 <= wait_count_2 == 3'd5;
            if (wait_count_is_last_2) begin
                wait_count_2 <= 0;
            end else begin
                wait_count_2 <= wait_count_2 + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (not_running) begin
            results_came_2 <= 1'b0;
        end else if (wait_count_is_last_2) begin
            results_came_2 <= 1'b1;
        end
    end

    // A pass reads from the halo's top left on, and goes round until it is over.
    reg  [2:0] line_beat;
    reg        line_beat_is_last;
    wire       new_line;
    reg  [2:0] read_column;
    reg        read_column_is_last;
    reg  [5:0] row_start;
    reg        row_start_is_last;
    wire [5:0] pass_word;

    assign new_line = not_running || line_beat_is_last;
    assign pass_word = {3'd0, read_column} + row_start;

    always @(posedge clk) begin
        if (not_running) begin
            line_beat <= 3'd0;
            line_beat_is_last <= 1'b0;
        end else begin
            line_beat_is_last <= line_beat == 3'd6;
            if (line_beat_is_last) begin
                line_beat <= 0;
            end else begin
                line_beat <= line_beat + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (new_line) begin
            read_column <= 3'd0;
            read_column_is_last <= 1'b0;
        end else begin
            read_column_is_last <= read_column == 3'd6;
            if (read_column_is_last) begin
                read_column <= 0;
            end else begin
                read_column <= read_column + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (not_running) begin
            row_start <= 6'd0;
            row_start_is_last <= 1'b0;
        end else if (line_beat_is_last) begin
            row_start_is_last <= row_start == 6'd32;
            if (row_start_is_last) begin
                row_start <= 0;
            end else begin
                row_start <= row_start + 6'd8;
            end
        end
    end

    // Each pass follows the order and the timing of its unit.
    reg  results_due_select_next;
    reg  results_due_select;
    wire results_due;

    always @* begin
        casez (instruction)
            2'b10: results_due_select_next = 1;
            default: results_due_select_next = 0;
        endcase
    end

    assign results_due = results_due_select ? results_came_2 : results_came;

    always @(posedge clk) begin
        results_due_select <= results_due_select_next;
    end

    // A load or a pass writes every word once, in order.
    wire       not_writing;
    wire       result_valid;
    wire       word_ready;
    reg        all_written;
    reg  [5:0] write_word;
    reg        write_word_is_last;
    reg  [2:0] write_column;
    reg        write_column_is_last;

    assign not_writing = !loading && !running;
    assign result_valid = running && results_due;
    assign word_ready = (load_valid || result_valid) && !all_written;

    always @(posedge clk) begin
        if (not_writing) begin
            write_word <= 6'd0;
            write_word_is_last <= 1'b0;
        end else if (word_ready) begin
            write_word_is_last <= write_word == 6'd46;
            if (write_word_is_last) begin
                write_word <= 0;
            end else begin
                write_word <= write_word + 6'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (not_writing) begin
            write_column <= 3'd0;
            write_column_is_last <= 1'b0;
        end else if (word_ready) begin
            write_column_is_last <= write_column == 3'd6;
            if (write_column_is_last) begin
                write_column <= 0;
            end else begin
                write_column <= write_column + 3'd1;
            end
        end
    end

    always @(posedge clk) begin
        write_valid <= word_ready && !rst;
        write_last <= word_ready && write_word_is_last && !rst;
        write_row_ends <= write_column_is_last;
        if (not_writing) begin
            all_written <= 0;
        end else if (word_ready && write_word_is_last) begin
            all_written <= 1;
        end
    end

    // A send reads each word once, and passes it on a part at a time.
    wire       not_sending;
    wire       part_due;
    wire       word_sent;
    wire       pixels_due;        // the part holds pixels, and is not past its line's end
    reg        all_read;
    reg  [5:0] send_word;
    reg        send_word_is_last;
    wire       send_ends;

    assign not_sending = !sending;
    assign part_due = sending && room && !all_read;
    assign word_sent = part_due;
    assign pixels_due = part_due;

    assign send_ends = word_sent && send_word_is_last;

    always @(posedge clk) begin
        if (not_sending) begin
            send_word <= 6'd0;
            send_word_is_last <= 1'b0;
        end else if (word_sent) begin
            send_word_is_last <= send_word == 6'd46;
            if (send_word_is_last) begin
                send_word <= 0;
            end else begin
                send_word <= send_word + 6'd1;
            end
        end
    end

    always @(posedge clk) begin
        if (not_sending) begin
            all_read <= 0;
        end else if (word_sent && send_word_is_last) begin
            all_read <= 1;
        end
    end

    // The controls follow each address through the RAM.
    wire       reads;
    reg        read_moves_d1;
    reg        read_moves_d2;
    reg        was_idle;
    wire       pass_starts;
    reg        restarts_d1;
    reg        restarts_d2;
    reg        sent_d1;
    reg        sent_d2;
    reg        sent_d3;
    reg        ended_d1;
    reg        ended_d2;
    reg        ended_d3;
    reg        ended_d4;
    wire [5:0] to_read;
    reg  [5:0] read_word;
    reg        ended_writing_d1;

    assign reads = part_due || running;
    assign pass_starts = running && was_idle;
    assign to_read = running ? pass_word : send_word;
    assign word_to_write = write_word;
    assign word_to_read = read_word;

    always @(posedge clk) begin
        if (rst) begin
            read_moves_d1 <= 1'b0;
            read_moves_d2 <= 1'b0;
            read_moves <= 1'b0;
            restarts_d1 <= 1'b0;
            restarts_d2 <= 1'b0;
            read_restart <= 1'b0;
            sent_d1 <= 1'b0;
            sent_d2 <= 1'b0;
            sent_d3 <= 1'b0;
            sent_valid <= 1'b0;
            ended_d1 <= 1'b0;
            ended_d2 <= 1'b0;
            ended_d3 <= 1'b0;
            ended_d4 <= 1'b0;
            all_sent <= 1'b0;
            ended_writing_d1 <= 1'b0;
            written <= 1'b0;
        end else begin
            read_moves_d1 <= reads;
            read_moves_d2 <= read_moves_d1;
            read_moves <= read_moves_d2;
            restarts_d1 <= pass_starts;
            restarts_d2 <= restarts_d1;
            read_restart <= restarts_d2;
            sent_d1 <= pixels_due;
            sent_d2 <= sent_d1;
            sent_d3 <= sent_d2;
            sent_valid <= sent_d3;
            ended_d1 <= send_ends;
            ended_d2 <= ended_d1;
            ended_d3 <= ended_d2;
            ended_d4 <= ended_d3;
            all_sent <= ended_d4;
            ended_writing_d1 <= write_last;
            written <= ended_writing_d1;
        end
    end

    always @(posedge clk) begin
        was_idle <= not_running;
        read_word <= to_read;
    end

endmodule

`default_nettype wire
