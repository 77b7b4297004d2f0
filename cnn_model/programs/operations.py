"""The templates that stand for a program's operators. Each takes one step."""

from fractions import Fraction
from typing import Any

from cnn_model.fixed import quantise
from cnn_model.language.template import Template


class Operator(Template):
    """One that is exact at every format, and so needs no check."""


def _operator(name: str, **keys: Any) -> Template:
    return Operator(name=name, steps=1, **keys)


def _logic(name: str, **keys: Any) -> Template:
    """A binary template takes every value above 0 as true."""
    return _operator(name, input="binary", output="sign", **keys)


_DIFFER = {"of": "output-difference", "pieces": [{"at": 0, "value": -1}], "otherwise": 1}

AND = _logic("and", initial="second", A=[[1]], B=[[1]], z=-1)
OR = _logic("or", initial="second", A=[[1]], B=[[1]], z=1)
XOR = _logic("xor", initial="second", B=[["differ"]], functions={"differ": _DIFFER})
NOT = _logic("not", initial=-1, B=[[-1]])
COPY = _operator("copy", initial=-1, B=[[1]])


def comparison(above: bool, number: Fraction, weight_frac: int) -> Template:
    """A breakpoint is never rounded, so only the number's own quantisation plays a part."""
    level = Fraction(quantise(number, weight_frac), 1 << weight_frac)
    name, false_side = ("above", "to") if above else ("below", "from")
    test = {"pieces": [{false_side: level, "value": -1}], "otherwise": 1}
    return _operator(name, output="sign", initial=-1, B=[[name]], functions={name: test})
