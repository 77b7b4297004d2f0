"""Registers, counters and memories on a circuit's one clock."""

from dataclasses import dataclass, replace

from myhdl import always, block

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.module import Block, Memory, Module
from cnn_hdl.logic.word import HIGH, LOW, Word


@dataclass(frozen=True)
class Clocked:
    """Registers that move only while `enable` is high. `reset` acts whatever the enable."""

    circuit: Circuit
    enable: Word = HIGH
    reset: Word = LOW

    def when(self, enable: Word) -> "Clocked":
        return replace(self, enable=enable)

    def cleared_by(self, reset: Word) -> "Clocked":
        return replace(self, reset=reset)

    def drive(self, out: Word, value: Word, start: Word = LOW) -> Word:
        """Make a net that is already declared a register, as a feedback loop needs."""
        words = {"value": value.resized(out.width), "start": start.resized(out.width)}
        self.circuit.place(gates.register, out=out, reset=self.reset, enable=self.enable, **words)
        return out

    def register(self, name: str, value: Word, note: str = "") -> Word:
        if value.value is not None and (self.reset.value == 0 or value.value == 0):
            return value
        return self.drive(self.circuit.net(name, value.top, note), value).resized(value.width)

    def sticky(self, name: str, event: Word, note: str = "") -> Word:
        """A flag that an event sets, and only the reset clears."""
        return self.when(event).drive(self.circuit.net(name, 1, note), HIGH)

    def delay(self, name: str, value: Word, clocks: int) -> Word:
        for clock in range(1, clocks + 1):
            value = self.register(name if clock == clocks else f"{name}_d{clock}", value)
        return value


def clocked_circuit() -> tuple[Circuit, Clocked]:
    """A circuit with the inputs clk and rst, and the registers that rst clears."""
    circuit = Circuit()
    circuit.flags("input", clk="", rst="synchronous reset, active high")
    return circuit, Clocked(circuit, reset=circuit["rst"])


@block
def _count(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.reset:
            m.count.next = m.start
            m.flag.next = m.at_start
        elif m.enable:
            m.flag.next = m.count == m.before
            if m.flag:
                m.count.next = 0
            else:
                m.count.next = m.count + m.increment

    return logic


@block
def _foresee(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.reset:
            m.flag.next = m.at_start
        elif m.enable:
            m.flag.next = m.count == m.before

    return logic


class Counter:
    """Goes round `length` values that are `increment` apart. A reset puts it at `start`."""

    def __init__(
        self,
        clocked: Clocked,
        name: str,
        length: int,
        note: str = "",
        start: Word = LOW,
        increment: int = 1,
    ) -> None:
        self._clocked, self._name, self._start = clocked, name, start
        self._length, self._increment = length, increment
        self._flags: dict[int, Word] = {}
        self._section = clocked.circuit.current_section
        self.value = LOW
        if length == 1:
            return
        self.value = count = clocked.circuit.net(name, (length - 1) * increment, note)
        if count.width == 1:  # it only toggles, and is its own flag
            following = clocked.circuit.not_(f"{name}_is_first", count)
            self._flags = {0: following, 1: clocked.drive(count, following, start)}
        else:
            step = Word.constant(increment, count.width)
            self._add_flag(
                length - 1, "last", _count, increment=step, start=start.resized(count.width)
            )

    @property
    def last(self) -> Word:
        return self.at(self._length - 1)

    def at(self, count: int) -> Word:
        """High at this count. It is a register, so the comparison costs its users no time."""
        count %= self._length
        if self._length == 1:
            return HIGH
        if count not in self._flags:
            self._add_flag(count, str(count * self._increment), _foresee)
        return self._flags[count]

    def _add_flag(self, count: int, label: str, process: Block, **pins: Word) -> None:
        """It stands with the counter in the Verilog, whenever it is asked for."""
        clocked, circuit, name = self._clocked, self._clocked.circuit, f"{self._name}_is_{label}"
        elsewhere = circuit.current_section
        circuit.section(self._section)
        self._flags[count] = circuit.net(name, 1)
        circuit.place(
            process,
            count=self.value,
            flag=self._flags[count],
            before=Word.constant((count - 1) % self._length * self._increment, self.value.width),
            at_start=circuit.equals(f"{name}_at_start", self._start, count * self._increment),
            reset=clocked.reset,
            enable=clocked.enable,
            **pins,
        )
        circuit.section(elsewhere)


def memory(name: str, depth: int, width: int) -> Module:
    """One port writes, and one reads into a register. Synthesis picks the kind of RAM by shape."""
    circuit = Circuit()
    circuit.flags("input", clk="", write="", read="")
    for address in ("write_at", "read_at"):
        circuit.input(address, depth - 1)
    circuit.vector("data", width, port="input")
    circuit.vector("out", width, port="output")
    pins = {port: circuit[port] for port in circuit.nets}
    circuit.add_part(Memory(pins=pins, outputs=("out",), depth=max(depth, 2)))
    about = f"{depth} words of {width} bits. Nothing uses a word that is read as it is written."
    return circuit.finish(name, f"{name}: {about}")
