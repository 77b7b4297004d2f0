"""A register as software sees it: flags, and numbers."""

from typing import NamedTuple

from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.interface.registers import Register


class Field(NamedTuple):
    name: str  # in capitals, as no keyword of C or SystemRDL is
    meaning: str
    low: int
    bits: int

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1 << self.low


def fields_of(register: Register) -> list[Field]:
    """Empty for a register that is one number."""
    flags = enumerate(register.flags)
    fields = [Field(name.upper(), meaning, bit, 1) for bit, (name, meaning) in flags]
    if register.upper_half:
        name, meaning = register.upper_half
        fields.append(Field(name.upper(), meaning, DATA_BITS // 2, DATA_BITS // 2))
    return fields


def codes_of(register: Register) -> range:
    """Those that may be written to it."""
    return range(1 << len(register.flags)) if register.flags else register.span


def meaning_of(register: Register) -> str:
    """With its number format, if it is more than a count."""
    scale = f"times {1 << register.fraction_bits}" if register.fraction_bits else ""
    width = f"in {register.bits} signed bits" if register.signed else ""
    return ", ".join(filter(None, (register.meaning, scale, width)))
