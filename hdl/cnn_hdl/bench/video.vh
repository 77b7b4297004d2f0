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
