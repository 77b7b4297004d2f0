"""Verilog that watches a stream's output and its FIFO, with a wire for each claim."""

from cnn_hdl.interface.manifest import StreamManifest
from cnn_hdl.proof import fifo

# `monitor` leaves every input free, but for a reset in the first clock.
_MONITOR = """
module monitor(
    input clk, rst, s_axis_tvalid, s_axis_tuser, s_axis_tlast, m_axis_tready,
    input [{word_bits}-1:0] any_word,
    output s_axis_tready, hold, ring, overflow, exercised
);
    localparam DEPTH = {depth}, ADDRESS = {address_bits};
    localparam WORD = {word_bits}, DATA = {data_bits};

    reg started = 0;
    always @(posedge clk) started <= 1;
    wire reset = rst || !started;

    wire               m_axis_tvalid, m_axis_tuser, m_axis_tlast;
    wire [DATA-1:0]    m_axis_tdata;
    wire [WORD-1:0]    fifo_write, fifo_word;
    wire [ADDRESS-1:0] fifo_write_at, fifo_read_at;
    {hardware} under_proof(
        {controls},
        .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
        .s_axis_tuser(s_axis_tuser), .s_axis_tlast(s_axis_tlast),
        .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready), .m_axis_tdata(m_axis_tdata),
        .m_axis_tuser(m_axis_tuser), .m_axis_tlast(m_axis_tlast),
        .fifo_write(fifo_write), .fifo_write_at(fifo_write_at),
        .fifo_read_at(fifo_read_at), .fifo_word(fifo_word)
    );

    function [ADDRESS-1:0] after(input [ADDRESS-1:0] address);
        after = address == DEPTH - 1 ? 0 : address + 1;
    endfunction

    wire [DATA+1:0]    beat = {{m_axis_tuser, m_axis_tlast, m_axis_tdata}};
    wire               stall = !reset && m_axis_tvalid && !m_axis_tready;
    wire               write = !reset && |fifo_write;
    wire               collides = |fifo_write && fifo_write_at == fifo_read_at;
    reg                stalled = 0, was_reset = 0, collided = 0, written = 0;
    reg  [DATA+1:0]    last_beat = 0;
    reg  [WORD-1:0]    last_word = 0;
    reg  [ADDRESS-1:0] last_read_at = 0, next_write_at = 0;
    always @(posedge clk) begin
        stalled <= stall;
        written <= written || write;
        was_reset <= reset;
        collided <= collides;
        last_beat <= beat;
        last_word <= fifo_word;
        last_read_at <= fifo_read_at;
        if (reset) next_write_at <= 0;
        else if (write) next_write_at <= after(next_write_at);
    end

    // All that is known of the memory is that a word which is left alone reads the same again.
    wire stays = fifo_read_at == last_read_at;
    assign fifo_word = started && stays && !collides && !collided ? last_word : any_word;

    wire writes_in_turn = !write || fifo_write_at == next_write_at;
    wire moves_on = fifo_read_at == after(last_read_at);
    wire reads_in_turn = was_reset ? fifo_read_at == 0 : stays || moves_on;

    assign exercised = written && stall;
    assign hold = !reset && stalled && !(m_axis_tvalid && beat == last_beat);
    assign ring = !reset && !(writes_in_turn && reads_in_turn);
    assign overflow = write && after(fifo_write_at) == fifo_read_at;
endmodule
"""

# Beats first leave a large stream after thousands of clocks, which is too deep for a SAT solver
# to find. `traffic` steers a random simulation there: each run draws a kind of source and of sink.
_TRAFFIC = """
module traffic(
    input clk, coin, other_coin,
    input [2:0] noise,
    input [{word_bits}-1:0] any_word,
    output hold, ring, overflow, exercised
);
    localparam BEATS = {beats}, LINES = {lines};

    reg        started = 0, camera = 0, blocked = 0;
    reg [31:0] beat = 0, line = 0;
    wire       ready;
    wire       line_ends = beat == BEATS - 1;
    always @(posedge clk) begin
        started <= 1;
        if (!started) begin
            camera <= coin;
            blocked <= other_coin;
        end else if (ready) begin
            beat <= line_ends ? 0 : beat + 1;
            if (line_ends) line <= line == LINES - 1 ? 0 : line + 1;
        end
    end

    wire [2:0] video = {{1'b1, beat == 0 && line == 0, line_ends}};
    wire [2:0] source = camera ? video : noise;
    monitor watching(
        .clk(clk), .rst(1'b0), .any_word(any_word),
        .s_axis_tready(ready), .m_axis_tready(coin && !blocked),
        .s_axis_tvalid(source[2]), .s_axis_tuser(source[1]), .s_axis_tlast(source[0]),
        .hold(hold), .ring(ring), .overflow(overflow), .exercised(exercised)
    );
endmodule
"""


def monitor_modules(opened: fifo.Opened, manifest: StreamManifest) -> str:
    """`hold`, `ring` and `overflow` rise when that claim is broken.

    `exercised` rises once there is something for the claims to be about.
    """
    controls = manifest.port_style.control_pins("reset")
    monitor = _MONITOR.format(
        controls=", ".join(f".{port}({net})" for port, net in controls.items()),
        hardware=fifo.MODULE,
        depth=opened.depth,
        word_bits=opened.word_bits,
        address_bits=opened.address_bits,
        data_bits=opened.data_bits,
    )
    return monitor + _TRAFFIC.format(
        word_bits=opened.word_bits, beats=manifest.line_beats, lines=manifest.height
    )
