"""An AXI4-Lite master that makes one transfer at a time."""

from myhdl import always, always_comb, block

from cnn_hdl.interface.buses import DATA_BITS, axi_lite
from cnn_hdl.logic.clocked import Clocked, clocked_circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word

_ABOUT = """{name}: writes or reads one register over AXI4-Lite.
address and value must hold from a pulse of write or read until busy falls."""


@block
def _handshakes(m: Pins) -> Process:
    @always_comb
    def decode() -> None:
        m.busy.next = m.s_axil_bready or m.s_axil_rready
        m.not_okay.next = (m.s_axil_bvalid and m.s_axil_bresp != 0) or (
            m.s_axil_rvalid and m.s_axil_rresp != 0
        )

    @always(m.clk.posedge)
    def step() -> None:
        """Each channel stays open until its own handshake."""
        m.s_axil_awvalid.next = m.write or (m.s_axil_awvalid and not m.s_axil_awready)
        m.s_axil_wvalid.next = m.write or (m.s_axil_wvalid and not m.s_axil_wready)
        m.s_axil_bready.next = m.write or (m.s_axil_bready and not m.s_axil_bvalid)
        m.s_axil_arvalid.next = m.read or (m.s_axil_arvalid and not m.s_axil_arready)
        m.s_axil_rready.next = m.read or (m.s_axil_rready and not m.s_axil_rvalid)
        if m.rst or m.gives_up:
            m.s_axil_awvalid.next = 0
            m.s_axil_wvalid.next = 0
            m.s_axil_bready.next = 0
            m.s_axil_arvalid.next = 0
            m.s_axil_rready.next = 0

    return decode, step


def register_master(name: str, address_bits: int) -> Module:
    circuit, _ = clocked_circuit()
    circuit.bundle(axi_lite(address_bits).flipped())
    circuit.flags("input", write="", read="", gives_up="")
    address = circuit.vector("address", address_bits, port="input")
    value = circuit.vector("value", DATA_BITS, port="input")
    circuit.flags("output", busy="", not_okay="a response is not OKAY")
    circuit.place(_handshakes)
    every_byte = Word.constant((1 << DATA_BITS // 8) - 1)
    driven = {"awaddr": address, "araddr": address, "wdata": value, "wstrb": every_byte}
    for port, word in driven.items():
        circuit.assign(circuit[f"s_axil_{port}"], word)
    taking = Clocked(circuit, circuit["s_axil_rvalid"], circuit["read"])
    circuit.output("answer", taking.register("taken", circuit["s_axil_rdata"]), "of the last read")
    return circuit.finish(name, _ABOUT.format(name=name))
