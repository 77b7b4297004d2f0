"""The register map. The hardware, the header, the manifest and the drivers are all made from it."""

from collections.abc import Sequence
from typing import NamedTuple

from cnn_hdl.emit.text import table_text
from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.logic.word import width_of

_COMMANDS = {
    "run": "start a run",
    "until_settled": "end the run if it settles",
    "send": "send the picture",
    "stop": "stop the run, or give up the load",
    "resume": "count on from DONE and CLOCKS",
    "preset": "set DONE and CLOCKS to STEPS",
}
_CONDITIONS = {
    "busy": "a load, run or send is not over",
    "settled": "the last run ended on no change",
    "error": "the last frame was malformed",
}
RUN, UNTIL_SETTLED, SEND, STOP, RESUME, PRESET = (1 << bit for bit in range(len(_COMMANDS)))
BUSY, SETTLED, ERROR = (1 << bit for bit in range(len(_CONDITIONS)))

_PROGRAM_COMMANDS = {
    "run": "run the program",
    "acknowledge": "lower done and irq",
    "send": "send the result",
    "stop": "stop the run, or give up the load",
}
_PROGRAM_CONDITIONS = {
    "busy": _CONDITIONS["busy"],
    "gave_up": "a loop or a call reached LIMIT",
    "error": _CONDITIONS["error"],
    "done": "a run has ended; irq shows this too",
    "stopped": "a stop cut the last run short",
}
ACKNOWLEDGE, GAVE_UP, DONE, STOPPED = 1 << 1, 1 << 1, 1 << 3, 1 << 4
STATEMENT_BITS = DATA_BITS // 2


_BAD_SIZE = "bad_size", "the size is not legal, so the last legal one holds"
_BAD_PROGRAM = "bad_program", "a program was too long, illegal, or written out of turn"
_NEW_PROGRAM = "new_program", "empty the instruction store"
NEW_PROGRAM, BAD_PROGRAM = 1 << 4, 1 << 6


class Register(NamedTuple):
    """Each of its flags, or else the register itself, is a port of the hardware by that name."""

    name: str
    access: str  # "read", "write" or "both"; a flag that is only written is high for one clock
    meaning: str = ""
    flags: tuple[tuple[str, str], ...] = ()  # each one's name and meaning, from bit 0 up
    bits: int = DATA_BITS
    constant: int | None = None
    reset: int = 0  # of one that is written
    upper_half: tuple[str, str] | None = None  # a number beside the flags: its name and meaning
    signed: bool = False  # in two's complement. A read extends the sign
    fraction_bits: int = 0  # it stands for its code over 2 to this power

    @property
    def span(self) -> range:
        """The codes that it can hold."""
        half = 1 << self.bits - 1
        return range(-half, half) if self.signed else range(2 * half)


class RegisterMap:
    def __init__(self, registers: Sequence[Register]) -> None:
        self.registers = registers
        self.addresses = {each.name: 4 * number for number, each in enumerate(registers)}
        self.address_bits = width_of(4 * len(registers) - 1)

    def mask(self, register: str, flag: str) -> int:
        flags = next(each.flags for each in self.registers if each.name == register)
        return 1 << list(dict(flags)).index(flag)

    def text(self) -> str:
        rows = [("address", "", "access", "reset", "")]
        for each in self.registers:
            bits = [
                f"bit {bit} {flag}: {meaning}" for bit, (flag, meaning) in enumerate(each.flags)
            ]
            if each.upper_half:
                bits.append("bits 31:16 {}: {}".format(*each.upper_half))
            number = f", times {1 << each.fraction_bits}, in {each.bits} signed bits"
            first, *others = bits or [each.meaning + (number if each.signed else "")]
            address = f"0x{self.addresses[each.name]:02x}"
            rows.append((address, each.name, each.access, str(each.constant or each.reset), first))
            rows += [("", "", "", "", line) for line in others]
        return table_text(rows, gap="  ")


def size_registers(width: int, height: int, resizable: bool) -> list[Register]:
    """All 32 bits are kept, so that no illegal size can look like a legal one."""
    if resizable:
        return [
            Register("WIDTH", "both", "the columns of the next picture", reset=width),
            Register("HEIGHT", "both", "the rows of the next picture", reset=height),
        ]
    return [Register("WIDTH", "read", constant=width), Register("HEIGHT", "read", constant=height)]


def stream_registers(size: Sequence[Register], settings: Sequence[Register]) -> RegisterMap:
    conditions = [("error", _CONDITIONS["error"]), *_size_condition(size)]
    return RegisterMap(
        [
            Register("HOLD", "both", "while 1, frames keep the settings that they have", bits=1),
            Register("STATUS", "read", flags=tuple(conditions)),
            *size,
            *settings,
        ]
    )


def frame_registers(size: Sequence[Register], cells: int, unit: str) -> RegisterMap:
    """`unit` is what STEPS and DONE count."""
    return RegisterMap(
        [
            Register("CONTROL", "write", flags=tuple(_COMMANDS.items())),
            Register("STATUS", "read", flags=(*_CONDITIONS.items(), *_size_condition(size))),
            Register("STEPS", "both", "a run ends when DONE reaches this"),
            Register("DONE", "read", f"how many {unit}s the last run took"),
            Register(
                "POPULATION", "read", "the cells above 0, when not busy", bits=width_of(cells)
            ),
            Register("CLOCKS", "read", "how long the last run took"),
            *size,
        ]
    )


def program_registers(
    size: Sequence[Register],
    limit: int,
    identity: int,
    parameters: Sequence[Register] = (),
    loadable: bool = False,
) -> RegisterMap:
    """`loadable` is for the universal machine, which holds its program in RAM."""
    commands = [*_PROGRAM_COMMANDS.items()]
    conditions = [*_PROGRAM_CONDITIONS.items(), *_size_condition(size)]
    own = list(parameters)
    if loadable:
        commands.append(_NEW_PROGRAM)
        conditions.append(_BAD_PROGRAM)
        own.append(Register("PROGRAM", "write", "adds a word to the instruction store"))
    statement = "statement", "running now, or left unfinished"
    return RegisterMap(
        [
            Register("CONTROL", "write", flags=tuple(commands)),
            Register("STATUS", "read", flags=tuple(conditions), upper_half=statement),
            Register("LIMIT", "both", "the most rounds of a while loop or of a call", reset=limit),
            Register("ID", "read", "a hash of what was generated", constant=identity),
            Register("CLOCKS", "read", "how long the last run took"),
            *size,
            *own,
        ]
    )


def _size_condition(size: Sequence[Register]) -> list[tuple[str, str]]:
    return [_BAD_SIZE] if size[0].constant is None else []
