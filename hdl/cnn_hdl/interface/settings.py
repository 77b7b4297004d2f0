"""What a manifest says of all that software can set."""

import json
import zlib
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

    def to_json(self, addresses: Mapping[str, int]) -> dict[str, Any]:
        """`addresses` are of all the design's registers. The checksum covers them too."""
        kept = ("bits", "signed", "fraction_bits", "reset")
        parts = {key: getattr(self, key) for key in ("resizing", "programmable", "store")}
        stored = {
            "subject": self.subject,
            "registers": {
                name: {key: getattr(each, key) for key in kept}
                for name, each in self.registers.items()
            },
            "parameters": dict(self.parameters),
            **{key: part and _with_lists(asdict(part)) for key, part in parts.items()},
        }
        text = json.dumps([stored, dict(addresses)], sort_keys=True)
        return stored | {"checksum": zlib.crc32(text.encode())}

    @classmethod
    def from_json(cls, stored: object, addresses: Mapping[str, int]) -> "Settings":
        """A wrong number can look right, and the hardware would take the words made from it."""
        stored = _table(stored, "settings")
        if not isinstance(stored["subject"], str):
            raise InputError("the subject of the settings must be text")
        registers = _table(stored["registers"], "the registers of the settings")
        readers = {"resizing": _resizing, "programmable": _programmable, "store": _store}
        parts: dict[str, Any] = {
            key: read(_table(stored[key], key))
            for key, read in readers.items()
            if stored[key] is not None
        }
        settings = cls(
            subject=stored["subject"],
            registers={
                name: _register(name, _table(each, name)) for name, each in registers.items()
            },
            parameters=_table(stored["parameters"], "parameters"),
            **parts,
        )
        if stored["checksum"] != settings.to_json(addresses)["checksum"]:
            raise InputError(
                "its settings or registers do not match their checksum, so they have been edited "
                "or damaged; generate the design again"
            )
        return settings


def _register(name: str, stored: Mapping[str, Any]) -> Register:
    return Register(
        name,
        "both",
        bits=whole(stored["bits"], f"the bits of {name}", 1, 32),
        signed=stored["signed"],
        fraction_bits=whole(stored["fraction_bits"], f"the fraction_bits of {name}", 0, 32),
        reset=whole(stored["reset"], f"the reset of {name}", -(1 << 31), (1 << 32) - 1),
    )


def _resizing(stored: Mapping[str, Any]) -> Resizing:
    return Resizing(
        smallest=_pair(stored, "smallest"),
        bad_size=whole(stored["bad_size"], "bad_size", 1),
        growth=_pair(stored, "growth"),
    )


def _programmable(stored: Mapping[str, Any]) -> Programmable:
    if not isinstance(stored["pictures"], list):
        raise InputError("pictures must be a list of names")
    counts = ("radius", "weight_frac", "signal_frac", "shift_bits")
    return Programmable(
        pictures=tuple(stored["pictures"]),
        weight_bits=whole(stored["weight_bits"], "weight_bits", WEIGHT_BITS[0], WEIGHT_BITS[-1]),
        **{key: whole(stored[key], key, 0, 32) for key in counts},
    )


def _store(stored: Mapping[str, Any]) -> Store:
    counts = {
        key: whole(stored[key], key, 1) for key in ("memories", "instructions", "idle_clocks")
    }
    return Store(**counts, pass_clocks=_pair(stored, "pass_clocks"))


def _table(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be an object, not {json.dumps(value)}")
    return value


def _pair(stored: Mapping[str, Any], key: str) -> tuple[int, int]:
    if not isinstance(pair := stored[key], list) or len(pair) != 2:
        raise InputError(f"{key} must be a list of two numbers, not {json.dumps(pair)}")
    return whole(pair[0], key, 0), whole(pair[1], key, 0)


def _with_lists(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: list(each) if isinstance(each, tuple) else each for key, each in fields.items()}
