"""Programs as trees that can write their own text and run themselves, one cell at a time.

This is the tests' own opinion of the language. It reads a template's plain fields, and uses none
of the product's parser, runner or changes to templates. A picture is a list of rows of codes.
"""

import math
import operator
from dataclasses import dataclass, field
from fractions import Fraction
from types import SimpleNamespace

import numpy as np

from exact import exact_steps

_LAYER_KEYS = ("A", "B", "z", "bias_map", "initial", "output", "time_step")
_LOGIC = {"&": operator.and_, "|": operator.or_, "^": operator.xor}


class TooLong(Exception):
    """The run has used up its steps or its operators, and may well be endless."""


@dataclass
class Machine:
    templates: dict
    parameters: dict
    boundary: object  # the whole program's, or None
    signal_frac: int
    weight_frac: int
    rounding: str
    pictures: dict
    steps_left: int
    operators_left: int
    variables: dict = field(default_factory=dict)

    @property
    def one(self):
        return 2**self.signal_frac

    def spend(self, steps=0, operators=0):
        self.steps_left -= steps
        self.operators_left -= operators
        if min(self.steps_left, self.operators_left) < 0:
            raise TooLong

    def number(self, text):
        return Fraction(self.parameters.get(text, text))

    def where(self, test, *pictures):
        """The binary picture of the cells that pass."""
        return [
            [self.one if test(*cells) else -self.one for cells in zip(*rows, strict=True)]
            for rows in zip(*pictures, strict=True)
        ]

    def run(self, block):
        for statement in block:
            statement.run(self)


def nearest(value, bits):
    """The nearest code, ties away from zero."""
    magnitude = math.floor(abs(value) * 2**bits + Fraction(1, 2))
    return magnitude if value >= 0 else -magnitude


@dataclass
class Name:
    name: str

    def __str__(self):
        return self.name

    def value(self, machine):
        return machine.pictures[self.name]


@dataclass
class Number:
    text: str

    def __str__(self):
        return self.text

    def value(self, machine):
        code = nearest(Fraction(self.text), machine.signal_frac)
        return [[code for _ in row] for row in next(iter(machine.pictures.values()))]


@dataclass
class Not:
    inner: object

    def __str__(self):
        return f"~{_bracketed(self.inner)}"

    def value(self, machine):
        machine.spend(operators=1)
        return machine.where(lambda code: code <= 0, self.inner.value(machine))


@dataclass
class Logic:
    left: object
    sign: str
    right: object

    def __str__(self):
        return f"{_bracketed(self.left)} {self.sign} {_bracketed(self.right)}"

    def value(self, machine):
        machine.spend(operators=1)
        both = self.left.value(machine), self.right.value(machine)
        return machine.where(lambda a, b: _LOGIC[self.sign](a > 0, b > 0), *both)


@dataclass
class Compare:
    inner: object
    sign: str
    level: str  # a number or a parameter

    def __str__(self):
        return f"{_bracketed(self.inner)} {self.sign} {self.level}"

    def value(self, machine):
        machine.spend(operators=1)
        bits = machine.weight_frac
        level = Fraction(nearest(machine.number(self.level), bits), 2**bits) * machine.one
        test = operator.gt if self.sign == ">" else operator.lt
        return machine.where(lambda code: test(code, level), self.inner.value(machine))


def _bracketed(expression):
    return f"({expression})" if isinstance(expression, Logic | Compare) else str(expression)


@dataclass
class Call:
    name: str
    picture: object
    initial: object = None
    mask: object = None
    bias_map: object = None
    steps: int | None = None
    boundary: str | None = None  # as the text has it, with any quotes
    bias: str | None = None
    turn: int | str | None = None

    def __str__(self):
        _, _, *keywords = vars(self).items()
        given = [f"{key}={value}" for key, value in keywords if value is not None]
        return f"{self.name}({', '.join([str(self.picture), *given])})"

    def value(self, machine):
        template = machine.templates[self.name]
        steps = template.steps if self.steps is None else self.steps
        case, before = self._case(machine, template), None
        for step, layers in enumerate(exact_steps(case)):
            if steps is None and step % template.steps_per_generation == 0:
                if layers == before:
                    break
                before = layers
            if step == steps:
                break
            machine.spend(steps=1)
        return layers[template.result or list(layers)[-1]]

    def _case(self, machine, template):
        def values(expression, binary=False):
            if expression is None:
                return None
            codes = expression.value(machine)
            codes = machine.where(lambda code: code > 0, codes) if binary else codes
            return np.array(codes) / machine.one

        binary = template.input == "binary"
        as_called = SimpleNamespace(
            layers=self._layers(machine, template),
            result=template.result,
            functions=template.functions,
            mask=self.mask is not None,
            boundary=self._boundary(machine, template),
        )
        return SimpleNamespace(
            template=as_called,
            signal_frac=machine.signal_frac,
            weight_frac=machine.weight_frac,
            rounding=machine.rounding,
            picture=values(self.picture, binary),
            second=values(self.initial, binary and not isinstance(self.initial, Number)),
            bias_map=values(self.bias_map),
            mask=values(self.mask),
        )

    def _boundary(self, machine, template):
        text = self.boundary or machine.boundary
        if text is None:
            return template.boundary
        word = text.strip('"').replace("dead", "-1")
        return word if word in ("wrap", "zero-flux") else Fraction(word)

    def _layers(self, machine, template):
        turns = machine.variables.get(self.turn, self.turn or 0)
        layers = {}
        for name, given in (template.layers or {"y": template}).items():
            layer = layers[name] = SimpleNamespace(**{k: getattr(given, k) for k in _LAYER_KEYS})
            layer.A, layer.B = _turned(layer.A, turns), _turned(layer.B, turns)
            sources = getattr(given, "sources", {})
            layer.sources = {source: _turned(each, turns) for source, each in sources.items()}
        every, result = list(layers.values()), layers[template.result or list(layers)[-1]]
        if self.initial is not None and all(layer.initial != "second" for layer in every):
            for layer in [layer for layer in every if layer.initial == "input"] or [result]:
                layer.initial = "second"
        if self.bias_map is not None and not any(layer.bias_map for layer in every):
            result.bias_map = Fraction(1)
        if self.bias is not None:
            result.z = machine.number(self.bias)
        return layers


def _turned(matrix, turns):
    """A quarter turn clockwise takes the left column, from the bottom up, to the top row."""
    side = range(len(matrix))
    for _ in range(turns % 4):
        matrix = [[matrix[-1 - col][row] for col in side] for row in side]
    return matrix


@dataclass
class Assign:
    name: str
    expression: object

    def lines(self):
        return [f"{self.name} = {self.expression}"]

    def run(self, machine):
        machine.spend(operators=isinstance(self.expression, Name | Number))
        machine.pictures[self.name] = self.expression.value(machine)


@dataclass
class For:
    variable: str
    count: int
    body: list

    def lines(self):
        return [f"for {self.variable} in range({self.count}):", *_indented(self.body)]

    def run(self, machine):
        for number in range(self.count):
            machine.variables[self.variable] = number
            machine.run(self.body)


@dataclass
class While:
    test: str
    expression: object
    body: list

    def lines(self):
        return [f"while {self.test}({self.expression}):", *_indented(self.body)]

    def run(self, machine):
        before, now = None, self.expression.value(machine)
        while now != before if self.test == "changing" else max(map(max, now)) > 0:
            machine.run(self.body)
            before, now = now, self.expression.value(machine)


def _indented(block):
    return [f"    {line}" for statement in block for line in statement.lines()]


def text_of(block):
    return "".join(f"{line}\n" for statement in block for line in statement.lines())
