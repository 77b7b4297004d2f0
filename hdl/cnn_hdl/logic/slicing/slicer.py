"""Rebuilds a module's parts for many copies at once."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.module import Instance, Logic, Module, Part, Table
from cnn_hdl.logic.slicing.formulas import Alternating, Bits, Equation, Formula, words_in
from cnn_hdl.logic.slicing.operations import OPERATIONS, Number, looked_up
from cnn_hdl.logic.word import Net, Word

_REGISTERS = (gates.register, gates.state_register)  # each bit of these goes its own way
# Past these, a word's `+` or `case` is easier to read than its gates, and maps better.
_WIDEST_RESULT, _WIDEST_OPERAND = 7, 9

_FORMS = {
    gates.add: "{a} + {b}",
    gates.add_three: "{a} + {b} + {c}",
    gates.subtract: "{a} - {b}",
    gates.at_least: "{a} >= {b}",
    gates.equal: "{a} == {b}",
    gates.select: "{condition} ? {if_high} : {if_low}",
}

_WHOLE_ROW = "Each net has one bit for every cell of a row, with column 0 lowest."


def is_bitwise(module: Module) -> bool:
    """Whether it has only gates, tables and registers, and all of them are narrow."""
    return all(map(_is_bitwise, module.parts))


def _is_bitwise(part: Part) -> bool:
    if isinstance(part, Instance):
        return type(part) is Instance and is_bitwise(part.module)
    block = part.block if isinstance(part, Logic) else None
    widest_result = _WIDEST_OPERAND if block is gates.copy else _WIDEST_RESULT
    return (
        (isinstance(part, Table) or block in OPERATIONS or block in _REGISTERS)
        and all(word.width <= widest_result for word in part.driven)
        and all(word.width <= _WIDEST_OPERAND for word in part.operands)
    )


def bit_names(name: str, width: int) -> list[str]:
    return [name] if width == 1 else [f"{name}_bit{place}" for place in range(width)]


class Slicer:
    """A circuit in which each bit of a net has become a net, of that bit in `count` copies.

    The `controls` are inputs that all the copies share. `fetch` is asked for any other net that
    is read before it has been given or driven.
    """

    def __init__(
        self,
        count: int,
        controls: Collection[str] = (),
        fetch: Callable[[Net], Number] | None = None,
    ) -> None:
        self.circuit, self._count, self._controls = Circuit(), count, controls
        self._fetch = fetch
        self._numbers: dict[str, Number] = {}
        self._modules: dict[str, Module] = {}
        self._section = ""
        self.circuit.flags("input", **dict.fromkeys(controls, ""))

    def port(self, name: str, width: int, direction: str | None, note: str = "") -> Number:
        """New nets for the bits of `name`. The first has the note."""
        self._numbers[name] = [
            self.circuit.vector(each, self._count, "" if place else note, direction)
            for place, each in enumerate(bit_names(name, width))
        ]
        return self._numbers[name]

    def output(self, name: str, number: Number, note: str = "") -> None:
        for place, each in enumerate(bit_names(name, len(number))):
            word = self.word(self.keep(each, number[place]))
            self.circuit.output(each, self.on_a_net(each, word), "" if place else note)

    def number(self, word: Word) -> Number:
        """A word of the original module."""
        for net, _, _ in word.fields:
            if self._fetch and net and net.name not in self._numbers:
                self._numbers[net.name] = self._fetch(net)
        return [self._numbers[net.name][low] if net else bool(low) for net, low, _ in word.bits]

    def word(self, bits: Bits) -> Word:
        """Bits that have been kept, for a pin."""
        assert not isinstance(bits, Formula)
        return Alternating.across(self._count, bits, bits) if isinstance(bits, bool) else bits

    def on_a_net(self, name: str, word: Word) -> Word:
        """A constant is assigned, since a process that reads nothing would never run."""
        if word.value is None:
            return word
        out = self.circuit.vector(name, self._count)
        self.circuit.place(gates.copy, out=out, a=word)
        return out

    def keep(self, name: str, bits: Bits) -> Bits:
        """The same bits on a whole net, unless they are constant."""
        if isinstance(bits, bool) or (isinstance(bits, Word) and bits.net):
            return bits
        out = self.circuit.vector(name, self._count)
        pins = {f"in{n}": word for n, word in enumerate(words_in(bits))}
        self.circuit.add_part(Equation(pins={"out": out, **pins}, outputs=("out",), formula=bits))
        return out

    def keep_all(self, name: str, number: Number) -> Number:
        return list(map(self.keep, bit_names(name, len(number)), number))

    def instance(self, module: Module, name: str, inputs: Number, out: Net) -> Number:
        """Of a module that is sliced already, with all its input bits in the order of its ports."""
        outputs = self.port(out.name, out.width, None)
        ports, words = (port.name for port in module.ports), map(self.word, inputs + outputs)
        self.circuit.instance(module, name, **dict(zip(ports, words, strict=True)))
        return outputs

    def add_all(self, parts: Sequence[Part], *, headed: bool = True) -> None:
        """They must come in the order of their logic. A heading says what each one did."""
        registers = [p for p in parts if isinstance(p, Logic) and p.block in _REGISTERS]
        for part in parts:
            if part not in registers:
                self._add_logic(part, headed)
        # All that they read is fetched first, so that it stands before them in the Verilog.
        for part, numbers in [(part, self._numbers_of(part, part.pins)) for part in registers]:
            self._add_register(part, numbers)

    def finish_like(self, module: Module, remark: str = "") -> Module:
        """It has a name of its own, since a stream in the same folder has the original."""
        name = f"{module.name}_row"
        about = f"{module.about.replace(module.name, name, 1)}\n{_WHOLE_ROW}\n{remark}"
        return self.circuit.finish(name, about.strip(), kept=module.kept)

    def _numbers_of(self, part: Part, pins: Iterable[str]) -> dict[str, Number]:
        words = {pin: part.pins[pin] for pin in pins}
        return {pin: self.number(w) for pin, w in words.items() if str(w) not in self._controls}

    def _add_logic(self, part: Part, headed: bool) -> None:
        (driven,) = part.driven
        out = driven.net
        assert out is not None
        operands = self._numbers_of(part, (pin for pin in part.pins if pin not in part.outputs))
        if headed:
            self._head(part, out)
        if isinstance(part, Instance):
            inputs = [bits for number in operands.values() for bits in number]
            self.instance(self._sliced(part.module), part.name, inputs, out)
            return
        if isinstance(part, Table):
            number = looked_up(operands["index"], part.entries, out.width)
        else:
            assert isinstance(part, Logic)
            number = OPERATIONS[part.block](partial(self._keep_within, out), **operands)
        self._numbers[out.name] = self.keep_all(out.name, number)

    def _keep_within(self, out: Net, name: str, bits: Bits) -> Bits:
        return self.keep(f"{out.name}_{name}", bits)

    def _add_register(self, part: Logic, numbers: dict[str, Number]) -> None:
        self.circuit.section(part.section)
        controls = {pin: self.circuit[str(w)] for pin, w in part.pins.items() if pin not in numbers}
        for place in range(part.driven[0].width):
            words = {pin: self.word(number[place]) for pin, number in numbers.items()}
            self.circuit.place(part.block, **controls, **words)

    def _head(self, part: Part, out: Net) -> None:
        lines = [part.section] if part.section not in ("", self._section) else []
        if isinstance(part, Logic) and (form := _FORMS.get(part.block)):
            lines.append(f"{out.name} = {form.format_map(part.pins)}")
        if out.note or not lines:
            lines.append(f"{out.name}: {out.note}".removesuffix(": "))
        self._section = part.section
        self.circuit.section("\n".join(lines))

    def _sliced(self, module: Module) -> Module:
        if module.name not in self._modules:
            slicer, number = side_by_side(module, self._count)
            slicer.output(module.ports[-1].name, number)
            self._modules[module.name] = slicer.finish_like(module)
        return self._modules[module.name]


def side_by_side(module: Module, count: int) -> tuple[Slicer, Number]:
    """Copies of a module with no register, and the bits for its one output."""
    slicer, (*inputs, output) = Slicer(count), module.ports
    for port in inputs:
        slicer.port(port.name, port.width, "input", port.meaning)
    slicer.add_all(module.parts, headed=False)
    return slicer, slicer.number(
        Word.of(next(net for net in module.nets if net.name == output.name))
    )
