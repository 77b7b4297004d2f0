"""Has a run settled, or has it only stalled, because each step now rounds to nothing?

The last picture cannot tell, since every settled run has some remainder of under half a code. So
the run is carried on in floats, to see whether those remainders lead anywhere.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from cnn_model.arithmetic.lowering import INPUT_PLANE, lower, plane_names
from cnn_model.arithmetic.system import Read, State, System, Table
from cnn_model.arithmetic.unquantised import FloatModel
from cnn_model.arithmetic.weights import weight_codes
from cnn_model.errors import warn
from cnn_model.fixed import SIGNAL_FRACS, WEIGHT_FRACS, Codes, Format, quantise
from cnn_model.language.changes import in_layer
from cnn_model.language.template import Template, layers_of, result_layer
from cnn_model.language.values import Matrix
from cnn_model.numerics.trials import run_to_end
from cnn_model.numerics.weight_sums import keeps_sums

_LOOKS = 8  # for each network, so that thousands of small runs cost no more than they did
_WINDOW = 64  # the side of the part of a large picture that is carried on
_STEPS_AHEAD, _MOST_TRIAL_STEPS = 1024, 8192
_VISIBLE, _AT_REST = 0.05, 1e-6
# The share of cells that must move. Where cells latch, a few always rest on a tie.
_SHARE, _SHARE_IF_LATCHING = 0.01, 0.1

_Place = tuple[slice, slice]


class StallWatch:
    """Looks into a network's first few settled runs, and warns at most once."""

    def __init__(self, template: Template, system: System) -> None:
        has_memory = not system.planes_read.isdisjoint(system.updated)
        rounds = any(update.output != "sign" for update in system.updates)
        may_stall = has_memory and rounds and template.rule is None
        # While rounding changes a matrix, that is the thing to mend, and more signal bits are not.
        self._looks = _LOOKS if may_stall and keeps_sums(template, system.format) else 0

    @property
    def is_watching(self) -> bool:
        return self._looks > 0

    def look(
        self, template: Template, system: System, start: State, final: State, length: int | None
    ) -> None:
        """A run of a given length could have gone on for no longer than that."""
        self._looks -= 1
        ahead = _STEPS_AHEAD if length is None else min(length, _STEPS_AHEAD)
        places = _places_to_look(final[system.result], system.format.one)
        windows = (_Window(template, system, final, place, ahead) for place in places)
        window = next((w for w in windows if w.moves_on(w.cut(final), system.format)), None)
        if window is None:
            return
        self._looks = 0
        most_steps = _MOST_TRIAL_STEPS if length is None else min(2 * length, _MOST_TRIAL_STEPS)
        if mend := window.mend(window.cut(start), most_steps):
            warn(
                f"the run settled only because each step now rounds to nothing at {system.format}; "
                f"without rounding, the picture goes on changing; give {mend}"
            )


class _Window:
    """A small picture, or a part of a large one. A mask holds the cut edges still."""

    def __init__(
        self, template: Template, system: System, final: State, place: _Place, ahead: int
    ) -> None:
        self._template, self._system = replace(template, mask=True), system
        self._generations_ahead = ahead // system.steps_per_generation
        self._place = place
        self._free = np.ones(final[system.result][self._place].shape, bool)
        if template.mask:
            self._free &= final["mask"][self._place] > 0
        for axis, side in enumerate(final[system.result].shape):
            lines = self._free.swapaxes(0, axis)
            cuts_a_torus = system.boundary == "wrap" and side > _WINDOW
            if place[axis].start > 0 or cuts_a_torus:
                lines[: system.radius] = False
            if place[axis].stop < side or cuts_a_torus:
                lines[len(lines) - system.radius :] = False
        share = _SHARE_IF_LATCHING if _latches(system) else _SHARE
        self._cells_allowed = share * np.count_nonzero(self._free)

    def cut(self, state: State) -> State:
        one = self._system.format.one
        part = {plane: codes[self._place] for plane, codes in state.items()}
        return part | {"mask": np.where(self._free, one, -one).astype(np.int16)}

    def moves_on(self, state: State, format: Format, strictness: int = 1) -> bool:
        values = {plane: codes / format.one for plane, codes in state.items()}
        template, plane_of = _as_rounded(self._template, format), plane_names(self._template)
        model = FloatModel(template, values | {"input": values[INPUT_PLANE]})
        y = {name: values[plane_of[name]] for name in model.layers}
        result, stalled = result_layer(template).name, values[self._system.result]
        visible = max(_VISIBLE / strictness, 2 / format.one)
        for _ in range(self._generations_ahead):
            before = y
            for _ in range(template.steps_per_generation):
                _, y = model.step(y)
            moved = np.count_nonzero(np.abs(y[result] - stalled) > visible)
            if moved * strictness > self._cells_allowed:
                return True
            if all(np.abs(y[name] - before[name]).max() < _AT_REST for name in y):
                break
        return False

    def mend(self, start: State, most_steps: int) -> str | None:
        """The flags of the first finer format that does not stall, with a margin, or the finest."""
        own, format = self._system.format, self._system.format
        for format in self._finer_formats():
            more_bits = format.signal_frac - own.signal_frac
            state = {plane: codes << more_bits for plane, codes in start.items()}
            end = run_to_end(lower(self._template, format), state, most_steps)
            if end.period is None or not self.moves_on(end.state, format, strictness=2):
                break
        flags = [f"--signal-frac {format.signal_frac}"] * (format.signal_frac != own.signal_frac)
        flags += [f"--weight-frac {format.weight_frac}"] * (format.weight_frac != own.weight_frac)
        return " ".join(flags) or None

    def _finer_formats(self) -> Iterator[Format]:
        """C must keep up with F, where it rounds a function's values or shifts a matrix's sum."""
        own = self._system.format
        has_tables = any(isinstance(term.gain, Table) for term in self._system.terms)
        for frac in range(own.signal_frac, SIGNAL_FRACS.stop):
            needed = min(frac + 2, WEIGHT_FRACS[-1]) if has_tables else 0
            for weight_frac in WEIGHT_FRACS[max(own.weight_frac, needed) :]:
                format = replace(own, signal_frac=frac, weight_frac=weight_frac)
                if keeps_sums(self._template, format):
                    break
            if format != own:
                yield format


def _latches(system: System) -> bool:
    """Whether a cell of the result feeds itself more than it leaks, and so cannot rest grey."""
    update = next(each for each in system.updates if each.plane == system.result)
    own = (term.gain for term in update.terms if term.read == Read(update.plane))
    return sum(gain for gain in own if isinstance(gain, int)) > 1 << update.surplus_bits


def _places_to_look(cells: Codes, one: int) -> list[_Place]:
    """The tile with the most shading, judged by a sample, and then the corner nearest to it.

    An even slope can be at rest everywhere but at the picture's edge.
    """
    sample, tile = cells[::4, ::4], _WINDOW // 4
    differs = (sample != np.roll(sample, 1, 0)) | (sample != np.roll(sample, 1, 1))
    score: NDArray[np.int32] = differs * np.where(np.abs(sample) < one, np.int32(16), np.int32(1))
    for axis, side in enumerate(sample.shape):
        score = np.add.reduceat(score, np.arange(0, side, tile), axis)
    best = np.unravel_index(score.argmax(), score.shape)
    lasts = [max(side - _WINDOW, 0) for side in cells.shape]
    busiest = [min(int(index) * _WINDOW, last) for index, last in zip(best, lasts, strict=True)]
    corner = [last * (2 * first > last) for first, last in zip(busiest, lasts, strict=True)]
    return [
        (slice(top, top + _WINDOW), slice(left, left + _WINDOW))
        for top, left in dict.fromkeys(map(tuple, (busiest, corner)))
    ]


def _as_rounded(template: Template, format: Format) -> Template:
    """With the constants that the run had, so that their rounding is not taken for a stall."""
    scale = 1 << format.weight_frac

    def number(value: Fraction, frac: int = format.weight_frac) -> Fraction:
        return Fraction(quantise(value, frac), 1 << frac)

    def entry(parts: list[int | str]) -> list[Fraction | str]:
        return [part if isinstance(part, str) else Fraction(part, scale) for part in parts]

    def matrix(exact: Matrix) -> list[list[object]]:
        return [[entry(parts) or 0 for parts in row] for row in weight_codes(exact, format)]

    for name, layer in layers_of(template).items():
        sums = {"A": matrix(layer.A), "B": matrix(layer.B)}
        sources = {source: matrix(each) for source, each in layer.sources.items()}
        template = in_layer(
            template,
            name,
            **sums,
            **({"sources": sources} if sources else {}),
            z=number(layer.z),
            bias_map=number(layer.bias_map),
        )
    if isinstance(template.boundary, str):
        return template
    return replace(template, boundary=number(template.boundary, format.signal_frac))
