"""A datapath whose weights are settings: a multiplier for each, and sums that cannot overflow."""

import numpy as np

from cnn_hdl.datapath.window import Source, StoredWord, Window
from cnn_hdl.datapath.winograd import EXTRA_BITS, Triple, pair_of_sums
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.programmable import Programmable
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.signed import Signed, add_all, bits_for, multiply
from cnn_hdl.logic.word import HIGH, LOW, Word
from cnn_model.arithmetic.system import Input, Plane, Position, Read, System, Term, Update
from cnn_model.fixed import Format

DRIVE = "drive"  # the plane of B * u + z, which is the same at every step
_DSP_BITS = 18


class _Code(Source):
    """A grey plane's code, in two's complement."""

    def build(self, circuit: Circuit, word: Word, name: str) -> Word:
        """A word is its code plus one, so they differ only in the two bits before the point."""
        frac = word.width - 2
        whole = circuit.subtract(f"{name}_whole", 3, word >> frac, HIGH)
        return Word.join(whole, word.resized(frac)).whole()


class ProgrammableDatapath:
    """The first stage of a chain `gives_drive`, and the others take it, at half the multipliers.

    `system` has the shape of all that it can compute, and weights that mean nothing.
    """

    stored_words = ""
    shares_work = True

    def __init__(
        self,
        shape: Programmable,
        format: Format,
        boundary: str,
        *,
        gives_drive: bool = False,
        takes_drive: bool = False,
    ) -> None:
        self._shape, self._format = shape, format
        self._gives_drive, self._takes_drive = gives_drive, takes_drive
        self.system = _widest_system(shape, format, boundary)
        grey = Encoding(np.arange(-format.one, format.one + 1), 1)
        binary = Encoding(np.array([-format.one, format.one]), 2 * format.one)
        unneeded = ("u", "bias_map") if takes_drive else ()
        self.encodings = {
            plane: binary if plane == "mask" else grey
            for plane, _ in self.system.planes
            if plane not in unneeded
        }
        products = len(shape.positions) + ("bias_map" in shape.pictures)
        self._drive_bound = format.one * (
            (products << shape.weight_bits - 1) + (1 << shape.bias_bits - 1)
        )
        self.planes = {plane: each.bits for plane, each in self.encodings.items()}
        if gives_drive or takes_drive:
            self.planes[DRIVE] = bits_for(self._drive_bound)
        self._words = {p: StoredWord.up_to(p, (1 << bits) - 1) for p, bits in self.planes.items()}
        ends = np.array([0, (1 << grey.bits) - 1])
        self._codes = {p: _Code(f"{p}_code", "", p, ends, ends) for p in self.encodings}

    def build(self, circuit: Circuit, window: Window) -> dict[str, Word]:
        feedback = self._products(circuit, window, "a", "y")
        if self._takes_drive:
            drives = [Signed(window.at(self._words[DRIVE]), self._drive_bound)]
        else:
            drives = self._drives(circuit, window)
        results = {}
        if self._gives_drive:
            drives = [add_all(circuit, "driven", drives, "B * u + z")]
            feedback = [add_all(circuit, "fed_back", feedback, "A * y")]
            results[DRIVE] = drives[0].word
        y = self._output(circuit, add_all(circuit, "total", feedback + drives, "x"))
        if "mask" in self.planes:
            free, stored = (window.at(self._words[plane]) for plane in ("mask", "y"))
            y = circuit.select("y_if_free", free, y, stored, "a masked cell keeps its value")
        return {"y": y, **results}

    def _drives(self, circuit: Circuit, window: Window) -> list[Signed]:
        shape, terms = self._shape, self._products(circuit, window, "b", "u")
        if "bias_map" in self.planes:
            weight = Signed.of(circuit.setting("w", (1 << shape.weight_bits) - 1))
            code = self._code(window, "bias_map")
            terms.append(multiply(circuit, "w_product", weight, code))
        z = Signed.of(circuit.setting("z", (1 << shape.bias_bits) - 1))
        return [*terms, z.shifted(shape.signal_frac)]

    def _products(self, circuit: Circuit, window: Window, matrix: str, plane: str) -> list[Signed]:
        positions, bits = self._shape.positions, self._shape.weight_bits
        note = f"{matrix.upper()}, row by row from the lowest bits"
        packed = circuit.setting(matrix, (1 << bits * len(positions)) - 1, note)
        weights = {at: Signed.of(packed.part(number, bits)) for number, at in enumerate(positions)}

        def both(left: Window, right: Window) -> tuple[Signed, Signed]:
            triples = [
                Triple(
                    f"{matrix}_{compass(*three[1])}",
                    [weights[at] for at in three],
                    [
                        *(self._code(left, plane, at) for at in three),
                        self._code(right, plane, three[-1]),
                    ],
                )
                for three in self._threes
            ]
            return pair_of_sums(circuit, matrix, triples)

        products = []
        if self._threes and (paired := window.with_partner(matrix, both)):
            products.append(paired)
            positions = [at for at in positions if not any(at in three for three in self._threes)]
        for at in positions:
            name = f"{matrix}_{compass(*at)}_product"
            products.append(multiply(circuit, name, weights[at], self._code(window, plane, at)))
        return products

    @property
    def _threes(self) -> list[list[Position]]:
        """Weights side by side, for which two lanes share multipliers, if that widens no DSP."""
        radius = self._shape.radius
        widest = max(self._shape.weight_bits, self._format.signal_frac + 1)
        if widest + EXTRA_BITS > _DSP_BITS:
            return []
        return [
            [(down, first + place) for place in range(3)]
            for down in range(-radius, radius + 1)
            for first in range(-radius, radius - 1, 3)
        ]

    def _code(self, window: Window, plane: str, at: Position = (0, 0)) -> Signed:
        return Signed(window.at(self._codes[plane], *at).whole(), self._format.one)

    def _output(self, circuit: Circuit, x: Signed) -> Word:
        """Rounding cannot take x past -1 or +1, so the whole bits decide the clipping."""
        shape, one, dropped = self._shape, self._format.one, self._shape.weight_frac
        for bit in range(shape.shift_bits):  # to the left if it is clear, so that no bit is lost
            halves, wider = (
                circuit.setting("shift", (1 << shape.shift_bits) - 1),
                x.shifted(1 << bit),
            )
            word = circuit.select(
                "scaled", halves.bit(bit), x.extended(wider.word.width), wider.word
            )
            x, dropped = Signed(word, wider.bound), dropped + (1 << bit)
        point = dropped + shape.signal_frac
        word = x.extended(max(x.word.width, point + 2))
        whole = word >> point
        within = circuit.or_(
            "within_one",
            circuit.equals("is_just_above_0", whole, 0),
            circuit.equals("is_just_below_0", whole, whole.top),
        )
        positive = circuit.not_("not_negative", x.is_negative)
        floor = Word.join(positive, (word >> dropped).resized(shape.signal_frac))
        rounded = circuit.add("rounded", 2 * one, floor, self._rounds_up(circuit, word, dropped))
        saturates = circuit.not_("saturates", circuit.setting("sign"))
        limit = circuit.select("limit", positive, Word.constant(2 * one), LOW)
        linear = circuit.and_("is_linear", within, saturates)
        return circuit.select("next_y", linear, rounded, limit, "f(x), plus 1")

    def _rounds_up(self, circuit: Circuit, x: Word, dropped: int) -> Word:
        if self._format.rounding == "floor" or not dropped:
            return LOW
        half = x.bit(dropped - 1)
        if self._format.rounding == "half-up":
            return half
        around_half = Word.join(x.bit(dropped), *([x.resized(dropped - 1)] if dropped > 1 else []))
        stays = circuit.equals("even_and_no_more", around_half, 0, "so a tie goes down")
        return circuit.and_("rounds_up", half, circuit.not_("may_round_up", stays))


def _widest_system(shape: Programmable, format: Format, boundary: str) -> System:
    inputs = {name: Input(name, binary=name == "mask") for name in shape.pictures}
    maps = [Plane(name, inputs[name]) for name in ("bias_map", "mask") if name in inputs]
    terms = tuple(Term(Read("y", *position), 1) for position in shape.positions)
    return System(
        name="",
        planes=(Plane("y", inputs["input"]), Plane("u", inputs["input"]), *maps),
        updates=(Update("y", 0, terms, 0, "saturate", format),),
        result="y",
        inputs=tuple(inputs.values()),
        boundary=boundary,
        format=format,
        steps_per_generation=1,
    )
