"""A miter in which a free number takes the place of each sum, on both sides."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from cnn_hdl.proof.cone import Cone
from cnn_hdl.proof.flat import Bit
from cnn_hdl.proof.formula import Cell, Formula
from cnn_hdl.proof.miter import Miter, decoders
from cnn_hdl.proof.plain import finish_module, is_one_of, mask_reads, number, step_module, sum_bits
from cnn_hdl.proof.sums.digits import Sum, Total
from cnn_hdl.proof.sums.forms import ADDERS
from cnn_hdl.proof.sums.reading import Reading
from cnn_model.arithmetic.system import Update

_FEW_CASES = 1 << 12  # SAT needs no help with a sum of so few
_MOST_COUNTS = 4096  # logic that serves only the sums that can occur has fewer than this


class Cut(NamedTuple):
    sum: Sum
    totals: list[Total]


def is_hard(miter: Miter) -> bool:
    """Whether it has adders, and a sum of too many cases for SAT alone. No fused step has."""
    spec = miter.spec

    def cases(update: Update) -> int:
        words = set(filter(None, map(miter.word_at, update.reads)))
        settings = 1 << update.parameter.bits if update.parameter else 1
        return math.prod(len(spec.allowed[word.plane]) for word in words) * settings

    if spec.steps_per_clock > 1 or max(map(cases, spec.system.updates)) <= _FEW_CASES:
        return False
    return any(gate["type"] in ADDERS for gate in miter.cone.opened()[1])


def cut_at_sums(miter: Miter) -> "CutMiter | None":
    """If it holds, so does the given one. None if no sum's digits are found."""
    reading, cuts = Reading(miter), {}
    for update in miter.spec.system.updates:
        if totals := reading.totals_of(x := reading.sum_of(update)):
            cuts[update.plane] = Cut(x, totals)
    return CutMiter(miter, reading, cuts) if cuts else None


class CutMiter(Miter):
    """The gates that drove the digits are gone, and the digits are assumed to spell the sum."""

    def __init__(self, whole: Miter, reading: Reading, cuts: Mapping[str, Cut]) -> None:
        self._cuts, ports, spec = cuts, reading.ports, whole.spec
        totals = (total for cut in cuts.values() for total in cut.totals)
        digits = [digit.bit for total in totals for digit in total.digits]
        driven = {bit for gate in reading.gates for bit in gate["connections"]["Y"]}
        freed: dict[Bit, Bit] = {bit: -n for n, bit in enumerate(digits, 1) if bit in driven}

        def rewired(bits: list[Bit]) -> list[Bit]:
            return [freed.get(bit, bit) for bit in bits]

        gates = [
            gate | {"connections": {p: b if p == "Y" else rewired(b) for p, b in pins.items()}}
            for gate in reading.gates
            for pins in [gate["connections"]]
        ]
        inputs = {name: ports[name] for name in whole.controls} | {"freed": [*freed.values()]}
        words = {word: ports[str(word)] for word in whole.cone.reads}
        outputs = {f"next_{plane}": rewired(ports[f"next_{plane}"]) for plane in spec.planes}
        cone = Cone.of(inputs, words, outputs | {"digits": rewired(digits)}, gates)
        self._ports = [f"input [{len(freed) - 1}:0] freed", f"output [{len(digits) - 1}:0] digits"]
        super().__init__(spec, whole.centre, cone, [*whole.controls, "freed", "digits"])

    @property
    def shared(self) -> str:
        return _shared(self.spec, frozenset(self._cuts))

    def sums_in(self, values: Mapping[str, str]) -> dict[str, int]:
        """Each x that was cut, from the bits of the ports."""
        counts = {plane: int(values[f"count_{plane}"], 2) for plane in self._cuts}
        return {plane: x.least + x.step * counts[plane] for plane, (x, _) in self._cuts.items()}

    def _own_parts(self) -> tuple[list[str], list[str], list[str]]:
        ports, lines, assumed, spelt = list(self._ports), [], [], []
        for plane, (x, totals) in self._cuts.items():
            count, bits = f"count_{plane}", x.top.bit_length()
            ports.append(f"input [{bits - 1}:0] {count}")
            if (counts := x.counts(_MOST_COUNTS)) is None:
                assumed.append(f"{count} <= {bits}'d{x.top}")
            else:
                assumed.append(is_one_of(count, counts.tolist(), bits))
            for n, (scale, offset, width, digits, zeros) in enumerate(totals):
                total = f"total_{n}_{plane}"
                sign = "-" if scale < 0 else "+"  # a product by a negative number is slow in SAT
                value = f"{width}'d{offset} {sign} {count} * {width}'d{abs(scale) % (1 << width)}"
                lines.append(f"wire [{width - 1}:0] {total} = {value};")
                assumed.append(f"!({total} & {width}'d{zeros})")
                spelt += [f"{'!' * inverted}{total}[{place}]" for _, place, inverted in digits]
        return ports, lines, [*assumed, f"digits == {{{', '.join(reversed(spelt))}}}"]

    def _step(self, name: str, update: Update, cell: Cell, steps: int) -> str:
        if update.plane not in self._cuts:
            return super()._step(name, update, cell, steps)
        x, plane, bits = self._cuts[update.plane].sum, update.plane, sum_bits(update)
        value = f"count_{plane} * {number(x.step, bits)} + {number(x.least, bits)}"
        pins = ", ".join([name, f"x_{plane}", *self._codes(mask_reads(update), cell, 0)])
        wire = f"wire signed [{bits - 1}:0] x_{plane} = {value};"
        return f"{wire}\nfinish_{plane} make_{name}({pins});"


@lru_cache(maxsize=1)
def _shared(spec: Formula, cut: frozenset[str]) -> str:
    steps = ((finish_module if u.plane in cut else step_module)(u) for u in spec.system.updates)
    return "\n".join([*steps, decoders(spec)])
