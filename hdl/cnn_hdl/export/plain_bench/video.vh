localparam LINE_BEATS = (WIDTH + LANES - 1) / LANES;
localparam BEATS = HEIGHT * LINE_BEATS;
localparam BEATS_IN = STACKED * BEATS;  // of all the pictures, one below another
localparam QUIET = 32;  // clocks in which a stray beat or response would show

reg [LANES*IN_BITS-1:0] s_axis_tdata = 0;
reg s_axis_tvalid = 0, s_axis_tuser = 0, s_axis_tlast = 0, m_axis_tready = 0;
wire [LANES*OUT_BITS-1:0] m_axis_tdata;
wire m_axis_tvalid, m_axis_tuser, m_axis_tlast, s_axis_tready;

// The tests give the source and the sink their orders here, and then let clocks pass.
integer to_send = 0, to_receive = 0;  // beats
reg steady = 0;                       // no gaps and no stalls, and the source cannot wait
reg blocked = 0;                      // the sink takes nothing
reg wrong_tlast = 0;
reg [63:0] patience = PATIENCE;       // clocks without progress that count as a hang

integer seed = 1;
integer in_beat = 0, out_beat = 0;    // places in the frame
integer stalled_for = 0;              // clocks that the beat on m_axis has waited
integer population = 0;               // of the last frame to come out
reg [63:0] waited = 0;
reg taken = 0;
reg [LANES*OUT_BITS+2:0] last_offer;
wire [LANES*OUT_BITS+2:0] offer = {m_axis_tvalid, m_axis_tuser, m_axis_tlast, m_axis_tdata};

// Each clock drives the inputs, lets the outputs follow, and checks those before the edge.
event clock_begins;
always @(clock_begins) begin
    drive_source;
    drive_sink;
    #2 watch_video;
end

task cycle;
    begin
        #1 -> clock_begins;
        #4 tick;
        waited = waited + 1;
        if (waited > patience) fail("the design hangs");
    end
endtask

task drive_source;
    integer line, lane, col;
    reg [LANES*IN_BITS-1:0] pixels;
    begin
        if (taken || to_send == 0) s_axis_tvalid = 0;
        if (!s_axis_tvalid && to_send > 0 && (steady || rst || $random(seed) % 8 != 0)) begin
            line = in_beat / LINE_BEATS;
            for (lane = 0; lane < LANES; lane = lane + 1) begin
                col = in_beat % LINE_BEATS * LANES + lane;
                pixels[lane * IN_BITS +: IN_BITS] = col >= WIDTH ? 1
                    : stimulus[place(line % HEIGHT, col)] >> line / HEIGHT * IN_BITS;
            end
            s_axis_tdata = pixels;
            s_axis_tuser = in_beat == 0;
            s_axis_tlast = (in_beat % LINE_BEATS == LINE_BEATS - 1) ^ wrong_tlast;
            s_axis_tvalid = 1;
        end
    end
endtask

// A frame's first beat waits until the FIFO is full, and its last until all else is done.
task drive_sink;
    if (blocked) m_axis_tready = 0;
    else if (steady) m_axis_tready = 1;
    else if (out_beat == 0 || out_beat == BEATS - 1) m_axis_tready = stalled_for >= LONG_STALL;
    else m_axis_tready = $random(seed) % 8 != 0;
endtask

task watch_video;
    begin
        if (is_unknown({s_axis_tready, m_axis_tvalid})) fail("a handshake is X or Z");
        if (rst && (s_axis_tready || m_axis_tvalid)) fail("tready or tvalid is high in a reset");
        if (!rst && stalled_for > 0 && offer !== last_offer) fail("m_axis changed while stalled");
        if (m_axis_tvalid && to_receive == 0) fail("a pixel came out when none was due");
        if (steady && s_axis_tvalid && !s_axis_tready)
            fail("a source that cannot wait lost a beat");
        last_offer = offer;
        stalled_for = m_axis_tvalid && !m_axis_tready ? stalled_for + 1 : 0;
        taken = s_axis_tvalid && s_axis_tready;
        if (taken) begin
            in_beat = (in_beat + 1) % BEATS_IN;
            to_send = to_send - 1;
            waited = 0;
        end
        if (m_axis_tvalid && m_axis_tready) begin
            check_beat(out_beat / LINE_BEATS, out_beat % LINE_BEATS);
            out_beat = (out_beat + 1) % BEATS;
            to_receive = to_receive - 1;
            waited = 0;
        end
    end
endtask

task check_beat(input integer row, input integer beat);
    integer lane, col, got;
    begin
        if ({m_axis_tuser, m_axis_tlast} !== {out_beat == 0, beat == LINE_BEATS - 1}) begin
            $display("FAIL at step %0d, row %0d, column %0d: tuser or tlast is wrong",
                at_step, row, beat * LANES);
            give_up;
        end
        if (out_beat == 0) population = 0;
        for (lane = 0; lane < LANES; lane = lane + 1) begin
            col = beat * LANES + lane;
            got = value_of(m_axis_tdata[lane * OUT_BITS +: OUT_BITS]);
            compare(row, col, col < WIDTH ? value_of(expected_at(row, col)) : 0, got);
            if (col < WIDTH && (BLACK_IS_LOW ? got < 128 : got > 0)) population = population + 1;
        end
    end
endtask

function integer value_of(input [OUT_BITS-1:0] pixel);
    value_of = SIGNED_PIXELS && pixel[OUT_BITS-1] ? pixel - (1 << OUT_BITS) : pixel;
endfunction

// A beat is on offer throughout, and whatever was under way must be forgotten.
task reset(input integer clocks);
    begin
        {rst, wrong_tlast, blocked} = 3'b100;
        in_beat = 0;
        to_send = 1;
        repeat (clocks) cycle;
        {rst, s_axis_tvalid} = 0;
        out_beat = 0;
        to_send = 0;
        to_receive = 0;
    end
endtask

task send(input integer beats);
    begin
        to_send = beats;
        while (to_send > 0) cycle;
    end
endtask

task drain;
    begin
        while (to_receive > 0) cycle;
        repeat (QUIET) cycle;
    end
endtask
