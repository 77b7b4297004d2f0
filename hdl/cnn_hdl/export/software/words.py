"""A list of register writes, as a C header for the driver's `load`."""

import json
import zlib
from collections.abc import Mapping, Sequence

from cnn_hdl.emit.text import indent
from cnn_hdl.export.software.text import comment
from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.logic.names import identifier

_HEADER = """\
{about}

#ifndef DTCNN_WORDS_{name}_H
#define DTCNN_WORDS_{name}_H

#include "{top}.h"

#if {TOP}_FINGERPRINT != 0x{fingerprint:08x}u
#error "these words are for another {top}; make them again with dtcnn words"
#endif

#define {NAME}_WIDTH {width}u
#define {NAME}_HEIGHT {height}u
#define {NAME}_COUNT {count}u

static const {top}_word {name}[{NAME}_COUNT] = {{
{rows}
}};

#endif
"""


def fingerprint(manifest: Manifest) -> int:
    """Words are made from the manifest alone, so they suit any design with the same one."""
    stored = manifest.to_json()
    for key in ("generator", "files", "ports"):
        del stored[key]
    return zlib.crc32(json.dumps(stored, sort_keys=True).encode())


def words_header(
    manifest: Manifest,
    words: Sequence[tuple[int, int]],
    *,
    name: str,
    subject: str,
    size: tuple[int, int],
) -> str:
    """The array is `NAME_words`. `subject` is the name of the template or program that it loads."""
    top, array = manifest.top, f"{identifier(name).removesuffix('_words')}_words"
    addresses: Mapping[str, int] = getattr(manifest, "registers", {})
    registers = {address: register for register, address in addresses.items()}
    rows = (f"{{{top.upper()}_REG_{registers[at]}, 0x{value:08x}u}}," for at, value in words)
    return _HEADER.format(
        about=comment(
            f'{array}: loads "{subject}" into {top}. Made by dtcnn words.',
            f"Give it to {top}_load, with {array.upper()}_COUNT.",
        ),
        top=top,
        TOP=top.upper(),
        name=array,
        NAME=array.upper(),
        fingerprint=fingerprint(manifest),
        width=size[0],
        height=size[1],
        count=len(words),
        rows=indent("\n".join(rows)),
    )
