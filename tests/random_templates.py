"""Seeded random networks with pictures, drawn so that the arithmetic's corners come up often."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from cnn_model.language.functions import Piece, Pieces, Points
from cnn_model.language.template import Template, layers_of, result_layer
from exact import exact_run

LIMIT = 128


@dataclass(frozen=True, eq=False)
class Case:
    template: Template
    signal_frac: int
    weight_frac: int
    rounding: str
    picture: np.ndarray
    second: np.ndarray | None = None
    bias_map: np.ndarray | None = None
    mask: np.ndarray | None = None

    @property
    def pictures(self):
        """Those beside the input, as a run takes them."""
        return {"initial": self.second, "bias_map": self.bias_map, "mask": self.mask}


def random_case(seed, *, size=None):
    """The same seed gives the same network at every `size`, which is (width, height)."""
    draw = _Draw(seed)
    life_shaped = draw.chance(0.15)
    may_be_dull = draw.chance(0.05)  # a constant output is a corner too, but only one
    while True:
        draw.choose_format()
        template = draw.life_shaped() if life_shaped else draw.general()
        if may_be_dull or _is_lively(draw.case(template, (3, 3))):
            return draw.case(template, size or draw.size())


def random_network(seed, *, size=None):
    """As `random_case`, with layers, maps and every kind of function."""
    draw = _Draw(seed)
    while True:
        draw.choose_format()
        template = draw.network()
        if _is_lively(draw.case(template, (3, 3))):
            return draw.case(template, size or draw.size())


def _is_lively(case):
    """Do the cells still differ after two steps, and are some grey if they are meant to be?"""
    _, first, second = ({code for row in y for code in row} for y in exact_run(case, 2))
    grey = any(abs(code) < 2**case.signal_frac for code in first)
    return len(second) > 1 and (grey or result_layer(case.template).output == "sign")


class _Draw(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def choose_format(self):
        self.signal_frac = self.choice([1, 2, 7, 14, *(self.randint(1, 14) for _ in range(4))])
        self.weight_frac = self.choice([0, 1, 8, 16, *(self.randint(0, 16) for _ in range(4))])
        self.one = 2**self.signal_frac
        # Constants on a coarse grid leave few bits to round away, so x often lands on a tie.
        self.coarse = self.chance(0.5)
        self.extreme = self.chance(0.3)

    def size(self):
        return self.choice([1, 2, 3, 4, 5, 5, 6, 6]), self.choice([1, 2, 3, 3, 4, 4, 5, 5])

    def case(self, template, size):
        rounding = self.choice(["nearest", "half-up", "floor"])
        picture = self.picture(template, size)
        layers, others = layers_of(template).values(), {}
        if any(layer.initial == "second" for layer in layers):
            others["second"] = self.picture(template, size)
        if any(layer.bias_map for layer in layers):
            others["bias_map"] = self.picture(Template(), size)
        if template.mask:
            others["mask"] = np.clip(self.picture(Template(), size) + 0.5, -1, 1)
        return Case(template, self.signal_frac, self.weight_frac, rounding, picture, **others)

    def picture(self, template, size):
        def pixel():
            return self.choice([-1, 1]) if template.input == "binary" else self.signal()

        width, height = size
        return np.array([[pixel() for _ in range(width)] for _ in range(height)], np.float64)

    def general(self):
        masks = [self.mask(), self.mask() if self.chance(0.65) else [[False]]]
        if self.chance(0.15):
            masks.reverse()
        # Terms of random sign add up like a random walk, so this keeps the sum near +-1.
        scale = 1.2 / max(1, sum(sum(row) for mask in masks for row in mask)) ** 0.5
        names = ["f", "g", "h"][: self.choice([0, 0, 1, 1, 2, 3])]
        functions = {name: self.function(scale, self.chance(0.35)) for name in names}
        repeated = [self.constant(scale) for _ in range(self.choice([1, 2, 3, 20]))]

        def part():
            if names and self.chance(0.5):
                return self.choice(names)
            return self.choice(repeated) * self.choice([1, 1, -1])

        def entry():
            return [part() for _ in range(self.choice([1, 1, 1, 1, 1, 1, 2, 3]))]

        a, b = ([[entry() if used else 0 for used in row] for row in mask] for mask in masks)
        output = self.choice(["saturate", "saturate", "saturate", "sign", "out"])
        if output == "out":
            functions["out"] = self.function(1.3, of_difference=False)
        return Template(
            name="random",
            A=a,
            B=b,
            z=self.constant(0.5) if self.chance(0.7) else 0,
            input=self.choice(["grey", "grey", "binary"]),
            initial=self.choice(["input", "input", "second", self.near_signal()]),
            boundary=self.boundary(),
            output=output,
            time_step=Fraction(1, 2 ** self.choice([0, 0, 0, 0, 1, 1, 2, 8, self.randint(1, 8)])),
            functions=functions,
        )

    def network(self):
        count = self.choice([1, 1, 2, 2, 2, 3, 3, 4, 8])
        names = self.sample(["u", "y", "1", "2", "in", "level", "Fast-one", "mask", "out"], count)
        functions = {
            name: replace(
                self.function(0.5, of_difference=kind != "neighbour"),
                from_output=kind == "own",
                times_argument=self.chance(0.4),
            )
            for name in "fg"[: self.choice([0, 1, 1, 2, 2])]
            for kind in [self.choice(["neighbour", "centre", "own", "own"])]
        }

        def matrix():
            side = self.choice([1, 1, 3, 3, 3, 5])
            return [
                [part() if self.chance(2.5 / side**2) else 0 for _ in range(side)]
                for _ in range(side)
            ]

        def part():
            if functions and self.chance(0.4):
                return self.choice(list(functions))
            return self.constant(0.6)

        def layer():
            return {
                **{key: matrix() for key in "AB" if self.chance(0.6)},
                "from": {name: matrix() for name in names if self.chance(1.5 / count)},
                "z": self.constant(0.4),
                "bias_map": self.constant(1) if self.chance(0.25) else 0,
                "initial": self.choice(["input", "input", "second", self.near_signal(), -1]),
                "output": self.choice(["saturate", "saturate", "saturate", "sign", "out"]),
                "time_step": Fraction(1, 2 ** self.choice([0, 0, 0, 1, 2, 5])),
            }

        layers = {name: layer() for name in names}
        settings = {"layers": layers, "result": self.choice(names)}
        if count == 1 and self.chance(0.7):
            settings = {key: value for key, value in layers[names[0]].items() if key != "from"}
        return Template(
            name="network",
            input=self.choice(["grey", "grey", "binary"]),
            boundary=self.boundary(),
            mask=self.chance(0.4),
            functions=functions | {"out": self.function(1.3, of_difference=False)},
            **settings,
        )

    def life_shaped(self):
        """One step encodes the cell and its count of live neighbours, and the next decides."""
        unit = Fraction(self.randint(8, 14), 100)
        dead = Fraction(-self.randint(35, 70), 100)
        alive = dead + unit / 2
        codes = [base + count * unit for base in (dead, alive) for count in range(9)]
        windows = [
            Piece(code - unit / 4, code + unit / 4, Fraction(1))
            for code in self.sample(codes, self.randint(3, 9))
        ]
        at_one, at_minus_one = (Fraction(1),) * 2, (Fraction(-1),) * 2
        centre = Pieces((Piece(*at_one, alive), Piece(*at_minus_one, dead), *windows), Fraction(-2))
        ring = "a" if self.chance(0.7) else 0
        return Template(
            name="random_life",
            A=[[ring, "a", ring], ["a", "b", "a"], [ring, "a", ring]],
            input="binary",
            boundary=self.boundary(),
            steps_per_generation=2,
            functions={"a": Pieces((Piece(*at_one, unit),)), "b": centre},
        )

    def mask(self):
        """Which entries of a matrix are in use."""
        side = self.choice([1, 3, 3, 3, 3, 3, 5, 5, 5, 7])
        density = self.choice([1, 0.6, 2 / side**2, 5 / side**2])
        return [[self.chance(density) for _ in range(side)] for _ in range(side)]

    def boundary(self):
        constant = self.choice([-1, -1, 1, 0, self.near_signal(), self.near_signal()])
        return self.choice(["wrap", "zero-flux", constant, constant])

    def function(self, scale, of_difference):
        def breakpoint_():
            # Differences reach +-2, and an output's x goes further.
            return self.near_signal() * self.choice([1, 1, 1, 2, LIMIT if self.extreme else 3])

        def piece():
            low, high = sorted([breakpoint_(), breakpoint_()])
            ends = self.choice([(low, low), (low, high), (low, high), (None, high), (low, None)])
            return Piece(*ends, self.constant(scale))

        if self.chance(0.5):
            pieces = tuple(piece() for _ in range(self.randint(1, 4)))
            return Pieces(pieces, self.choice([Fraction(0), self.constant(scale)]), of_difference)
        xs = sorted({breakpoint_() for _ in range(self.randint(2, 5))})
        return Points(tuple((x, self.constant(scale)) for x in xs), of_difference)

    def signal(self):
        """The value of a code, often -1, 0, +1 or one next to them."""
        one = self.one
        if self.chance(0.35):
            return Fraction(self.choice([-one, -one, 0, 0, one, one, 1 - one, -1, 1, one - 1]), one)
        return Fraction(self.randint(-one, one), one)

    def near_signal(self):
        """In [-1, +1]: on a code, midway between two, or a decimal."""
        midway = Fraction(2 * self.randrange(-self.one, self.one) + 1, 2 * self.one)
        decimal = Fraction(self.randint(-1000, 1000), 1000)
        return self.choice([self.signal(), self.signal(), midway, decimal])

    def constant(self, scale):
        """Mostly within +-`scale`, yet large enough to survive quantisation."""
        step = Fraction(1, 2**self.weight_frac)
        if self.extreme and self.chance(0.3):
            large = self.choice(
                [LIMIT, LIMIT, LIMIT - step, LIMIT - step / 2, self.randint(2, 127)]
            )
            return Fraction(large) * self.choice([-1, 1])
        grid = max(step, Fraction(1, 2 if scale > 0.4 else 4)) if self.coarse else step
        value = self.randint(1, max(1, int(scale / grid))) * grid
        tie = value - step / 2  # quantises back to `value`
        decimal = value + Fraction(self.randint(-49, 49), 100) * step
        return self.choice([value, value, tie, decimal]) * self.choice([-1, 1])
