"""The options that leave something to be set at run time."""

from dataclasses import dataclass

from cnn_hdl.interface.programmable import DEFAULT_WEIGHT_BITS, WEIGHT_BITS
from cnn_model import InputError
from cnn_model.fixed import whole

_DEFAULT_MEMORIES, _MOST_MEMORIES = 6, 32
_DEFAULT_INSTRUCTIONS, _MOST_INSTRUCTIONS = 128, 8192


@dataclass(frozen=True, kw_only=True)
class RunTime:
    """As the user gave them. Each is a keyword of `Stream` and `Frame`, and a flag."""

    resizable: bool = False
    programmable: bool = False
    fix_parameters: bool = False
    weight_bits: int | None = None
    memories: int | None = None
    instructions: int | None = None

    def check(self, architecture: str, is_a_program: bool) -> None:
        """Refuse an option that would have no effect."""
        is_universal = self.programmable and architecture == "frame"
        needs = {
            "weight_bits": (self.programmable, "--programmable"),
            "memories": (is_universal, "--arch frame --programmable"),
            "instructions": (is_universal, "--arch frame --programmable"),
            "fix_parameters": (
                is_a_program and not self.programmable,
                "a program, and a design that is not --programmable",
            ),
        }
        for option in self._given:
            is_met, what = needs.get(option, (True, ""))
            if not is_met:
                raise InputError(f"{_flag(option)} needs {what}")

    @property
    def bits_of_a_weight(self) -> int:
        bits = DEFAULT_WEIGHT_BITS if self.weight_bits is None else self.weight_bits
        return whole(bits, "weight_bits", WEIGHT_BITS[0], WEIGHT_BITS[-1])

    @property
    def memory_count(self) -> int:
        count = _DEFAULT_MEMORIES if self.memories is None else self.memories
        return whole(count, "memories", 1, _MOST_MEMORIES)

    @property
    def instruction_count(self) -> int:
        count = _DEFAULT_INSTRUCTIONS if self.instructions is None else self.instructions
        return whole(count, "instructions", 2, _MOST_INSTRUCTIONS)

    def flags(self) -> list[str]:
        return [
            _flag(option) if value is True else f"{_flag(option)} {value}"
            for option, value in self._given.items()
        ]

    @property
    def _given(self) -> dict[str, int]:
        options = vars(self).items()
        return {key: value for key, value in options if value is not None and value is not False}


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"
