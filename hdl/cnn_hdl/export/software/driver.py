"""A C99 driver for a register map. Its names start with the design's, so drivers link together."""

import re
from collections.abc import Iterator

from cnn_hdl.emit.text import indent, table_text
from cnn_hdl.export.software.errors import ERRORS, Error
from cnn_hdl.export.software.fields import fields_of, meaning_of
from cnn_hdl.export.software.functions import Function, error_text, functions_for
from cnn_hdl.export.software.text import comment
from cnn_hdl.interface.registers import RegisterMap

_Define = tuple[str, str, str]  # a name after the prefix, a value and a note

_ACCESS = {"read": "read", "write": "write", "both": "read, write"}
_TYPES = """\
typedef uint32_t (*dtcnn_reader)(void *context, uint32_t address);
typedef void (*dtcnn_writer)(void *context, uint32_t address, uint32_t value);

/* How to reach one core. The driver keeps no other state, and takes no lock. */
typedef struct {
    volatile uint32_t *base;
    dtcnn_reader reader;
    dtcnn_writer writer;
    void *context;
} dtcnn_core;

/* One write to a register. */
typedef struct {
    uint32_t address;
    uint32_t value;
} dtcnn_word;"""


def driver_header(top: str, registers: RegisterMap, origin: str, fingerprint: int) -> str:
    guard = f"DTCNN_DRIVER_{top}_H"
    identity = "FINGERPRINT", f"0x{fingerprint:08x}u", "which a header of words must match"
    sections = {
        "What was generated.": [identity, *_constants(registers)],
        "The registers' byte addresses.": [*_addresses(registers)],
        "The masks of their fields.": [*_masks(registers)],
        "The code that stands for 1.0 in each setting.": [*_scales(registers)],
    }
    errors = [("DTCNN_OK", "= 0")] + [
        (f"DTCNN_E_{each.name}", f"= {each.number}") for each in _errors(registers)
    ]
    enumerators = indent(",\n".join(map(" ".join, errors)))
    return _file(
        comment(f"{top}: a driver in C99, which C++ can use too. {top}.v has the timing.", origin),
        f"#ifndef {guard}\n#define {guard}",
        "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>",
        '#ifdef __cplusplus\nextern "C" {\n#endif',
        *(f"{comment(title)}\n{_defines(top, rows)}" for title, rows in sections.items() if rows),
        _named(top, f"typedef enum {{\n{enumerators}\n}} dtcnn_error;"),
        _named(top, _TYPES),
        *(f"{comment(each.about)}\n{_signature(top, each)};" for each in _functions(registers)),
        "#ifdef __cplusplus\n}\n#endif",
        "#endif",
    )


def driver_source(top: str, registers: RegisterMap, origin: str) -> str:
    return _file(
        comment(f"{top}: the driver. {top}.h describes each function.", origin),
        f'#include "{top}.h"',
        *(
            f"{_signature(top, each)}\n{{\n{indent(_named(top, each.body))}\n}}"
            for each in _functions(registers)
        ),
    )


def _functions(registers: RegisterMap) -> list[Function]:
    return [*functions_for(registers), error_text(_errors(registers))]


def _errors(registers: RegisterMap) -> list[Error]:
    """Those that this map's functions can return."""
    code = "".join(each.body for each in functions_for(registers))
    return [each for each in ERRORS if f"DTCNN_E_{each.name}" in code]


def _constants(registers: RegisterMap) -> Iterator[_Define]:
    for each in registers.registers:
        if each.name == "ID":
            yield each.name, f"0x{each.constant:08x}u", ""
        elif each.constant is not None:
            yield each.name, f"{each.constant}u", ""
        elif each.name in ("WIDTH", "HEIGHT"):
            yield f"MAX_{each.name}", f"{each.reset}u", ""


def _addresses(registers: RegisterMap) -> Iterator[_Define]:
    """The kind comes before a register's name, so that no parameter's name can make a clash."""
    for each in registers.registers:
        note = ": ".join(filter(None, (_ACCESS[each.access], meaning_of(each))))
        yield f"REG_{each.name}", f"0x{registers.addresses[each.name]:02x}u", note


def _masks(registers: RegisterMap) -> Iterator[_Define]:
    for each in registers.registers:
        for field in fields_of(each):
            yield f"{each.name}_{field.name}", f"0x{field.mask:08x}u", field.meaning
            if field.bits > 1:
                yield f"{each.name}_{field.name}_SHIFT", str(field.low), ""


def _scales(registers: RegisterMap) -> Iterator[_Define]:
    for each in registers.registers:
        if each.signed or each.fraction_bits:
            yield f"ONE_{each.name}", str(1 << each.fraction_bits), ""


def _defines(top: str, rows: list[_Define]) -> str:
    return table_text(
        [
            (f"#define {top.upper()}_{name}", value, note and comment(note))
            for name, value, note in rows
        ]
    )


def _signature(top: str, function: Function) -> str:
    """On one line if it fits."""
    start = _named(top, f"{function.result}dtcnn_{function.name}(")
    parameters = [_named(top, each) for each in function.parameters]
    line = f"{start}{', '.join(parameters)})"
    return line if len(line) < 100 else f"{start}\n{indent(', '.join(parameters))})"


def _named(top: str, code: str) -> str:
    return re.sub(r"\b(?:(dtcnn)|DTCNN)(?=_)", lambda found: top if found[1] else top.upper(), code)


def _file(*parts: str) -> str:
    return "\n\n".join(parts) + "\n"
