"""A register map in SystemRDL 2.0. It defines no property, so several fit in one system."""

from cnn_hdl.emit.text import indent
from cnn_hdl.export.software.fields import Field, fields_of, meaning_of
from cnn_hdl.export.software.text import comment, rdl_string
from cnn_hdl.interface.buses import DATA_BITS
from cnn_hdl.interface.registers import Register, RegisterMap

_READ = "sw = r; hw = w;"


def system_rdl(top: str, registers: RegisterMap, origin: str) -> str:
    parts = [
        f"littleendian;\ndefault regwidth = {DATA_BITS};",
        *(_register(each, registers.addresses[each.name]) for each in registers.registers),
    ]
    about = comment(f"{top}: the registers behind s_axil.", origin)
    body = indent("\n\n".join(parts))
    return f"{about}\n\naddrmap {top} {{\n{body}\n}};\n"


def _register(register: Register, address: int) -> str:
    reset = register.reset if register.constant is None else register.constant
    fields = fields_of(register) or [Field("VALUE", meaning_of(register), 0, register.bits)]
    lines = [_field(each, _access(register), reset) for each in fields]
    if register.flags and register.meaning:
        lines.insert(0, f"desc = {rdl_string(register.meaning)};")
    if register.signed and register.bits < DATA_BITS:  # bits in no field would have to read as 0
        sign = Field("SIGN", "copies of VALUE's top bit", register.bits, DATA_BITS - register.bits)
        lines.append(_field(sign, _READ, reset))
    body = indent("\n".join(lines))
    return f"reg {{\n{body}\n}} {register.name} @ 0x{address:02x};"


def _access(register: Register) -> str:
    if register.constant is not None:
        return "sw = r; hw = na;"
    if register.access == "write":
        return f"sw = w; hw = r; {'singlepulse' if register.flags else 'swacc'};"
    return _READ if register.access == "read" else "sw = rw; hw = r;"


def _field(field: Field, access: str, reset: int) -> str:
    """`reset` is the whole register's."""
    place = f"{field.name}[{field.low + field.bits - 1}:{field.low}]"
    described = f" desc = {rdl_string(field.meaning)};" if field.meaning else ""
    return f"field {{ {access}{described} }} {place} = 0x{(reset & field.mask) >> field.low:x};"
