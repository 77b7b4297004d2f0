"""The Verilog that clocks a video design and works its buses, so that no Python runs for a beat.

What goes in is played from files, and what comes out is written to files. The bench acts only at
falling edges, where nothing else moves. It sleeps until `news` changes, which is at the first of
those after a queue has run dry or the wanted lines have come out, and at every tick.
"""

from dataclasses import dataclass
from importlib.resources import files

from cnn_hdl.emit.text import instance
from cnn_hdl.interface.manifest import VideoManifest
from cnn_hdl.logic.module import Port

CLOCK_NS = 10
TICK_CLOCKS = 64
COUNT_BITS = 32
LINES_FILE, WORDS_FILE = "lines_out.txt", "words_read.txt"
_WIDEST_ARGUMENT = 8192  # bits that Verilator will print

_CLOCK = """
initial {{clk, news}} = 0;
reg tick = 0;
always begin
    repeat ({ticks}) begin
        #{half} clk = 1;
        #{half} clk = 0;
    end
    tick = !tick;
end
always @({events}, tick) @(negedge clk) news <= !news;
"""
# A line of video is a line of text. Each beat is its tuser and its tdata in binary, with any X.
_VIDEO = """
assign s_axis_tvalid = s_axis_toffers && !drop;
assign s_axis_tdata = s_axis_trecord[{top}:0];
assign {{s_axis_tuser, s_axis_tlast}} = s_axis_trecord[{flags} +: 2];

integer lines_file;
initial lines_file = $fopen("{file}", "w");
initial lines_out = 0;
wire has_the_lines = lines_out >= lines_wanted;
always @(posedge clk)
    if (m_axis_tmoves) begin
        $fwriteb(lines_file, m_axis_tuser, {pieces});
        if (m_axis_tlast) begin
            $fwrite(lines_file, "\\n");
            $fflush(lines_file);
            lines_out <= lines_out + 1;
        end
    end else if (rst) begin
        $fflush(lines_file);
        lines_out <= 0;
    end
"""
_REGISTERS = """
assign {{s_axil_awvalid, s_axil_wvalid, s_axil_bready}} =
    {{s_axil_awoffers, s_axil_woffers, s_axil_boffers}};
assign {{s_axil_arvalid, s_axil_rready}} = {{s_axil_aroffers, s_axil_roffers}};
assign s_axil_awaddr = s_axil_awrecord[71:40];
assign {{s_axil_wstrb, s_axil_wdata}} = s_axil_wrecord[35:0];
assign s_axil_araddr = s_axil_arrecord[31:0];

integer words_file;
initial words_file = $fopen("{file}", "w");
always @(posedge clk)
    if (s_axil_rmoves) begin
        $fdisplayh(words_file, s_axil_rdata);
        $fflush(words_file);
    end
"""


@dataclass(frozen=True)
class Queue:
    """A file of records, which each channel plays at its own pace. The last one ends a transfer.

    A record has a byte of delay for each channel, and then its payload, high byte first. The ports
    `NAME_queued` and `NAME_played` count records.
    """

    name: str
    channels: tuple[str, ...]
    payload_bytes: int

    @property
    def file(self) -> str:
        return f"{self.name}.bin"

    @property
    def record_bytes(self) -> int:
        return len(self.channels) + self.payload_bytes


WRITES = Queue("writes", ("s_axil_aw", "s_axil_w", "s_axil_b"), 9)  # address, strobes and data
READS = Queue("reads", ("s_axil_ar", "s_axil_r"), 4)  # address


def beats_of(manifest: VideoManifest) -> Queue:
    """The payload is a byte with tuser and tlast, and then tdata."""
    return Queue("beats", ("s_axis_t",), 1 + -(-_port(manifest, "s_axis_tdata").width // 8))


class Traffic:
    """It needs the monitor's nets."""

    registers = frozenset({"clk", "news", "lines_out"})

    def __init__(self, manifest: VideoManifest) -> None:
        self._manifest = manifest
        self._queues = [beats_of(manifest), *([WRITES, READS] if manifest.registers else [])]

    @property
    def modules(self) -> str:
        """Its time scale comes first, since the design's files may have set another."""
        texts = ((files(__package__) / name).read_text() for name in ("player.v", "sink.v"))
        return "\n".join(["`timescale 1ns / 1ps", *texts])

    @property
    def ports(self) -> list[Port]:
        given = ["stalls_from", "slow_from", "slow_clocks", "lines_wanted"]
        given += [f"{queue.name}_queued" for queue in self._queues]
        shown = ["beats_out", "lines_out", *(f"{queue.name}_played" for queue in self._queues)]
        return [
            *(Port(name, "input", 1) for name in ("drop", "stalls")),
            *(Port(name, "input", COUNT_BITS) for name in given),
            *(Port(name, "output", COUNT_BITS) for name in shown),
            Port("news", "output", 1),
        ]

    @property
    def body(self) -> str:
        lines = [self._player(queue, each) for queue in self._queues for each in queue.channels]
        lines += [self._sink(), self._video()]
        if self._manifest.registers:
            lines.append(_REGISTERS.format(file=WORDS_FILE))
        ends = ["has_the_lines", *(f"{queue.channels[-1]}idle" for queue in self._queues)]
        events = ", ".join(f"posedge {net}" for net in ends)
        lines.append(_CLOCK.format(ticks=TICK_CLOCKS, half=CLOCK_NS // 2, events=events))
        return "\n".join(lines)

    def _player(self, queue: Queue, channel: str) -> str:
        responds = _port(self._manifest, f"{channel}valid").direction == "output"
        parameters = (
            f'.FILE("{queue.file}"), .BYTES({queue.record_bytes}), '
            f".DELAY_BYTE({queue.channels.index(channel)}), .RESPONDS({responds:d})"
        )
        pins = {
            "clk": "clk",
            "drop": "drop",
            "queued": f"{queue.name}_queued",
            "played": f"{queue.name}_played" if channel == queue.channels[-1] else "",
            **{pin: channel + pin for pin in ("idle", "record", "offers")},
            "taken": channel + ("valid" if responds else "ready"),
        }
        return (
            f"wire {channel}idle, {channel}offers;\n"
            f"wire [{8 * queue.record_bytes - 1}:0] {channel}record;\n"
            + instance(f"dtcnn_harness_player #({parameters})", f"{channel}player", pins)
        )

    def _sink(self) -> str:
        pins = {
            name: name
            for name in ("clk", "rst", "stalls", "stalls_from", "slow_from", "slow_clocks")
        }
        pins |= {"valid": "m_axis_tvalid", "ready": "m_axis_tready", "beats": "beats_out"}
        return instance("dtcnn_harness_sink", "sink", pins)

    def _video(self) -> str:
        bits_in, bits_out = (_port(self._manifest, f"{end}_axis_tdata").width for end in "sm")
        pieces = [
            f"m_axis_tdata[{top - 1}:{max(top - _WIDEST_ARGUMENT, 0)}]"
            for top in range(bits_out, 0, -_WIDEST_ARGUMENT)
        ]
        flags = 8 * (beats_of(self._manifest).payload_bytes - 1)
        return _VIDEO.format(
            top=bits_in - 1, flags=flags, file=LINES_FILE, pieces=", ".join(pieces)
        )


def _port(manifest: VideoManifest, name: str) -> Port:
    return next(port for port in manifest.ports if port.name == name)
