"""Seeded random programs with pictures, and the result that the plain interpreter gives.

A program is grown a statement at a time, and run as it grows. A statement is drawn again if it
runs for too long or gives a blank picture, so every loop ends and few faults can hide.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

import numpy as np

from cnn_model import Program, Template, load_template
from plain_programs import (
    Assign,
    Call,
    Compare,
    For,
    Logic,
    Machine,
    Name,
    Not,
    Number,
    TooLong,
    While,
    text_of,
)
from random_templates import _Draw

STREAM_STEPS = 12
_LOCAL = ("erode", "dilate", "edge", "despeckle", "shift_east", "diffuse", "threshold")
_WAVES = ("recall", "fill_holes", "shadow")


@dataclass(frozen=True, eq=False)
class ProgramCase:
    program: Program
    picture: np.ndarray
    inputs: dict  # the further pictures, by name
    expected: list  # the result's codes, as rows
    pictures: dict  # the same for every named picture, as it is at the end


def random_program(seed, *, stream=False, size=None):
    """`size` is (width, height). With `stream`, every length is given and nothing wraps."""
    return _Author(seed, stream, size).write()


@cache
def _library():
    return {name: load_template(name.replace("_", "-")) for name in (*_LOCAL, *_WAVES)}


class _Author:
    def __init__(self, seed, stream, size):
        self.draw = draw = _Draw(f"program {seed}")
        self.stream = stream
        draw.signal_frac, draw.weight_frac = draw.choice([2, 4, 5, 7, 7]), draw.choice([3, 5, 8, 8])
        draw.one, draw.coarse, draw.extreme = 2**draw.signal_frac, draw.chance(0.5), False
        self.own = {name: self.template(name) for name in ("first", "second", "third")}
        self.parameters = {name: self.number() for name in ("level", "lift")[: draw.randint(0, 2)]}
        names = ("picture", "other")[: draw.randint(1, 2)]
        self.kinds = {name: draw.choice(["binary", "grey"]) for name in names}
        size = size or (draw.choice([3, 5, 7, 8, 9, 12]), draw.randint(2, 6))
        self.given = {
            name: draw.picture(Template(input=kind), size) for name, kind in self.kinds.items()
        }
        self.machine = Machine(
            templates=_library() | self.own,
            parameters=self.parameters,
            boundary=self.boundary() if draw.chance(0.1) else None,
            signal_frac=draw.signal_frac,
            weight_frac=draw.weight_frac,
            rounding=draw.choice(["nearest", "half-up", "floor"]),
            pictures={
                name: (values * draw.one).astype(int).tolist()
                for name, values in self.given.items()
            },
            steps_left=STREAM_STEPS if stream else 80,
            operators_left=12 if stream else 80,
        )
        self.known = list(names)  # the pictures that are sure to be set
        self.unread = list(names)
        self.variables = []

    def write(self):
        block = []
        for _ in range(self.draw.randint(2, 4)):
            block += self.lively(self.statement)
        self.machine.operators_left += 8
        block += self.lively(self.ending) or self.tried([Assign("result", Name(self.known[-1]))])
        text, machine = text_of(block), self.machine
        program = Program(
            text,
            name="random",
            inputs=self.kinds,
            parameters=self.parameters,
            templates={name: each for name, each in self.own.items() if f"{name}(" in text},
            boundary=machine.boundary and machine.boundary.strip('"'),
            signal_frac=machine.signal_frac,
            weight_frac=machine.weight_frac,
            rounding=machine.rounding,
        )
        (_, picture), *others = self.given.items()
        return ProgramCase(
            program, picture, dict(others), machine.pictures["result"], machine.pictures
        )

    def lively(self, compose):
        for _ in range(8):
            machine, known, unread = self.machine, list(self.known), list(self.unread)
            if block := self.tried(compose()):
                before, after = machine.pictures, self.machine.pictures
                fresh = (rows for name, rows in after.items() if rows != before.get(name))
                if any(len(np.unique(rows)) > 1 for rows in fresh):
                    return block
            self.machine, self.known, self.unread = machine, known, unread
        return []

    def tried(self, block):
        """The block, if it ends in time."""
        self.machine = replace(self.machine, pictures=dict(self.machine.pictures))
        try:
            self.machine.run(block)
        except TooLong:
            return []
        return block

    def ending(self):
        """All that nothing has read yet goes into the result."""
        value, *others = map(Name, self.unread[::-1] or self.known[-1:])
        for other in others:
            value = Logic(value, self.draw.choice("^^^&|"), other)
        if not others and self.draw.chance(0.5):
            value = self.call(0, value)
        return [Assign("result", value)]

    def statement(self, depth=0):
        kinds = ["assign"] * (2 + 2 * depth)
        if depth < 2:
            kinds += ["for"] if self.stream else ["for", "changing", "any"]
        kind = self.draw.choice(kinds)
        if kind == "assign":
            return [self.assignment(depth)]
        return self.for_loop(depth) if kind == "for" else self.while_loop(kind, depth)

    def assignment(self, depth):
        value, draw = self.expression(2 - min(depth, 1)), self.draw
        reuse = [name for name in self.known if name not in self.unread or depth]
        name = draw.choice(reuse) if reuse and draw.chance(0.25 + 0.4 * depth) else self.new_name()
        return self.assign(name, value)

    def new_name(self):
        return next(name for n in range(99) if (name := f"p{n}") not in self.known)

    def assign(self, name, value):
        self.known += [name] * (name not in self.known)
        self.unread += [name] * (name not in self.unread)
        return Assign(name, value)

    def for_loop(self, depth):
        self.variables.append(variable := "ij"[depth])
        body = self.statement(depth + 1)
        if self.draw.chance(0.6):  # so that each round builds on the last
            carried = self.draw.choice(self.known)
            body.append(self.assign(carried, self.call(0, Name(carried))))
        self.variables.pop()
        return [For(variable, self.draw.choice([1, 2, 2, 3, 4]), body)]

    def while_loop(self, test, depth):
        """Its last statement only adds cells to the tested picture, or only takes them away."""
        draw, name = self.draw, self.new_name()
        start = self.assign(name, self.expression(1))
        known = list(self.known)
        body = self.statement(depth + 1) if draw.chance(0.7) else []
        template = draw.choice(["erode", "shift_east", *["dilate"] * (test == "changing")])
        step = Call(template, Name(name), steps=draw.choice([1, None]), turn=self.turn())
        if test == "any":
            step.boundary = '"dead"'
        elif draw.chance(0.7):
            step = Logic(step, "&" if template == "dilate" else "|", self.operand(0))
        sign = "|" if template == "dilate" else "&"
        body.append(self.assign(name, Logic(Name(name), sign, step)))
        tested = Name(name)
        if draw.chance(0.2):
            tested = Logic(tested, "&", Name(draw.choice(known)))
        if test == "any":
            self.known, self.unread = known, [each for each in self.unread if each in known]
        return [start, While(test, tested, body)]

    def expression(self, depth):
        draw = self.draw
        kind = draw.choices(["call", "logic", "compare", "not", "copy"], [10, 4, 3, 1, 1])[0]
        if kind == "call":
            return self.call(depth - 1, self.operand(depth - 1))
        if kind == "logic":
            return Logic(self.operand(depth - 1), draw.choice("&|^"), self.operand(depth - 1))
        if kind == "compare":
            return Compare(self.name(), draw.choice("<>"), self.level())
        return Not(self.operand(depth - 1)) if kind == "not" else self.operand(0)

    def operand(self, depth):
        if depth > 0 and self.draw.chance(0.4):
            return self.expression(depth)
        return Number(self.number()) if self.draw.chance(0.08) else self.name()

    def name(self):
        if self.unread and self.draw.chance(0.75):
            return Name(self.unread.pop())
        return Name(self.draw.choice(self.known))

    def call(self, depth, picture):
        draw = self.draw
        name = draw.choice(draw.choice([list(self.own), list(self.own), _LOCAL, _WAVES]))
        template, call = self.machine.templates[name], Call(name, picture, turn=self.turn())
        layers = (template.layers or {"y": template}).values()
        if any(layer.initial == "second" for layer in layers) or draw.chance(0.15):
            call.initial = Number(self.number()) if draw.chance(0.3) else self.operand(depth)
        if template.mask or draw.chance(0.15):
            call.mask = self.operand(depth)
        if any(layer.bias_map for layer in layers) or draw.chance(0.15):
            call.bias_map = self.operand(depth)
        if draw.chance(0.35):
            call.boundary = self.boundary()
        if draw.chance(0.15):
            call.bias = self.level()
        may_settle = not self.stream and draw.chance(0.15 if name in self.own else 0.75)
        if not may_settle and (template.steps is None or draw.chance(0.7)):
            call.steps = draw.choices([0, 1, 2, 3], [1, 14, 7, 3])[0]
        return call

    def turn(self):
        if self.variables and self.draw.chance(0.6):
            return self.draw.choice(self.variables)
        return self.draw.choice([1, 2, 3, -1, 5]) if self.draw.chance(0.3) else None

    def boundary(self):
        words = ['"dead"', '"zero-flux"', "1", "0", self.number()]
        return self.draw.choice(words if self.stream else [*words, '"wrap"', '"wrap"'])

    def number(self):
        return str(float(self.draw.choice([Fraction(-1), self.draw.near_signal()] * 2 + [1, 0])))

    def level(self):
        return self.draw.choice([*self.parameters, str(float(self.draw.near_signal() / 2))])

    def template(self, name):
        """No wider than 5 and with at most two layers, so that its hardware is soon simulated."""
        draw = self.draw
        while True:
            template = draw.network() if draw.chance(0.25) else draw.general()
            layers = (template.layers or {"y": template}).values()
            small = len(layers) <= 2 and all(max(len(e.A), len(e.B)) <= 5 for e in layers)
            brisk = all(layer.time_step >= Fraction(1, 4) for layer in layers)
            if small and brisk and not (self.stream and template.boundary == "wrap"):
                return replace(template, name=name, steps=draw.choice([None, None, 1, 2]))
