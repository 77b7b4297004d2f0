"""From a program to the words that the universal machine runs."""

from dataclasses import dataclass

from cnn_hdl.interface.program_manifest import Sequenced
from cnn_hdl.interface.settings import Store
from cnn_hdl.program.instructions import Instruction, Pass, instructions_for
from cnn_hdl.program.listing import listing, sequenced
from cnn_hdl.program.memories import allocate
from cnn_hdl.program.operations import Lowered, Picture, Source
from cnn_hdl.universal.record import OPERANDS, Opcode, Record
from cnn_model import InputError
from cnn_model.arithmetic.system import Input
from cnn_model.programs.program import fault_at


@dataclass(frozen=True)
class Pace:
    """What a pass costs, at the generated size."""

    store: Store
    growth: tuple[int, int]  # if bounded
    halo: tuple[int, int]

    def of(self, work: Pass | None) -> tuple[int, tuple[int, int]]:
        """An instruction's clocks, and their growth."""
        if work is None:
            return self.store.idle_clocks, (0, 0)
        bounded, wrapped = self.store.pass_clocks
        if work.system.boundary != "wrap":
            return bounded, self.growth
        return wrapped, (self.growth[0] + self.halo[0], self.growth[1] + 2 * self.halo[1])


class Assembly:
    """Raises InputError if the program does not fit. Its inputs go to the first memories."""

    def __init__(self, lowered: Lowered, record: Record) -> None:
        self._lowered, self._record, self._one = lowered, record, lowered.program.format.one
        self._instructions = instructions_for(lowered)
        self._memory_of, _ = allocate(
            self._instructions,
            lowered.inputs.values(),
            lowered.result,
            bits=record.shape.signal_frac + 2,
        )
        needs = {
            "memories": (max(each.number for each in self._memory_of.values()), record.memories),
            "instructions": (len(self._instructions) + 1, record.instructions),
        }
        for what, (needed, room) in needs.items():
            if needed > room:
                raise InputError(
                    f"it needs {needed} {what}, and the machine has {room}; "
                    f"generate that with --{what} {needed}"
                )
        end = {"opcode": Opcode.END, **self._operand("u", lowered.result, binary=False)}
        every = [*map(self._fields, self._instructions), end]
        self.words = [word for fields in every for word in record.packed(fields)]

    def listing(self) -> str:
        return listing(self._instructions, self._memory_of)

    def sequence(self, pace: Pace) -> list[Sequenced]:
        return [
            sequenced(each, self._memory_of, *pace.of(each.work)) for each in self._instructions
        ]

    def _fields(self, instruction: Instruction) -> dict[str, int]:
        fields = {
            "opcode": Opcode.BRANCH if instruction.work is None else Opcode.PASS,
            "number": instruction.statement.number,
            **{key: getattr(instruction, key) for key in ("branch", "to", "level", "count")},
        }
        if instruction.work is None:
            return fields
        try:
            return fields | self._pass_fields(instruction.work)
        except InputError as error:
            cause = f"in {instruction.work.name}, {error}"
            raise fault_at(self._lowered.program, instruction.statement, cause) from None

    def _pass_fields(self, work: Pass) -> dict[str, int]:
        system, bits = work.system, self._record.shape.weight_bits
        linear, update, boundary = (
            self._record.shape.linear(system),
            system.updates[0],
            system.boundary,
        )
        fields = {
            "compares": work.compares,
            "target": sum(self._memory_of[each].number for each in work.targets.values()),
            "wraps": boundary == "wrap",
            "zero_flux": boundary == "zero-flux",
            "border": 0 if isinstance(boundary, str) else boundary + self._one,
            "sign": update.output == "sign",
            "shift": linear.shift,
            "z": linear.z,
            "w": linear.w,
            "a": _side_by_side(linear.a, bits),
            "b": _side_by_side(linear.b, bits),
        }
        starts = dict(system.planes)
        for plane in OPERANDS:
            start = starts.get(plane, self._one)  # with no mask, every cell is free
            source = work.sources.get(plane, start if isinstance(start, int) else self._one)
            is_as_it_was_left = work.goes_on and plane in work.targets
            binary = isinstance(start, Input) and start.binary and not is_as_it_was_left
            fields |= self._operand(plane, source, binary or plane == "mask")
        return fields

    def _operand(self, plane: str, source: Source, binary: bool) -> dict[str, int]:
        """A binary input is loaded with any greys that it has, so each use must drop them."""
        if not isinstance(source, Picture):
            return {f"{plane}_constant": source + self._one, f"{plane}_binary": binary}
        return {
            f"{plane}_source": self._memory_of[source].number,
            f"{plane}_binary": binary or source.encoding.spacing == 2 * self._one,
        }


def _side_by_side(codes: list[int], bits: int) -> int:
    return sum(code % (1 << bits) << bits * place for place, code in enumerate(codes))
