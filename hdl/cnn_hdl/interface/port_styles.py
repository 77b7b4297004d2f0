"""What a top module calls its clock and its reset. Inside, they are always clk and rst."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.module import Module, Part, Port
from cnn_hdl.logic.word import Net, Word
from cnn_model.arguments import check_choice

# AXI4-Lite's protection types, each by the address that it goes with.
_PROTECTION = {"s_axil_awaddr": "s_axil_awprot", "s_axil_araddr": "s_axil_arprot"}
_PROTECTION_BITS = 3


@dataclass(frozen=True)
class PortStyle:
    name: str
    clock: str
    reset: str
    active: str  # the reset's level: "high" or "low"

    @property
    def polarity(self) -> str:
        return f"active-{self.active}"

    def applied_to(self, top: Module) -> Module:
        """The module with this style's ports in place of clk and rst."""
        return top if self == PLAIN else _with_axi_ports(top)

    def plain_ports(self, ports: Iterable[Port]) -> list[Port]:
        """The ports as they would be in the plain style, which is how a bench drives them."""
        names = {self.clock: PLAIN.clock, self.reset: PLAIN.reset}
        kept = (port for port in ports if port.name not in _PROTECTION.values())
        return [replace(port, name=names.get(port.name, port.name)) for port in kept]

    def control_pins(self, resetting: str = "rst") -> dict[str, str]:
        """Verilog for the clock's and the reset's ports, from clk and an active-high net."""
        return {self.clock: "clk", self.reset: f"{'' if self.active == 'high' else '!'}{resetting}"}

    def pins(self, ports: Iterable[Port], protection: str = "3'd0") -> dict[str, str]:
        """Verilog for each port, from nets that are named as `plain_ports` are."""
        special = self.control_pins() | dict.fromkeys(_PROTECTION.values(), protection)
        return {port.name: special.get(port.name, port.name) for port in ports}


PLAIN = PortStyle("plain", "clk", "rst", "high")
AXI = PortStyle("axi", "aclk", "aresetn", "low")
PORT_STYLES = PLAIN, AXI


def style_named(name: str) -> PortStyle:
    styles = {style.name: style for style in PORT_STYLES}
    check_choice(name, "ports", styles)
    return styles[name]


def style_with(polarity: str) -> PortStyle:
    styles = {style.polarity: style for style in PORT_STYLES}
    check_choice(polarity, "reset_polarity", styles)
    return styles[polarity]


def _with_axi_ports(top: Module) -> Module:
    """No wrapper is added, so every other net stays where taps and constraints expect it."""
    edge = Circuit()
    # Renamed and not assigned, since a copy of a clock would come a delta late in MyHDL and VHDL.
    edge.input(AXI.clock)
    resetn = edge.input(AXI.reset, note="synchronous reset, active low")
    edge.section("Inside, the reset is active high.")
    edge.not_(PLAIN.reset, resetn)
    successors = {PLAIN.clock: edge.nets[AXI.clock], PLAIN.reset: edge.nets[PLAIN.reset]}
    nets = list(edge.nets.values())
    for net in (net for net in top.nets if net.name not in successors):
        nets.append(net)
        if protection := _PROTECTION.get(net.name):
            nets.append(Net(protection, _PROTECTION_BITS, "ignored", "input", net.bundle))
    parts = (*edge.parts, *(_rewired(part, successors) for part in top.parts))
    return replace(top, nets=tuple(nets), parts=parts)


def _rewired(part: Part, successors: dict[str, Net]) -> Part:
    def moved(word: Word) -> Word:
        fields = (
            field._replace(net=field.net and successors.get(field.net.name, field.net))
            for field in word.fields
        )
        return Word(tuple(fields), word.top)

    return replace(part, pins={name: moved(word) for name, word in part.pins.items()})
