"""A program as operations on pictures, each with a system and a way to store its result."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from cnn_hdl.emit.text import quoted
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.planes import StoredPlane
from cnn_hdl.interface.registers import Register
from cnn_hdl.logic.names import identifier
from cnn_hdl.program.lives import Life, Lives
from cnn_hdl.program.systems import Specialised, specialise
from cnn_model import Program
from cnn_model.arithmetic.system import Input, Plane, System
from cnn_model.fixed import MAX_CONSTANT, Format, quantise
from cnn_model.programs import operations
from cnn_model.programs.program import block_of, fault_at, inputs_of
from cnn_model.programs.statements import (
    RESULT,
    TEMPORARY,
    Block,
    Call,
    For,
    Statement,
    While,
    calls_in,
    walk,
)

MAX_OPERATIONS = 1024


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    encoding: Encoding


Source = Picture | int  # or one code everywhere


@dataclass(frozen=True, eq=False, kw_only=True)
class Operation:
    """A call, with its turn settled. `sources` has what each plane of the system starts as."""

    call: Call
    number: int  # of the call, in the order of the text
    system: System
    sources: Mapping[str, Source]
    target: Picture
    steps: int | None
    is_needed: bool  # by the result, or by a loop's test

    @property
    def is_copy(self) -> bool:
        return self.call.template is operations.COPY


@dataclass(frozen=True, eq=False)
class Repeat:
    statement: Statement
    count: int
    body: "Operations"


@dataclass(frozen=True, eq=False)
class Until:
    """A `while` loop."""

    statement: Statement
    test: str
    picture: Picture
    body: "Operations"


Operations = tuple[Operation | Repeat | Until, ...]


def picture_encoding(format: Format, binary: bool) -> Encoding:
    one = format.one
    return Encoding.evenly_spaced(format, np.array([-one, one] if binary else [-one, 1 - one, one]))


def _parameter_registers(program: Program) -> dict[str, Register]:
    """Each is wide enough for any constant but +128 itself, and for that if it is the value."""
    frac, registers = program.format.weight_frac, dict[str, Register]()
    used = {call.parameter for call in calls_in(block_of(program))}
    for name, value in program.parameters.items():
        label = f"PARAMETER_{identifier(name).upper()}"
        taken = {each.name for each in registers.values()}
        labels = chain([label], (f"{label}_{number}" for number in count(2)))
        code = quantise(value, frac)
        if name in used:
            registers[name] = Register(
                next(each for each in labels if each not in taken),
                "both",
                f"the parameter {quoted(name)}",
                bits=frac + MAX_CONSTANT.bit_length() + (code == MAX_CONSTANT << frac),
                reset=code,
                signed=True,
                fraction_bits=frac,
            )
    return registers


class Lowered:
    """`ports` is a system with no update: it has just what the video ports carry in and out.

    `parameters` has a register for each that is used, unless they are all to be constants.
    """

    def __init__(self, program: Program, fixed_parameters: bool = False) -> None:
        self.program, self._format = program, program.format
        self.parameters = {} if fixed_parameters else _parameter_registers(program)
        block, inputs = block_of(program), inputs_of(program)
        self._numbers = {call: number for number, call in enumerate(calls_in(block))}
        self._lives = Lives(block, program.inputs)
        self._find_the_grey(inputs)
        self._needed = self._needed_lives(block)
        self._pictures: dict[Life, Picture] = {}
        planes = {f"in{n}_{identifier(each.name)}": each for n, each in enumerate(inputs, 1)}
        self.ports = System(
            name=program.name,
            planes=(*map(Plane, planes, inputs), Plane(RESULT, -self._format.one)),
            updates=(),
            result=RESULT,
            inputs=inputs,
            boundary="zero-flux",
            format=self._format,
            steps_per_generation=1,
        )
        self.inputs = {
            plane: self._picture(self._lives.set_by(each.name)) for plane, each in planes.items()
        }
        self.result = self._picture(self._lives.result)
        self._made = count(1)
        self.operations = self._lower(block, {})

    @property
    def calls(self) -> list[Call]:
        return list(self._numbers)

    def outline(self) -> object:
        """Equal for programs that need the same hardware."""
        numbers = {picture: number for number, picture in enumerate(self._pictures.values())}

        def place(source: Source) -> object:
            return source if isinstance(source, int) else [numbers[source]]

        def of(item: Operation | Repeat | Until) -> object:
            if isinstance(item, Operation):
                sources = {plane: place(each) for plane, each in item.sources.items()}
                return item.number, item.system, sources, place(item.target), item.steps
            head = item.count if isinstance(item, Repeat) else (item.test, place(item.picture))
            return head, list(map(of, item.body))

        return self.ports.inputs, list(map(of, self.operations)), place(self.result)

    def planes(self, stored: Iterable[str]) -> dict[str, StoredPlane]:
        """Those of the ports, as a manifest has them."""
        names = {plane: getattr(start, "name", None) for plane, start in self.ports.planes}
        return {plane: StoredPlane(plane == RESULT, None, names[plane]) for plane in stored}

    def _find_the_grey(self, inputs: tuple[Input, ...]) -> None:
        """A picture that turns out grey can make grey of what is made from it, and so on."""
        for name, binary in inputs:
            self._lives.set_by(name).binary = binary
        while grey := [call for call in self._numbers if self._is_newly_grey(call)]:
            for call in grey:
                self._lives.set_by(call).binary = False

    def _is_newly_grey(self, call: Call) -> bool:
        if not self._lives.set_by(call).binary:
            return False
        turns = range(4) if isinstance(call.turn, str) else [call.turns({})]
        return not all(self._specialised(call, each).binary for each in turns)

    def _needed_lives(self, block: Block) -> set[Life]:
        lives = self._lives
        tested = (
            lives.read_by(each, each.picture) for each in walk(block) if isinstance(each, While)
        )
        needed, before = {lives.result, *tested}, 0
        while len(needed) > before:
            before = len(needed)
            for call in reversed(self._numbers):
                if lives.set_by(call) in needed:
                    needed |= {lives.read_by(call, name) for name in call.pictures_read}
        return needed

    def _specialised(self, call: Call, turns: int) -> Specialised:
        binary = {name: self._lives.read_by(call, name).binary for name in call.pictures_read}
        setting = self.parameters.get(call.parameter or "")
        return specialise(call, turns, self._format, binary, setting)

    def _picture(self, life: Life) -> Picture:
        name = "part" if life.name.startswith(TEMPORARY) else identifier(life.name)
        new = Picture(name, picture_encoding(self._format, life.binary))
        return self._pictures.setdefault(life, new)

    def _lower(self, block: Block, variables: Mapping[str, int]) -> Operations:
        return tuple(lowered for item in block for lowered in self._item(item, variables))

    def _item(
        self, item: Call | For | While, variables: Mapping[str, int]
    ) -> Iterator[Operation | Repeat | Until]:
        if isinstance(item, Call):
            yield self._operation(item, item.turns(variables))
        elif isinstance(item, While):
            picture = self._picture(self._lives.read_by(item, item.picture))
            yield Until(item.statement, item.test, picture, self._lower(item.body, variables))
        elif all(call.turn != item.variable for call in calls_in(item.body)):
            yield Repeat(item.statement, item.count, self._lower(item.body, variables))
        else:  # turns repeat after four, so only those are written out
            rounds, rest = divmod(item.count, 4)
            bodies = [
                self._lower(item.body, {**variables, item.variable: turn})
                for turn in range(min(item.count, 4))
            ]
            if rounds:
                yield Repeat(item.statement, rounds, sum(bodies, ()))
            yield from sum(bodies[:rest], ())

    def _operation(self, call: Call, turns: int) -> Operation:
        if next(self._made) > MAX_OPERATIONS:
            limit = f"the limit of {MAX_OPERATIONS:,} calls in hardware, counting each turn"
            raise fault_at(self.program, call.statement, f"the program is past {limit}")

        def source(start: Input | int) -> Source:
            if isinstance(start, int):
                return start
            return self._picture(self._lives.read_by(call, str(call.arguments[start.name])))

        system, steps, _ = self._specialised(call, turns)
        life = self._lives.set_by(call)
        return Operation(
            call=call,
            number=self._numbers[call],
            system=system,
            sources={plane: source(start) for plane, start in system.planes},
            target=self._picture(life),
            steps=steps,
            is_needed=life in self._needed,
        )
