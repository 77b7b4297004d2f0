"""A board's top module: the design, and the serial link that works it."""

from cnn_hdl.designs.design import Design, manifest_of, module_of
from cnn_hdl.devboard.array_bridge import bridge_array
from cnn_hdl.devboard.catalogue import DevelopmentBoard
from cnn_hdl.devboard.description import Description, identity_of
from cnn_hdl.devboard.engine_bridge import bridge_engine
from cnn_hdl.devboard.link import Link
from cnn_hdl.devboard.protocol import BAUD
from cnn_hdl.devboard.reset import power_on_reset
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import HIGH

_ABOUT = """{name}: {design} on the board {board}, behind a serial link.
clk runs at {mhz} MHz. rx and tx carry 8 data bits and 1 stop bit, at {divisor} clocks a bit.
Each request gets one reply, which names the design as {identity}.
dtcnn's manual gives the protocol, and `dtcnn verify --port` speaks it."""


def board_top(design: Design, board: DevelopmentBoard, divisor: int | None = None) -> Module:
    """`divisor` is the clocks in a bit, from 4 up. By default it gives the protocol's rate."""
    identity, name = identity_of(design), f"{design.top}_board"
    divisor = divisor or round(board.clock_mhz * 1e6 / BAUD)

    circuit = Circuit()
    circuit.flags("input", clk="", rx="from the host")
    circuit.instance(power_on_reset(f"{name}_reset"), "reset")
    link = Link(Clocked(circuit, reset=circuit["rst"]), name, identity, divisor)
    if identity.description_bytes:
        bridge_engine(link, module_of(design), Description.of(design).to_bytes())
    else:
        bridge_array(link, module_of(design), manifest_of(design))

    for port in board.pins:
        if port not in ("clk", "rx", "tx"):
            circuit.output(port, HIGH)
    about = _ABOUT.format(
        name=name,
        design=design.top,
        board=board.name,
        mhz=board.clock_mhz,
        divisor=divisor,
        identity=identity,
    )
    return circuit.finish(name, about)
