"""The protocol monitor: Verilog between a bench and the AXI ports of a design.

It watches every clock at the ports alone, and costs the bench's Python nothing. To the bench, it
shows the plain ports whatever the design's style.
"""

from dataclasses import dataclass

from cnn_hdl.emit.text import instance
from cnn_hdl.interface.manifest import VideoManifest
from cnn_hdl.logic.module import Port

# What follows `PREFIXvalid` and `PREFIXready` on each channel.
_CHANNELS = {
    "s_axis_t": ("data", "user", "last"),
    "m_axis_t": ("data", "user", "last"),
    "s_axil_aw": ("addr",),
    "s_axil_w": ("data", "strb"),
    "s_axil_b": ("resp",),
    "s_axil_ar": ("addr",),
    "s_axil_r": ("data", "resp"),
}
VALID_OF = {prefix + part: f"{prefix}valid" for prefix in _CHANNELS for part in _CHANNELS[prefix]}
_ANSWERS = {"s_axil_b": ("s_axil_aw", "s_axil_w"), "s_axil_r": ("s_axil_ar",)}
_COUNT_BITS = 32

# cocotbext-axi stops at an X, so each is hidden and reported. A pixel's goes in tid.
_PIXELS = """
genvar lane;
generate for (lane = 0; lane < {lanes}; lane = lane + 1) begin : lanes
    wire [{bits}-1:0] pixel = dut_m_axis_tdata[lane * {bits} +: {bits}];
    assign m_axis_tid[lane] = ^pixel !== 1'b0 && ^pixel !== 1'b1;
    assign m_axis_tdata[lane * {bits} +: {bits}] = m_axis_tid[lane] ? 0 : pixel;
end endgenerate
"""
_HISTORY = """
reg was_rst = 0;
reg [31:0] noise = 0;
always @(posedge clk) begin
    was_rst <= rst;
    noise <= $random;
end
"""


@dataclass(frozen=True)
class Rule:
    fault: str
    broken_when: str  # a Verilog condition, at a rising edge


class Monitor:
    """Bit n of the port `broken` stays high once `rules[n]` has been broken.

    `beats_out` counts the beats on m_axis since the last reset, and `refusals` the clocks in which
    s_axis offered a beat in vain.
    """

    def __init__(self, manifest: VideoManifest) -> None:
        self._manifest = manifest
        self._ports = {port.name: port for port in manifest.port_style.plain_ports(manifest.ports)}
        self._outputs = [name for name, port in self._ports.items() if port.direction == "output"]
        self._channels = [prefix for prefix in _CHANNELS if f"{prefix}valid" in self._ports]
        self._driven = [prefix for prefix in self._channels if f"{prefix}valid" in self._outputs]
        self.rules = [*self._known_values(), *self._holding(), *self._responses()]
        if manifest.port_revision >= 2:
            self.rules += self._quiet_in_reset()

    @property
    def ports(self) -> list[Port]:
        return [
            *self._ports.values(),
            Port("m_axis_tid", "output", self._manifest.port_lanes, is_vector=True),
            Port("broken", "output", len(self.rules), is_vector=True),
            Port("beats_out", "output", _COUNT_BITS),
            Port("refusals", "output", _COUNT_BITS),
        ]

    @property
    def body(self) -> str:
        pixels = _PIXELS.format(lanes=self._manifest.port_lanes, bits=self._manifest.pixels.bits)
        lines = [_HISTORY, *self._design(), pixels]
        for prefix in self._channels:
            lines.append(_counter(f"{prefix}count", f"{prefix}valid && {prefix}ready"))
        lines.append(_counter("refused", "s_axis_tvalid && !s_axis_tready"))
        lines += map(self._last_offer, self._driven)
        conditions = ",\n".join(f"    ({rule.broken_when}) === 1'b1" for rule in self.rules[::-1])
        lines += [
            f"reg [{len(self.rules) - 1}:0] ever_broken = 0;",
            "reg started = 0;  // outputs mean nothing before the first reset",
            "always @(posedge clk) if (rst) started <= 1;",
            f"wire [{len(self.rules) - 1}:0] broken_now = {{\n{conditions}\n}};",
            "always @(posedge clk) if (started) ever_broken <= ever_broken | broken_now;",
            "assign {broken, beats_out, refusals} = {ever_broken, m_axis_tcount, refused};",
        ]
        return "\n".join(lines)

    def _design(self) -> list[str]:
        """The design gets noise on a channel that is not valid, and the bench never gets an X."""
        lines, manifest = [], self._manifest
        pins = manifest.port_style.pins(manifest.ports, protection="noise[2:0]")
        for name, port in self._ports.items():
            declared = f"wire [{port.width - 1}:0] dut_{name}"
            if name in self._outputs:
                lines.append(f"{declared};")
                if name != "m_axis_tdata":
                    known = f"^dut_{name} === 1'b0 || ^dut_{name} === 1'b1"
                    lines.append(f"assign {name} = {known} ? dut_{name} : 0;")
            elif name in VALID_OF:
                noise = f"{{{port.width // 32 + 2}{{noise}}}} >> {len(lines)}"
                lines.append(f"{declared} = {VALID_OF[name]} ? {name} : {noise};")
            else:
                continue
            pins[name] = f"dut_{name}"
        return [*lines, instance(manifest.top, "dut", pins)]

    def _last_offer(self, prefix: str) -> str:
        names = [prefix + part for part in ("valid", *_CHANNELS[prefix])]
        top = sum(self._ports[name].width for name in names) - 1
        return (
            f"wire [{top}:0] {prefix}offer = {{{', '.join(f'dut_{name}' for name in names)}}};\n"
            f"reg [{top}:0] {prefix}last_offer;\n"
            f"reg {prefix}stalled = 0;\n"
            "always @(posedge clk) begin\n"
            f"    {prefix}last_offer <= {prefix}offer;\n"
            f"    {prefix}stalled <= !rst && {prefix}valid && !{prefix}ready;\n"
            "end"
        )

    def _known_values(self) -> list[Rule]:
        return [
            Rule(f"{name} was X or Z", f"!rst && {VALID_OF.get(name, 1)} && {name} !== dut_{name}")
            for name in self._outputs
            if name != "m_axis_tdata"
        ]

    def _holding(self) -> list[Rule]:
        return [
            Rule(
                f"{prefix}valid fell, or its data changed, while it was stalled",
                f"!rst && {prefix}stalled && {prefix}offer !== {prefix}last_offer",
            )
            for prefix in self._driven
        ]

    def _responses(self) -> list[Rule]:
        rules = []
        for prefix in (prefix for prefix in _ANSWERS if prefix in self._channels):
            offered = f"!rst && {prefix}valid"
            rules.append(Rule(f"{prefix}resp was not OKAY", f"{offered} && {prefix}resp != 0"))
            rules += [
                Rule(
                    f"{prefix}valid was high before {request}valid had its handshake",
                    f"{offered} && {prefix}count == {request}count",
                )
                for request in _ANSWERS[prefix]
            ]
        return rules

    def _quiet_in_reset(self) -> list[Rule]:
        """From a reset's second clock on, since a wrapper may have registers at its ports."""
        return [
            Rule(f"{name} was high during a reset", f"rst && was_rst && {name}")
            for name in self._outputs
            if name.endswith(("valid", "ready"))
        ]


def _counter(name: str, event: str) -> str:
    return (
        f"reg [{_COUNT_BITS - 1}:0] {name} = 0;\n"
        f"always @(posedge clk) if (rst) {name} <= 0; else if ({event}) {name} <= {name} + 1;"
    )
