"""The driver's error codes. Each has the same number in every driver that has it."""

from typing import NamedTuple

from cnn_hdl.interface.registers import RegisterMap


class Error(NamedTuple):
    name: str
    number: int
    text: str
    flag: str | None = None  # of STATUS, that reports it


# Where STATUS reports several, the first here is the likeliest cause of the others.
ERRORS = (
    Error("ADDRESS", -1, "no register at that address can be set"),
    Error("RANGE", -2, "the value does not fit the register"),
    Error("WRONG_CORE", -3, "this driver was made for another core"),
    Error("TIMEOUT", -4, "the core was still busy at the last poll"),
    Error("BUSY", -5, "the core is busy; wait for it, or stop it"),
    Error("BAD_SIZE", -6, "the core cannot take that size", "bad_size"),
    Error("BAD_PROGRAM", -7, "the program is too long, or illegal", "bad_program"),
    Error("BAD_FRAME", -8, "the last frame was malformed or cut short", "error"),
    Error("STOPPED", -9, "a stop cut the last run short", "stopped"),
    Error("GAVE_UP", -10, "a loop or a call reached LIMIT", "gave_up"),
)


def flags_of(registers: RegisterMap) -> set[str]:
    """Those that command the core, and those that report on it."""
    own = (each for each in registers.registers if each.name in ("CONTROL", "STATUS"))
    return {flag for each in own for flag, _ in each.flags}


def reported(registers: RegisterMap) -> list[Error]:
    return [each for each in ERRORS if each.flag in flags_of(registers)]
