"""An instruction of the universal machine, as fields packed into words."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from cnn_hdl.emit.text import table_text
from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.interface.programmable import Programmable
from cnn_hdl.interface.registers import STATEMENT_BITS
from cnn_hdl.logic.word import Word, width_of
from cnn_model.programs.parsing import MAX_DEPTH

OPERANDS = "y", "u", "bias_map", "mask"
PICTURES = "input", "second", "bias_map", "mask"
SHIFT_BITS = 3
LEVELS = MAX_DEPTH + 2  # a call adds a loop of generations, and one of steps inside that


class Opcode(IntEnum):
    """0 is illegal, so that a run stops where the program does."""

    PASS = 1
    BRANCH = 2
    END = 3


@dataclass(frozen=True)
class Record:
    shape: Programmable
    memories: int
    instructions: int

    @cached_property
    def fields(self) -> dict[str, tuple[int, str]]:
        """The bits and the meaning of each, from the lowest."""
        shape, memory = self.shape, width_of(self.memories)
        word, matrix = shape.signal_frac + 2, len(shape.positions) * shape.weight_bits
        fields = {
            "opcode": (2, "1: a pass, then the branch. 2: only the branch. 3: end, with u to send"),
            "number": (STATEMENT_BITS, "of the statement, for STATUS"),
            "branch": (2, "0: none. 1: on to `to` unless a cell changed. 2, 3: back, as below"),
            "to": (width_of(self.instructions), "the instruction that the branch goes to"),
            "level": (width_of(LEVELS - 1), "which counter the loop uses"),
            "count": (DATA_BITS, "the rounds of branch 2; branch 3 loops while a cell changed"),
            "compares": (1, "a change of y in this pass counts for the next branch 1 or 3"),
            "target": (memory, "the memory that takes the new y, from 1; 0 for none"),
        }
        for plane in OPERANDS:
            fields |= {
                f"{plane}_source": (memory, f"the memory that holds {plane}; 0 for the constant"),
                f"{plane}_constant": (word, "a code plus that of 1"),
                f"{plane}_binary": (1, "take a value above 0 as 1, and any other as -1"),
            }
        return fields | {
            "wraps": (1, "the picture is a torus"),
            "zero_flux": (1, "or else the nearest cell stands beyond an edge"),
            "border": (word, "or else this does: a code plus that of 1"),
            "sign": (1, "f is sign, and not saturate"),
            "shift": (SHIFT_BITS, "x is the sum over 2 to this power"),
            "z": (shape.bias_bits, "the bias, signed as the weights are"),
            "w": (shape.weight_bits, f"the bias map's weight, times {1 << shape.weight_frac}"),
            "a": (matrix, "A, row by row from the lowest bits"),
            "b": (matrix, "B, likewise"),
        }

    @cached_property
    def places(self) -> dict[str, int]:
        """Each field's lowest bit."""
        places, place = {}, 0
        for name, (bits, _) in self.fields.items():
            places[name], place = place, place + bits
        return places

    @property
    def words(self) -> int:
        return -(-sum(bits for bits, _ in self.fields.values()) // DATA_BITS)

    def packed(self, values: Mapping[str, int]) -> list[int]:
        """The words, lowest first. A field that is left out is 0."""
        whole = sum(
            value % (1 << self.fields[name][0]) << self.places[name]
            for name, value in values.items()
        )
        return [whole >> DATA_BITS * n & (1 << DATA_BITS) - 1 for n in range(self.words)]

    def field(self, record: Word, name: str) -> Word:
        return (record >> self.places[name]).resized(self.fields[name][0])

    def text(self) -> str:
        rows = [
            (str(self.places[name]), str(bits), name, meaning)
            for name, (bits, meaning) in self.fields.items()
        ]
        return table_text([("from", "bits", "", ""), *rows], gap="  ")
