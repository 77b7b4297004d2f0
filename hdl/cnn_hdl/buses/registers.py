"""An AXI4-Lite slave for a register map."""

from myhdl import always, always_comb, block

from cnn_hdl.interface.buses import DATA_BITS, axi_lite
from cnn_hdl.interface.registers import Register, RegisterMap
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, clocked_circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Module, Symbol
from cnn_hdl.logic.word import HIGH, LOW, Word

_OKAY = LOW


@block
def _handshakes(m: Pins) -> Process:
    @always_comb
    def ports() -> None:
        m.s_axil_awready.next = m.writing and not m.rst
        m.s_axil_wready.next = m.writing and not m.rst
        m.s_axil_bvalid.next = m.write_answered and not m.rst
        m.s_axil_arready.next = not m.read_answered and not m.rst
        m.s_axil_rvalid.next = m.read_answered and not m.rst

    @always(m.clk.posedge)
    def writes() -> None:
        """A write waits for both its address and its data, and for the last response to go."""
        if m.rst:
            m.writing.next = 0
            m.write_answered.next = 0
        elif m.writing:
            m.writing.next = 0
            m.write_answered.next = 1
        elif m.write_answered:
            m.write_answered.next = not m.s_axil_bready
        else:
            m.writing.next = m.s_axil_awvalid and m.s_axil_wvalid

    @always(m.clk.posedge)
    def reads() -> None:
        if m.rst:
            m.read_answered.next = 0
        elif m.read_answered:
            m.read_answered.next = not m.s_axil_rready
        else:
            m.read_answered.next = m.s_axil_arvalid

    return ports, writes, reads


@block
def _setting(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.rst:
            m.value.next = m.reset_value
        elif m.writing and m.write_address == m.address:
            if m.s_axil_wstrb[0]:
                m.value.next[8:0] = m.s_axil_wdata[8:0]
            if m.s_axil_wstrb[1]:
                m.value.next[16:8] = m.s_axil_wdata[16:8]
            if m.s_axil_wstrb[2]:
                m.value.next[24:16] = m.s_axil_wdata[24:16]
            if m.s_axil_wstrb[3]:
                m.value.next[32:24] = m.s_axil_wdata[32:24]

    return logic


@block
def _command(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.writing and m.write_address == m.address and m.strobe and not m.rst:
            m.pulse.next = m.bit
        else:
            m.pulse.next = 0

    return logic


def registers(name: str, register_map: RegisterMap) -> Module:
    circuit, _ = clocked_circuit()
    circuit.bundle(axi_lite(register_map.address_bits))
    circuit.section("The handshakes. Every response is OKAY.")
    circuit.flags(
        writing="the address and the data are taken now",
        write_answered="a write's response waits for bready",
        read_answered="a read's data wait for rready",
    )
    circuit.place(_handshakes)
    for response in ("s_axil_bresp", "s_axil_rresp"):
        circuit.assign(circuit[response], _OKAY)

    circuit.section("Writes. An address's low two bits mean nothing.")
    circuit.named("write_address", circuit["s_axil_awaddr"] >> 2 << 2)
    values = {}
    for each in register_map.registers:
        at, bits = register_map.addresses[each.name], register_map.address_bits
        address = Symbol(f"{each.name}_ADDRESS", at, bits)
        if each.access == "write" and each.flags:
            _commands(circuit, each, address)
        elif each.access == "write":
            _kept(circuit, each, address)
            pulse = circuit.net(f"{each.name.lower()}_written", 1, "a pulse", "output")
            circuit.place(_command, address=address, strobe=HIGH, bit=HIGH, pulse=pulse)
        else:
            values[address] = _value(circuit, each, address)

    circuit.section("Reads.")
    read_address = circuit.named("read_address", circuit["s_axil_araddr"] >> 2 << 2)
    addressed = circuit.case("addressed", read_address, values)
    may_read = circuit.not_("may_read", circuit["read_answered"])
    Clocked(circuit, may_read).drive(circuit["s_axil_rdata"], addressed)
    return circuit.finish(name, f"{name}: the AXI4-Lite registers, which the top module lists.")


def _commands(circuit: Circuit, register: Register, address: Symbol) -> None:
    for bit, (flag, meaning) in enumerate(register.flags):
        circuit.place(
            _command,
            address=address,
            strobe=circuit["s_axil_wstrb"].bit(bit // 8),
            bit=circuit["s_axil_wdata"].bit(bit),
            pulse=circuit.net(flag, 1, f"a pulse: {meaning}", "output"),
        )


def _value(circuit: Circuit, register: Register, address: Symbol) -> Word:
    """What a read of the register gives."""
    port = register.name.lower()
    if register.constant is not None:
        return Word.constant(register.constant)
    if register.access == "both":
        value = _kept(circuit, register, address)
        return _sign_extended(circuit, value) if register.signed else value
    if register.flags:
        flags = [circuit.input(flag, 1, meaning) for flag, meaning in register.flags]
        value = Word.join(*reversed(flags))
        if register.upper_half is None:
            return value
        name, meaning = register.upper_half
        upper = circuit.vector(name, DATA_BITS // 2, meaning, "input")
        return Word.join(upper, value.resized(DATA_BITS // 2))
    return circuit.vector(port, register.bits, register.meaning, "input")


def _kept(circuit: Circuit, register: Register, address: Symbol) -> Word:
    """What was last written. Synthesis drops the bits that the register does not have."""
    port = port_of(register)
    kept = value = circuit.vector(port, register.bits, register.meaning, "output")
    if register.bits < DATA_BITS:
        kept = circuit.vector(f"{port}_kept", DATA_BITS)
        circuit.assign(value, kept)
    reset = Word.constant(register.reset % (1 << register.bits), DATA_BITS)
    circuit.place(_setting, value=kept, address=address, reset_value=reset)
    return value


def _sign_extended(circuit: Circuit, value: Word) -> Word:
    spare = DATA_BITS - value.width
    if not spare:
        return value
    ones, negative = Word.constant((1 << spare) - 1), value.bit(value.width - 1)
    signs = circuit.wire(
        f"{value}_signs",
        ones.top,
        "",
        gates.select,
        condition=negative,
        if_high=ones,
        if_low=LOW.resized(spare),
    )
    return Word.join(signs, value)


def port_of(register: Register) -> str:
    """The output with the value of a register that is written. The ending rules out keywords."""
    return f"{register.name.lower()}_register"
