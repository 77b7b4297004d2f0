"""Where a template's file asks for a map, for an error about that map to point at."""

import os
import re
from pathlib import Path

from cnn_model.files.source import read_source

# A key of a TOML file, or a setting in the comments of a .tem file.
_ASKS_FOR = {
    "bias_map": re.compile(r"^[^#%]*\bbias_map\s*=|(?i:^\s*%.*\bBiasMap\s*:)"),
    "mask": re.compile(r"^[^#%]*\bmask\s*=|(?i:^\s*%.*\bFixedStateMap\s*:)"),
}


def place_of_map(key: str, template: str) -> str | None:
    """FILE:LINE of "bias_map" or "mask", if `template` is the path of a file that has it."""
    if not os.path.isfile(template):  # noqa: PTH113
        return None
    with Path(template).open("rb") as file:
        lines = read_source(file, template).text.split("\n")
    found = (number for number, line in enumerate(lines, 1) if _ASKS_FOR[key].search(line))
    return next((f"{template}:{number}" for number in found), None)
