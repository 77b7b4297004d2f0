"""Names for modules and nets."""

import re
import unicodedata

from cnn_model.errors import InputError

# Tools take a comment that starts with one of these as an order.
_DIRECTIVES = ("verilator", "synthesis", "synopsys", "pragma", "cadence", "ambit")


def identifier(text: str) -> str:
    """Users' text as the start of a name. Callers add a suffix, which rules out keywords."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = "_".join(re.findall(r"[A-Za-z0-9]+", plain))[:48].rstrip("_")
    usable = name[:1].isalpha() and not name.lower().startswith(_DIRECTIVES)
    return name if usable else f"cnn_{name}".rstrip("_")


def is_identifier(text: str) -> bool:
    return re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text) is not None


def checked_name(name: str) -> str:
    if not is_identifier(name):
        raise InputError(f"{name!r} is not a Verilog name")
    return name


def compass(down: int, right: int) -> str:
    """A neighbour's name, such as nw for (-1, -1) and s2e for (2, 1)."""
    moves = (("s" if down > 0 else "n", abs(down)), ("e" if right > 0 else "w", abs(right)))
    return "".join(way if far == 1 else f"{way}{far}" for way, far in moves if far) or "centre"
