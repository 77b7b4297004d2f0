"""Registers, counters and memories on a circuit's one clock."""

import re
from dataclasses import dataclass, replace

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH, LOW, Word

_NO_READ_DURING_WRITE = 'no_rw_check, ramstyle = "no_rw_check"'  # for Yosys, and for Quartus

_REGISTERS = {  # by whether it has a reset, and an enable
    (False, False): gates.flip_flop,
    (False, True): gates.hold,
    (True, False): gates.reset_flip_flop,
    (True, True): gates.register,
}


@dataclass(frozen=True)
class Clocked:
    """Registers that move only while `enable` is high. `reset` acts whatever the enable."""

    circuit: Circuit
    clk: Word
    enable: Word = HIGH
    reset: Word = LOW

    def when(self, enable: Word) -> "Clocked":
        return replace(self, enable=enable)

    def cleared_by(self, reset: Word) -> "Clocked":
        return replace(self, reset=reset)

    def drive(self, out: Word, value: Word, start: Word = LOW) -> Word:
        """Make a net that is already declared a register, as a feedback loop needs."""
        resets, waits = self.reset.value != 0, self.enable.value != 1
        reset = [self.reset, start.resized(out.width)] if resets else []
        enable = [self.enable] if waits else []
        gate = _REGISTERS[resets, waits]
        self.circuit.place(gate, [out], self.clk, *reset, *enable, value.resized(out.width))
        return out

    def register(self, name: str, value: Word, note: str = "") -> Word:
        if value.value is not None and (self.reset.value == 0 or value.value == 0):
            return value
        return self.drive(self.circuit.net(name, value.top, note), value).resized(value.width)

    def delay(self, name: str, value: Word, clocks: int) -> Word:
        for clock in range(1, clocks + 1):
            value = self.register(name if clock == clocks else f"{name}_d{clock}", value)
        return value


class Counter:
    """Goes round `length` values that are `stride` apart. A reset puts it at `start`."""

    def __init__(
        self, clocked: Clocked, name: str, length: int, start: Word = LOW, stride: int = 1
    ) -> None:
        self._clocked, self._name, self._start = clocked, name, start
        self._length, self._stride = length, stride
        self._flags: dict[int, Word] = {}
        self.value = LOW
        if length > 1:
            circuit, top = clocked.circuit, (length - 1) * stride
            self.value = circuit.net(name, top)
            step = Word.constant(stride).resized(self.value.width)
            plus = circuit.wire(f"{name}_plus", top, "", gates.add, self.value, step)
            clocked.drive(self.value, circuit.select(f"{name}_next", self.last, LOW, plus), start)

    @property
    def last(self) -> Word:
        return self.at(self._length - 1)

    def at(self, count: int) -> Word:
        """High at this count. It is a register, so the comparison costs its users no time."""
        count %= self._length
        if self._length == 1:
            return HIGH
        if count not in self._flags:
            circuit, name = self._clocked.circuit, f"{self._name}_is_{count * self._stride}"
            before = (count - 1) % self._length * self._stride
            soon = circuit.equals(f"{name}_next", self.value, before)
            at_once = circuit.equals(f"{name}_first", self._start, count * self._stride)
            self._flags[count] = self._clocked.drive(circuit.net(name, 1), soon, at_once)
        return self._flags[count]


def memory(name: str, depth: int, width: int) -> Module:
    """One port writes, and one reads into a register. Synthesis picks the kind of RAM by shape."""
    circuit = Circuit()
    clk, write, read = map(circuit.input, ("clk", "write", "read"))
    write_at, read_at = (circuit.input(port, depth - 1) for port in ("write_at", "read_at"))
    data, out = (
        circuit.input("data", (1 << width) - 1),
        circuit.net("out", (1 << width) - 1, port="output"),
    )
    circuit.place(gates.memory, [out], clk, write, write_at, data, read, read_at)
    about = (
        f"{name}: {depth} words of {width} bits. Nothing uses a word that is read as it is written."
    )
    text = convert(circuit, name, about)
    # MyHDL would make an object for each word, so it is given two, and the true depth goes in here.
    declared = re.sub(
        r"(reg .*)\[0:2-1\]",
        rf"(* {_NO_READ_DURING_WRITE} *) \1[0:{max(depth, 2) - 1}]",
        text.files[f"{name}.v"],
    )
    return replace(text, files={f"{name}.v": re.sub(r"\bmemory\w*_words\b", "words", declared)})
