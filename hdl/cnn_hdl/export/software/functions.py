"""The driver's functions. A map gets each one whose registers and flags it has.

They are written with the prefixes `dtcnn_` and `DTCNN_`, which become the design's own.
"""

from collections.abc import Iterable, Iterator
from textwrap import dedent
from typing import NamedTuple

from cnn_hdl.export.software.errors import Error, flags_of, reported
from cnn_hdl.export.software.fields import codes_of
from cnn_hdl.interface.registers import RegisterMap

_CORE = "const dtcnn_core *core"


class Function(NamedTuple):
    about: str
    result: str
    name: str
    parameters: tuple[str, ...]
    body: str


def functions_for(registers: RegisterMap) -> list[Function]:
    return [*_access(), *_probe(registers), *_settings(registers), *_work(registers)]


def error_text(errors: Iterable[Error]) -> Function:
    cases = [f'case DTCNN_E_{each.name}: return "{each.text}";' for each in errors]
    return _function(
        "What an error code means.",
        "const char *error_text",
        ["dtcnn_error error"],
        'switch (error) {\ncase DTCNN_OK: return "no error";',
        *cases,
        '}\nreturn "unknown error";',
    )


def _access() -> Iterator[Function]:
    yield _function(
        "A core whose registers are mapped at this base, as uncached device memory.",
        "dtcnn_core at",
        ["volatile void *base"],
        "dtcnn_core core = {(volatile uint32_t *)base, NULL, NULL, NULL};",
        "return core;",
    )
    yield _function(
        "A core that your own functions reach. Each gets the context and a byte address, and "
        "returns when the bus has answered.",
        "dtcnn_core through",
        ["dtcnn_reader reader", "dtcnn_writer writer", "void *context"],
        "dtcnn_core core = {NULL, reader, writer, context};",
        "return core;",
    )
    yield _function(
        "Read any register. Cast a signed one to int32_t.",
        "uint32_t read",
        [_CORE, "uint32_t address"],
        "return core->reader ? core->reader(core->context, address) : core->base[address / 4];",
    )
    yield _function(
        "Write any register, with no check.",
        "void write",
        [_CORE, "uint32_t address", "uint32_t value"],
        """
        if (core->writer) core->writer(core->context, address, value);
        else core->base[address / 4] = value;
        """,
    )
    yield _function(
        "STATUS, for the masks above.",
        "uint32_t status",
        [_CORE],
        "return dtcnn_read(core, DTCNN_REG_STATUS);",
    )


def _probe(registers: RegisterMap) -> Iterator[Function]:
    if names := [each.name for each in registers.registers if each.constant is not None]:
        differs = "dtcnn_read(core, DTCNN_REG_{0}) != DTCNN_{0}"
        yield _function(
            f"Check the registers that never change: {', '.join(names)}.",
            "dtcnn_error probe",
            [_CORE],
            *(_refuse(differs.format(name), "WRONG_CORE") for name in names),
            "return DTCNN_OK;",
        )


def _settings(registers: RegisterMap) -> Iterator[Function]:
    flags, holds = flags_of(registers), "HOLD" in registers.addresses
    yield _set(registers)
    if holds:
        yield _function(
            "While held, frames keep the settings that they have. Hold, set several and let go, "
            "and one frame takes them all.",
            "void hold",
            [_CORE, "bool held"],
            "dtcnn_write(core, DTCNN_REG_HOLD, held);",
        )
    if "bad_size" in flags:
        yield _set_size(holds)
    yield _load(registers)


def _set(registers: RegisterMap) -> Function:
    by_codes: dict[range, list[str]] = {}
    for each in registers.registers:
        if each.access == "both":
            by_codes.setdefault(codes_of(each), []).append(each.name)
    cases = []
    for codes, names in by_codes.items():
        cases += [f"case DTCNN_REG_{name}:" for name in names]
        cases.append(f"    if (code < {codes[0]}LL || code > {codes[-1]}LL) return DTCNN_E_RANGE;")
        cases.append("    break;")
    return _function(
        "Write one register that can be read back, if the code fits it.",
        "dtcnn_error set",
        [_CORE, "uint32_t address", "int64_t code"],
        "\n".join(["switch (address) {", *cases]),
        """
        default:
            return DTCNN_E_ADDRESS;
        }
        dtcnn_write(core, address, (uint32_t)code);
        return DTCNN_OK;
        """,
    )


def _set_size(holds: bool) -> Function:
    return _function(
        "Set the size of the next picture. If the core refuses it, the old size is put back.",
        "dtcnn_error set_size",
        [_CORE, "uint32_t width", "uint32_t height"],
        """
        const uint32_t old_width = dtcnn_read(core, DTCNN_REG_WIDTH);
        const uint32_t old_height = dtcnn_read(core, DTCNN_REG_HEIGHT);
        """,
        holds * "const bool was_held = dtcnn_read(core, DTCNN_REG_HOLD) != 0;",
        holds * "dtcnn_hold(core, true);",
        """
        dtcnn_write(core, DTCNN_REG_WIDTH, width);
        dtcnn_write(core, DTCNN_REG_HEIGHT, height);
        const bool refused = (dtcnn_status(core) & DTCNN_STATUS_BAD_SIZE) != 0;
        if (refused) {
            dtcnn_write(core, DTCNN_REG_WIDTH, old_width);
            dtcnn_write(core, DTCNN_REG_HEIGHT, old_height);
        }
        """,
        holds * "dtcnn_hold(core, was_held);",
        "return refused ? DTCNN_E_BAD_SIZE : DTCNN_OK;",
    )


def _load(registers: RegisterMap) -> Function:
    has_a_store = "new_program" in flags_of(registers)
    writable = [each.name for each in registers.registers if each.access != "read"]
    refusals = [each for each in reported(registers) if each.flag in ("bad_size", "bad_program")]
    return _function(
        "Write a list that dtcnn words made, in order. With a bad address in it, nothing is "
        f"written.{has_a_store * ' The core must be idle.'}",
        "dtcnn_error load",
        [_CORE, "const dtcnn_word *words", "size_t count"],
        has_a_store * _refuse("dtcnn_status(core) & DTCNN_STATUS_BUSY", "BUSY"),
        "\n".join(
            [
                "for (size_t i = 0; i < count; i++) {",
                "    switch (words[i].address) {",
                *(f"    case DTCNN_REG_{name}:" for name in writable),
            ]
        ),
        """
                break;
            default:
                return DTCNN_E_ADDRESS;
            }
        }
        for (size_t i = 0; i < count; i++)
            dtcnn_write(core, words[i].address, words[i].value);
        """,
        _verdict(refusals),
    )


def _work(registers: RegisterMap) -> Iterator[Function]:
    flags = flags_of(registers)
    yield _function(
        "The first fault that STATUS reports, if any.",
        "dtcnn_error check",
        [_CORE],
        _verdict(reported(registers)),
    )
    if "STEPS" in registers.addresses:
        for name, about, command in (
            ("run", "Start a run of that length.", ["RUN"]),
            ("settle", "Start a run that ends sooner if it settles.", ["RUN", "UNTIL_SETTLED"]),
        ):
            yield _function(
                f"{about} It follows a load that is under way, and is ignored during a run.",
                f"void {name}",
                [_CORE, "uint32_t steps"],
                "dtcnn_write(core, DTCNN_REG_STEPS, steps);",
                _command(*command),
            )
    for flag, about in (
        ("run", "Start a run. It follows a load that is under way, and is ignored during a run."),
        ("send", "Send the result on m_axis, after any load or run that is under way."),
        ("stop", "End a run after the pass that is under way, or give up a load."),
        ("acknowledge", "Lower irq, and STATUS's done."),
    ):
        if flag in flags and (flag != "run" or "STEPS" not in registers.addresses):
            yield _function(about, f"void {flag}", [_CORE], _command(flag.upper()))
    if "busy" in flags:
        yield from _waits()


def _waits() -> Iterator[Function]:
    yield _function(
        "Read STATUS until no load, run or send is under way, but at most that many times.",
        "dtcnn_error wait_idle",
        [_CORE, "uint32_t polls"],
        """
        for (; polls > 0; polls--)
            if (!(dtcnn_status(core) & DTCNN_STATUS_BUSY)) return DTCNN_OK;
        return DTCNN_E_TIMEOUT;
        """,
    )
    yield _function(
        "Wait in the same way for a run, and then check how it went.",
        "dtcnn_error wait",
        [_CORE, "uint32_t polls"],
        "const dtcnn_error error = dtcnn_wait_idle(core, polls);",
        "return error ? error : dtcnn_check(core);",
    )


def _command(*flags: str) -> str:
    masks = " | ".join(f"DTCNN_CONTROL_{flag}" for flag in flags)
    return f"dtcnn_write(core, DTCNN_REG_CONTROL, {masks});"


def _refuse(condition: str, error: str) -> str:
    return f"if ({condition})\n    return DTCNN_E_{error};"


def _verdict(faults: list[Error]) -> str:
    """Return the first of these that STATUS reports."""
    lines = ["const uint32_t status = dtcnn_status(core);"] if faults else []
    for each in faults:
        mask = f"DTCNN_STATUS_{each.flag}".upper()
        lines.append(f"if (status & {mask}) return DTCNN_E_{each.name};")
    return "\n".join([*lines, "return DTCNN_OK;"])


def _function(about: str, declared: str, parameters: list[str], *pieces: str) -> Function:
    """`declared` is the result's type and then the name. An empty piece of the body is left out."""
    name = declared.split()[-1].lstrip("*")
    body = "\n".join(dedent(piece).strip("\n") for piece in pieces if piece)
    return Function(about, declared.removesuffix(name), name, tuple(parameters), body)
