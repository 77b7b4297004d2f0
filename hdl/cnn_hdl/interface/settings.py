"""What a manifest says of all that software can set."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from cnn_hdl.interface.programmable import WEIGHT_BITS, Programmable
from cnn_hdl.interface.registers import Register
from cnn_model.errors import InputError
from cnn_model.fixed import whole


@dataclass(frozen=True, kw_only=True)
class Resizing:
    """The generated size is the greatest."""

    smallest: tuple[int, int]
    bad_size: int  # its mask in STATUS
    growth: tuple[int, int] = (0, 0)  # the clocks that the timing gains for a beat, and for a row


@dataclass(frozen=True, kw_only=True)
class Store:
    """The universal machine's room for a program."""

    memories: int
    instructions: int
    idle_clocks: int  # of an instruction that makes no pass
    pass_clocks: tuple[int, int]  # of one that does, at the generated size: bounded, and wrapped


@dataclass(frozen=True, kw_only=True)
class Settings:
    subject: str  # the generated template or program, as TOML
    registers: Mapping[str, Register]  # those that hold settings
    resizing: Resizing | None = None
    parameters: Mapping[str, str] = field(default_factory=dict)  # each one's register
    programmable: Programmable | None = None
    store: Store | None = None

    def to_json(self) -> dict[str, Any]:
        kept = ("bits", "signed", "fraction_bits", "reset")
        parts = {key: getattr(self, key) for key in ("resizing", "programmable", "store")}
        return {
            "subject": self.subject,
            "registers": {
                name: {key: getattr(each, key) for key in kept}
                for name, each in self.registers.items()
            },
            "parameters": dict(self.parameters),
            **{key: part and _with_lists(asdict(part)) for key, part in parts.items()},
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Settings":
        if not isinstance(stored["subject"], str):
            raise InputError("the subject of the settings must be text")
        registers = {
            name: Register(
                name,
                "both",
                bits=whole(each["bits"], "a register's bits", 1, 32),
                signed=bool(each["signed"]),
                fraction_bits=whole(each["fraction_bits"], "a register's fraction_bits", 0, 32),
                reset=whole(each["reset"], "a register's reset", -(1 << 31), (1 << 32) - 1),
            )
            for name, each in stored["registers"].items()
        }
        if unknown := set(stored["parameters"].values()) - set(registers):
            raise InputError(
                f"a parameter is in the register {min(unknown)!r}, which is not listed"
            )
        return cls(
            subject=stored["subject"],
            registers=registers,
            parameters=stored["parameters"],
            resizing=stored["resizing"] and Resizing(**_counts(stored["resizing"])),
            programmable=stored["programmable"] and _programmable(**stored["programmable"]),
            store=stored["store"] and Store(**_counts(stored["store"])),
        )


def _programmable(pictures: list[str], **numbers: int) -> Programmable:
    whole(numbers["weight_bits"], "weight_bits", WEIGHT_BITS[0], WEIGHT_BITS[-1])
    for key, number in numbers.items():
        whole(number, key, 0, 32)
    return Programmable(pictures=tuple(pictures), **numbers)


def _with_lists(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: list(each) if isinstance(each, tuple) else each for key, each in fields.items()}


def _counts(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Whole numbers, and pairs of them."""

    def count(value: Any, key: str) -> int | tuple[int, int]:
        if not isinstance(value, list):
            return whole(value, key, 0)
        first, second = (whole(each, key, 0) for each in value)
        return first, second

    return {key: count(value, key) for key, value in stored.items()}
