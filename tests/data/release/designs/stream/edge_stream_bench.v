// edge_stream_bench: checks edge_stream at its ports, and prints one line of verdict.
// Run it in the folder that holds its data, which has one cell a line, row by row:
//   edge_stream_stimulus.hex  the pixel on s_axis
//   edge_stream_expected.hex  the pixel on m_axis, for each check in turn
// Its arithmetic is on integers, and mixes widths on purpose:
// verilator lint_off WIDTH

module edge_stream_bench;

    localparam STIMULUS = "edge_stream_stimulus.hex";
    localparam EXPECTED = "edge_stream_expected.hex";
    localparam WIDTH = 6;
    localparam HEIGHT = 4;
    localparam STORED_WIDTH = 6;
    localparam STORED_HEIGHT = 4;
    localparam MARGIN = 0;
    localparam PERIOD = 17;
    localparam CHECKS = 1;
    localparam STEPS_AT_A_TIME = 1;
    localparam LANES = 1;
    localparam IN_BITS = 8;
    localparam OUT_BITS = 8;
    localparam SIGNED_PIXELS = 0;
    localparam PATIENCE = 872;

    localparam STORED = STORED_WIDTH * STORED_HEIGHT;

    // Bit 32 stays set wherever a file gave no value, which shows also in a simulator without X.
    reg [32:0] stimulus [0:STORED-1];
    reg [32:0] expected [0:CHECKS*STORED-1];

    reg clk = 0, rst = 0;
    integer at_step = 0, checks_done = 0;

    // One process does everything, and changes inputs only while clk is low, so nothing can race.
    task tick;
        begin
            #1 clk = 1;
            #5 clk = 0;
        end
    endtask

    // Verilog-2005 has no exit code, so each simulator needs its own way to set one.
    task give_up;
        begin
    `ifdef __ICARUS__
            $finish_and_return(1);
    `elsif VERILATOR
            $stop;
    `elsif HAS_FATAL
            $fatal(1);
    `else
            $finish;
    `endif
            forever #1000;
        end
    endtask

    task fail(input [8*64-1:0] why);
        begin
            $display("FAIL at step %0d: %0s", at_step, why);
            give_up;
        end
    endtask

    task pass;
        begin
            $display("PASS: %0d picture(s) of %0dx%0d match the model, up to step %0d",
                checks_done, WIDTH, HEIGHT, at_step);
            $finish;
        end
    endtask

    function is_missing(input [32:0] value);
        is_missing = value[32] !== 1'b0 || (value ^ value) !== 33'd0;
    endfunction

    task read_files;
        integer n;
        begin
            for (n = 0; n < STORED; n = n + 1) stimulus[n] = 33'h1_0000_0000;
            for (n = 0; n < CHECKS * STORED; n = n + 1) expected[n] = 33'h1_0000_0000;
            $readmemh(STIMULUS, stimulus);
            $readmemh(EXPECTED, expected);
            for (n = 0; n < STORED; n = n + 1)
                if (is_missing(stimulus[n])) begin
                    $display("FAIL: %0s has no value on line %0d", STIMULUS, n + 1);
                    give_up;
                end
            for (n = 0; n < CHECKS * STORED; n = n + 1)
                if (is_missing(expected[n])) begin
                    $display("FAIL: %0s has no value on line %0d", EXPECTED, n + 1);
                    give_up;
                end
        end
    endtask

    // Stored pictures that are smaller than the design have its margins, and a middle that repeats.
    function integer fold(input integer at, input integer size, input integer stored);
        if (size == stored || at < MARGIN) fold = at;
        else if (at >= size - MARGIN) fold = at - (size - stored);
        else fold = MARGIN + (at - MARGIN) % PERIOD;
    endfunction

    function integer place(input integer row, input integer col);
        place = fold(row, HEIGHT, STORED_HEIGHT) * STORED_WIDTH + fold(col, WIDTH, STORED_WIDTH);
    endfunction

    function [32:0] expected_at(input integer row, input integer col);
        expected_at = expected[checks_done * STORED + place(row, col)];
    endfunction

    task compare(input integer row, input integer col, input integer wanted, input integer got);
        if (got !== wanted) begin
            $display("FAIL at step %0d, row %0d, column %0d: expected %0d, got %0d",
                at_step, row, col, wanted, got);
            give_up;
        end
    endtask

    localparam LINE_BEATS = (WIDTH + LANES - 1) / LANES;
    localparam BEATS = HEIGHT * LINE_BEATS;

    reg [LANES*IN_BITS-1:0] s_axis_tdata = 0;
    reg s_axis_tvalid = 0, s_axis_tuser = 0, s_axis_tlast = 0, m_axis_tready = 0;
    wire [LANES*OUT_BITS-1:0] m_axis_tdata;
    wire m_axis_tvalid, m_axis_tuser, m_axis_tlast, s_axis_tready;

    integer seed = 1;
    reg [63:0] waited = 0;  // clocks since the last beat

    task reset;
        begin
            rst = 1;
            tick;
            rst = 0;
        end
    endtask

    // Lets the outputs follow the inputs, so that they can be sampled before the next tick.
    task settle;
        begin
            #4 waited = waited + 1;
            if (waited > PATIENCE) fail("the design hangs");
            if (^{s_axis_tready, m_axis_tvalid} === 1'bx) fail("a handshake is X or Z");
        end
    endtask

    function integer value_of(input [OUT_BITS-1:0] pixel);
        value_of = SIGNED_PIXELS && pixel[OUT_BITS-1] ? pixel - (1 << OUT_BITS) : pixel;
    endfunction

    task offer(input integer row, input integer beat);
        integer lane, col;
        reg [LANES*IN_BITS-1:0] pixels;
        begin
            for (lane = 0; lane < LANES; lane = lane + 1) begin
                col = beat * LANES + lane;
                pixels[lane * IN_BITS +: IN_BITS] = col < WIDTH ? stimulus[place(row, col)] : 1;
            end
            s_axis_tdata = pixels;
            s_axis_tuser = row == 0 && beat == 0;
            s_axis_tlast = beat == LINE_BEATS - 1;
            s_axis_tvalid = 1;
        end
    endtask

    task check_beat(input integer row, input integer beat);
        integer lane, col;
        begin
            if (row == HEIGHT) fail("a pixel came out when none was due");
            if ({m_axis_tuser, m_axis_tlast} !== {row == 0 && beat == 0, beat == LINE_BEATS - 1}) begin
                $display("FAIL at step %0d, row %0d, column %0d: tuser or tlast is wrong",
                    at_step, row, beat * LANES);
                give_up;
            end
            for (lane = 0; lane < LANES; lane = lane + 1) begin
                col = beat * LANES + lane;
                compare(row, col, col < WIDTH ? value_of(expected_at(row, col)) : 0,
                    value_of(m_axis_tdata[lane * OUT_BITS +: OUT_BITS]));
            end
        end
    endtask

    // Sends the stimulus, checks a frame, or both, with gaps and stalls. Then nothing more may come.
    task exchange(input sending, input receiving);
        integer sent, received, quiet;
        reg taken;
        begin
            sent = sending ? 0 : BEATS;
            received = receiving ? 0 : BEATS;
            quiet = 0;
            while (quiet < 32) begin
                if (!s_axis_tvalid && sent < BEATS && $random(seed) % 8 != 0)
                    offer(sent / LINE_BEATS, sent % LINE_BEATS);
                m_axis_tready = $random(seed) % 8 != 0;
                settle;
                taken = s_axis_tvalid && s_axis_tready;
                if (m_axis_tvalid && m_axis_tready) begin
                    check_beat(received / LINE_BEATS, received % LINE_BEATS);
                    received = received + 1;
                    waited = 0;
                end
                tick;
                if (taken) begin
                    s_axis_tvalid = 0;
                    sent = sent + 1;
                    waited = 0;
                end
                if (sent == BEATS && received == BEATS) quiet = quiet + 1;
            end
            m_axis_tready = 0;
            checks_done = checks_done + receiving;
        end
    endtask

    wire error;

    task start;
        reset;
    endtask

    task check_at(input integer target);
        begin
            at_step = target;
            exchange(1, 1);
            if (error !== 1'b0) fail("error is not low after a good frame");
        end
    endtask

    edge_stream dut (
        .clk(clk),
        .rst(rst),
        .error(error),
        .s_axis_tdata(s_axis_tdata),
        .s_axis_tvalid(s_axis_tvalid),
        .s_axis_tready(s_axis_tready),
        .s_axis_tuser(s_axis_tuser),
        .s_axis_tlast(s_axis_tlast),
        .m_axis_tdata(m_axis_tdata),
        .m_axis_tvalid(m_axis_tvalid),
        .m_axis_tready(m_axis_tready),
        .m_axis_tuser(m_axis_tuser),
        .m_axis_tlast(m_axis_tlast)
    );

    initial begin
        read_files;
        start;
        check_at(1);
        pass;
    end

endmodule
