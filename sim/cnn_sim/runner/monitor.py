"""The protocol monitor: Verilog between a bench and the AXI ports of a design.

It watches every clock at the ports alone, and shows the plain ports whatever the design's style.
Icarus pays for a net when it changes, but for a process at every clock. So conditions are nets that
seldom change, and what changes with each beat is looked at only behind one of those.
"""

from dataclasses import dataclass, replace

from cnn_hdl.emit.text import indent, instance
from cnn_hdl.interface.manifest import VideoManifest
from cnn_hdl.logic.module import Port
from cnn_sim.runner.traffic import COUNT_BITS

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


@dataclass(frozen=True)
class Rule:
    fault: str
    broken_when: str  # a Verilog condition, at a rising edge
    and_when: str = ""  # a further one, which would be dear as a net


class Monitor:
    """Bit n of the port `broken` stays high once `rules[n]` has been broken.

    `refusals` counts the clocks since the last reset in which s_axis offered a beat in vain. The
    net `PREFIXmoves` is a channel's handshake.
    """

    def __init__(self, manifest: VideoManifest) -> None:
        self._manifest = manifest
        self._ports = {port.name: port for port in manifest.port_style.plain_ports(manifest.ports)}
        self._outputs = [name for name, port in self._ports.items() if port.direction == "output"]
        self._channels = [prefix for prefix in _CHANNELS if f"{prefix}valid" in self._ports]
        self._driven = [prefix for prefix in self._channels if f"{prefix}valid" in self._outputs]
        self._answering = [prefix for prefix in _ANSWERS if prefix in self._channels]
        self.rules = [*self._known_values(), *self._holding(), *self._responses()]
        if manifest.port_revision >= 2:
            self.rules += self._quiet_in_reset()

    @property
    def ports(self) -> list[Port]:
        """Of the design's inputs, the bench's Python drives only the reset."""
        return [
            *(
                replace(p, direction="input" if p.name == "rst" else "output")
                for p in self._ports.values()
            ),
            Port("broken", "output", len(self.rules), is_vector=True),
            Port("refusals", "output", COUNT_BITS),
        ]

    @property
    def body(self) -> str:
        counted = [each for prefix in self._answering for each in (prefix, *_ANSWERS[prefix])]
        counters = {f"{prefix}count": f"{prefix}moves" for prefix in counted}
        counters["refused"] = "s_axis_tvalid && !s_axis_tready"
        idle = [f"!{prefix}valid" for prefix in self._channels if prefix not in self._driven]
        history = [
            "was_rst <= rst;",
            "if (rst) started <= 1;",
            *(f"if (rst) {n} <= 0; else if ({e}) {n} <= {n} + 1;" for n, e in counters.items()),
        ]
        lines = [
            "reg was_rst = 0;",
            "reg started = 0;  // outputs mean nothing before the first reset",
            *(f"reg [{COUNT_BITS - 1}:0] {name} = 0;" for name in counters),
            "assign refusals = refused;",
            *self._design(),
            *(f"wire {each}moves = {each}valid && {each}ready;" for each in self._channels),
            _whenever(
                "makes_history", " || ".join(["rst", "was_rst", *counters.values()]), history
            ),
            _whenever("needs_noise", " || ".join(idle), ["noise <= $random;"]),
            *map(self._last_offer, self._driven),
            self._judge(),
        ]
        return "\n".join(lines)

    def _design(self) -> list[str]:
        """The design gets noise on a channel that is not valid. Only pixels pass on an X."""
        manifest, widest = self._manifest, max(port.width for port in self._ports.values())
        copies = (widest + len(self._ports)) // 32 + 1
        lines = [
            "reg [31:0] noise = 0;",
            f"wire [{32 * copies - 1}:0] noises = {{{copies}{{noise}}}};",
        ]
        pins = manifest.port_style.pins(manifest.ports, protection="noise[2:0]")
        for place, (name, port) in enumerate(self._ports.items()):
            declared = f"wire [{port.width - 1}:0] dut_{name}"
            if name == "m_axis_tdata":
                lines += [f"{declared};", f"assign {name} = dut_{name};"]
            elif name in self._outputs:
                known = f"^dut_{name} === 1'b0 || ^dut_{name} === 1'b1"
                lines += [f"{declared};", f"assign {name} = {known} ? dut_{name} : 0;"]
            elif name in VALID_OF:
                noise = f"noises[{place} +: {port.width}]"
                lines.append(f"{declared} = {VALID_OF[name]} ? {name} : {noise};")
            else:
                continue
            pins[name] = f"dut_{name}"
        return [*lines, instance(manifest.top, "dut", pins)]

    def _last_offer(self, prefix: str) -> str:
        bits = sum(self._ports[prefix + part].width for part in ("valid", *_CHANNELS[prefix]))
        keep = [f"{prefix}last_offer <= {_offer(prefix)};", f"{prefix}stalled <= {prefix}stalls;"]
        return (
            f"reg [{bits - 1}:0] {prefix}last_offer;\n"
            f"reg {prefix}stalled = 0;\n"
            f"wire {prefix}stalls = !rst && {prefix}valid && !{prefix}ready;\n"
            + _whenever(f"{prefix}is_watched", f"{prefix}stalls || {prefix}stalled", keep)
        )

    def _judge(self) -> str:
        top = len(self.rules) - 1
        conditions = ",\n".join(f"    ({rule.broken_when}) === 1'b1" for rule in self.rules[::-1])
        verdicts = ["broken_now = suspects;"]
        verdicts += [
            f"if (suspects[{number}]) broken_now[{number}] = {rule.and_when};"
            for number, rule in enumerate(self.rules)
            if rule.and_when
        ]
        verdicts.append("ever_broken <= ever_broken | broken_now;")
        return (
            f"reg [{top}:0] broken_now, ever_broken = 0;\n"
            "assign broken = ever_broken;\n"
            f"wire [{top}:0] suspects = {{\n{conditions}\n}};\n"
            + _whenever("has_suspects", "started && |suspects", verdicts)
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
                f"!rst && {prefix}stalled",
                f"{_offer(prefix)} !== {prefix}last_offer",
            )
            for prefix in self._driven
        ]

    def _responses(self) -> list[Rule]:
        rules = []
        for prefix in self._answering:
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


def _offer(prefix: str) -> str:
    return f"{{{', '.join(f'dut_{prefix}{part}' for part in ('valid', *_CHANNELS[prefix]))}}}"


def _whenever(net: str, condition: str, statements: list[str]) -> str:
    body = indent("\n".join(statements))
    return f"wire {net} = {condition};\nalways @(posedge clk) if ({net}) begin\n{body}\nend"
