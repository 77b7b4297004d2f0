"""From the registers that software writes to the settings that a picture is worked with."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

from cnn_hdl.buses.registers import port_of, registers
from cnn_hdl.interface.buses import DATA_BITS, axi_lite
from cnn_hdl.interface.registers import Register, RegisterMap, size_registers
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, clocked_circuit
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word, width_of
from cnn_model.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """Those that a resizable design takes."""

    smallest: tuple[int, int]
    largest: tuple[int, int]
    lanes: int
    most_pictures: int = 1  # in a frame
    pictures: int = 1  # after a reset

    def __post_init__(self) -> None:
        (width, height), lanes = self.largest, self.lanes
        if lanes.bit_count() > 1 or width % lanes:
            raise InputError(
                f"--resizable needs --lanes to be a power of two that divides the width, "
                f"and {lanes} is not, at width {width}"
            )
        if width < self.smallest[0] or height < self.smallest[1]:
            least = "{}x{}".format(*self.smallest)
            raise InputError(f"this design is resizable from {least} up, not at {width}x{height}")

    @property
    def registers(self) -> list[Register]:
        inputs = Register("INPUTS", "both", "the pictures in a frame", reset=self.pictures)
        return size_registers(*self.largest, True) + ([inputs] if self.most_pictures > 1 else [])

    @property
    def after_a_reset(self) -> dict[str, int]:
        """By the name of each setting."""
        values = {"beats": self.largest[0] // self.lanes, "rows": self.largest[1]}
        return values | ({"pictures": self.pictures} if self.most_pictures > 1 else {})

    def text(self) -> str:
        (width, height), (least_width, least_height) = self.largest, self.smallest
        multiple = f", a multiple of {self.lanes}" if self.lanes > 1 else ""
        inputs = f"\nINPUTS may be 1 to {self.most_pictures}." if self.most_pictures > 1 else ""
        return (
            f"WIDTH may be {least_width} to {width}{multiple}, and HEIGHT {least_height} to "
            f"{height}. The clocks above are for the greatest.{inputs}"
        )


def place_registers(circuit: Circuit, prefix: str, register_map: RegisterMap) -> None:
    circuit.bundle(axi_lite(register_map.address_bits))
    circuit.instance(registers(f"{prefix}_registers", register_map), "registers")


def asked_size(circuit: Circuit, prefix: str, sizes: Sizes) -> dict[str, Word]:
    """The last legal size that the registers have held."""
    circuit.instance(_size_check(f"{prefix}_size_check", sizes), "size_check")
    most = sizes.after_a_reset | (
        {"pictures": sizes.most_pictures} if sizes.most_pictures > 1 else {}
    )
    return {name: circuit[f"asked_{name}"].at_most(top) for name, top in most.items()}


def taken(
    circuit: Circuit, when: Word, asked: Mapping[str, Word], prefix: str = ""
) -> dict[str, Word]:
    """A copy of each word, which follows it only while `when` is high."""
    latching = Clocked(circuit, when)
    return {
        name: latching.drive(circuit.net(prefix + name, word.top), word)
        for name, word in asked.items()
    }


def _size_check(name: str, sizes: Sizes) -> Module:
    circuit, clocked = clocked_circuit()
    spans = [
        *zip(sizes.smallest, sizes.largest, (sizes.lanes, 1), strict=True),
        (1, sizes.most_pictures, 1),
    ]
    faults, asked = [], []
    for register, (least, most, unit) in zip(sizes.registers, spans, strict=False):
        what, bits = register.name.lower(), width_of(most)
        value = circuit.vector(port_of(register), DATA_BITS, port="input")
        low, places = value.resized(bits), unit.bit_length() - 1
        spare = Word.join(value >> bits, *([value.resized(places)] if places else []))
        faults += [
            circuit.not_(f"{what}_has_stray_bits", circuit.equals(f"{what}_is_tidy", spare, 0)),
            circuit.not_(f"{what}_is_too_small", circuit.at_least(f"{what}_is_enough", low, least)),
            circuit.at_least(f"{what}_is_too_great", low, most + 1),
        ]
        asked.append((low >> places).at_most(most // unit))
    illegal = reduce(lambda a, b: circuit.or_("illegal", a, b), faults)
    circuit.output("bad_size", clocked.register("was_illegal", illegal))
    if_legal = clocked.when(circuit.not_("legal", illegal))
    for (setting, reset), word in zip(sizes.after_a_reset.items(), asked, strict=True):
        out = circuit.net(f"asked_{setting}", word.top, port="output")
        if_legal.drive(out, word, Word.constant(reset))
    return circuit.finish(name, f"{name}: keeps the last legal size, and flags any other.")
