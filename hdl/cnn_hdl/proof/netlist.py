"""A flattened array, from which the logic behind one cell's registers can be cut."""

from typing import Any

from cnn_hdl.logic.grid import stored_bit
from cnn_hdl.proof.cone import Cone
from cnn_hdl.proof.flat import FOR_SAT, Bit, Gate, drivers, pins
from cnn_hdl.proof.formula import Cell
from cnn_hdl.proof.specification import Specification
from cnn_model import InputError

_LOWERING = """
{to_bits}
setattr -set keep 1 {stored}
opt_clean -purge
"""
# A gate of a row spans all its cells, so it is cut into bits, and those that are masked go.
_TO_BITS = "simplemap t:$and t:$or t:$xor t:$not t:$mux; opt_expr -keepdc t:$_AND_ t:$_OR_ t:$_NOT_"


def lowering(spec: Specification) -> str:
    nets = (net for plane in spec.planes for net in _nets_of(spec, plane))
    stored = " ".join(f"w:{net}[[]*" for net in nets)
    return FOR_SAT + _LOWERING.format(stored=stored, to_bits=_TO_BITS if spec.in_rows else "")


def _nets_of(spec: Specification, plane: str) -> list[str]:
    """The top module's arrays of nets that hold a plane."""
    bits = spec.encodings[plane].bits
    return [stored_bit(plane, place) for place in range(bits)] if spec.in_rows else [plane]


class Netlist:
    def __init__(self, spec: Specification, module: dict[str, Any]) -> None:
        self._spec, self._nets = spec, module["netnames"]
        self._drivers, self._state = drivers(module), " and ".join(spec.planes)
        self._controls = {name: self._bits(name, 1) for name in spec.controls if name in self._nets}
        self._words: dict[tuple[str, Cell], list[Bit]] = {}
        for plane in spec.planes:
            for cell in spec.cells:
                self._words[plane, cell] = self._stored(plane, *cell)
            for col, word in enumerate(self._row(f"{plane}_in", plane)):
                self._words[plane, (spec.height, col)] = word
        self._owners = {bit: key for key, word in self._words.items() for bit in word}
        if len(self._owners) != sum(map(len, self._words.values())):
            raise InputError("cannot prove Verilog in which cells share a register")
        for plane in spec.system.updated:
            top_row = [self._words[plane, (0, col)] for col in range(spec.width)]
            if self._row(f"{plane}_out", plane) != top_row:
                raise InputError(
                    f"cannot prove Verilog whose {plane}_out is not wired to the top row of {plane}"
                )

    def cone(self, centre: Cell) -> Cone:
        outputs = {
            f"next_{plane}": [self._next(bit) for bit in self._words[plane, centre]]
            for plane in self._spec.planes
        }
        gates, words = self._behind([bit for bits in outputs.values() for bit in bits])
        reads = {self._spec.seen_from(centre, *key): self._words[key] for key in words}
        return Cone.of(self._controls, reads, outputs, gates)

    @property
    def controls(self) -> list[str]:
        return list(self._controls)

    def _behind(self, bits: list[Bit]) -> tuple[list[Gate], list[tuple[str, Cell]]]:
        """The gates that lead to these bits, and the words that those start from."""
        gates: dict[int, Gate] = {}
        words: dict[tuple[str, Cell], None] = {}
        while bits:
            bit = bits.pop()
            if bit in self._owners:
                words[self._owners[bit]] = None
            elif (gate := self._drivers.get(bit)) and id(gate) not in gates:
                if "Q" in gate["connections"]:
                    raise InputError(
                        f"cannot prove Verilog that holds state other than {self._state}"
                    )
                gates[id(gate)] = gate
                bits += pins(gate, "input")
        return list(gates.values()), list(words)

    def _next(self, bit: Bit) -> Bit:
        gate, clock = self._drivers.get(bit), self._bits("clk", 1)
        if not gate or gate["type"] != "$_DFF_P_" or gate["connections"]["C"] != clock:
            raise InputError(
                f"cannot prove Verilog that does not hold {self._state} in registers that change "
                "only at the rising edge of clk"
            )
        return gate["connections"]["D"][0]

    def _stored(self, plane: str, row: int, col: int) -> list[Bit]:
        spec = self._spec
        if spec.in_rows:
            return [self._bits(f"{net}[{row}]", spec.width)[col] for net in _nets_of(spec, plane)]
        return self._bits(f"{plane}[{row * spec.width + col}]", spec.encodings[plane].bits)

    def _row(self, port: str, plane: str) -> list[list[Bit]]:
        size = self._spec.encodings[plane].bits
        bits = self._bits(port, size * self._spec.width)
        return [bits[start : start + size] for start in range(0, len(bits), size)]

    def _bits(self, name: str, width: int) -> list[Bit]:
        bits = self._nets.get(name, {}).get("bits", [])
        if len(bits) != width:
            raise InputError(f"the proof needs the top module's {width}-bit net {name}")
        return bits
