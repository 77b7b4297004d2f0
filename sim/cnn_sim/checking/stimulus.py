"""The built-in stimulus: seeded pictures that close coverage, and press on the arithmetic."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cnn_model import InputError
from cnn_model.analysis.generation import ALIVE
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes
from cnn_sim.checking.counted import Counted
from cnn_sim.checking.coverage import Tally

Start = tuple[Codes, Codes]  # (y, u) at step 0

_PATCH = 12  # cells on a side that share one texture
_NEIGHBOURHOODS = 512
_MOST_VARIED, _MOST_PICTURES, _ALWAYS_ALLOWED = 256, 1024, 64
_USUAL_TAPS, _USUAL_CELLS = 18, 12 * 8  # two full 3x3 matrices, at the command's own size
_LONGEST_GENERATION = 256
_MOST_FRUITLESS = 8  # pictures in a row that close nothing, before the rest counts as out of reach
_WINDOWS_TRIED, _WINDOWS_OF_A_KIND = 1 << 14, 4


def steps_of_a_picture(q: Quantised, manifest: dict[str, Any]) -> int:
    """How long a picture runs: through every stage, and for two generations where it can."""
    chain = int(manifest.get("stages", 1) * manifest["steps_per_clock"])
    is_stream = manifest["architecture"] == "stream"
    return chain if is_stream else max(chain, 2 * q.template.steps_per_generation)


def stimulus(q: Quantised, manifest: dict[str, Any], first_steps: int) -> list[Start]:
    """As many varied pictures as are cheap to simulate, and then some aimed at what is missing."""
    if (length := q.template.steps_per_generation) > _LONGEST_GENERATION:
        raise InputError(
            f"a generation of {length:,} steps is past the built-in pictures' limit of "
            f"{_LONGEST_GENERATION}; give an INPUT or --random"
        )
    tally, stride = Tally(q, manifest), manifest["steps_per_clock"]
    painter, steps = _Painter(q, manifest, tally), steps_of_a_picture(q, manifest)

    def run(start: Start, steps: int) -> Start:
        model = Counted(q, *start, stride, tally)
        while model.step < steps:
            model.advance()
        return start

    starts = [run(painter.varied(0), min(first_steps, steps))]
    count, burden = _affordable(manifest), _burden(q, manifest)
    exhaustive = count / burden >= _NEIGHBOURHOODS and "neighbourhoods" in tally.coverage().goals
    varied = _MOST_VARIED // 2 if exhaustive else min(count, _MOST_VARIED)
    varied = max(int(varied / burden), 2)
    starts += [run(painter.varied(number), steps) for number in range(1, varied)]
    if exhaustive:
        starts += [run(start, steps) for start in painter.every_neighbourhood_at_every_cell()]
    fruitless, most = 0, max(_MOST_PICTURES / burden, _ALWAYS_ALLOWED)
    while fruitless < _MOST_FRUITLESS and len(starts) < most:
        if (before := tally.coverage()).closed:
            break
        missing = {name: goal.missing for name, goal in before.goals.items()}
        start = run(painter.aimed_at(missing), steps)
        if tally.coverage().goals == before.goals:
            fruitless += 1
        else:
            fruitless = 0
            starts.append(start)
    return starts


def _affordable(manifest: dict[str, Any]) -> int:
    """An array gets more: each of its cells is other hardware, though a load moves them all."""
    cells = manifest["width"] * manifest["height"]
    if manifest["architecture"] == "array":
        return max((1 << 21) // (cells * manifest["height"]), 4)
    return int(np.clip((1 << 13) // cells, 2, _MOST_VARIED))


def _burden(q: Quantised, manifest: dict[str, Any]) -> float:
    """How many times the usual a picture costs to simulate, for a template wider than 3x3.

    Each tap makes a cell's sum longer, and is one more input that sets it rippling.
    """
    share_of_cells = min(manifest["width"] * manifest["height"] / _USUAL_CELLS, 1)
    return float(max((len(q.taps) / _USUAL_TAPS) ** 2 * share_of_cells, 1))


class _Painter:
    def __init__(self, q: Quantised, manifest: dict[str, Any], tally: Tally) -> None:
        self._q, self._tally = q, tally
        self._shape = manifest["height"], manifest["width"]
        self._random = np.random.default_rng(0)
        self._loads_any_y = manifest["architecture"] == "array"
        self._critical = self._critical_windows()

    def varied(self, number: int) -> Start:
        start = self._textures(self._shape, any_y=self._loads_any_y and number % 2 == 1)
        if number % 4 == 0:
            self._stamp(start, self._critical)
        return start

    def every_neighbourhood_at_every_cell(self) -> Iterator[Start]:
        """Each 3x3 tile, repeated. Rows and columns that are left over suit a torus too.

        A row or column is a sum, modulo 2, of the tile's three. Any three in succession are
        independent, so each window is a one-to-one function of the tile.
        """
        down, across = (
            np.array([1, 2, 4] * (side // 3) + [[], [7], [3, 5]][side % 3])[:, None] >> np.arange(3)
            & 1
            for side in self._shape
        )
        for alive in np.unique(down @ ALIVE.reshape(-1, 3, 3) @ across.T % 2, axis=0):
            planes = dict(zip("yu", self._textures(self._shape), strict=True))
            picture = ((2 * alive - 1) * self._q.format.one).astype(np.int16)
            planes[self._tally.plane if self._q.initial == "second" else "u"] = picture
            yield self._start(**planes)

    def aimed_at(self, missing: dict[str, list[Any]]) -> Start:
        if numbers := missing.get("neighbourhoods"):
            start, window = self._textures(self._shape), self._tally.window
            alive = np.array(numbers)[:, None] >> np.arange(window[0] * window[1]) & 1
            tiles = (2 * alive - 1).reshape(-1, *window) * self._q.format.one
            self._stamp(start, [self._start(tile, tile) for tile in tiles])
            return start
        y, u = self._textures(self._shape, any_y=self._loads_any_y)
        for plane, codes in (("y", y), ("u", u)):
            values = np.array(missing.get(f"{plane}_values", []), int)
            if not self._loads_any_y:
                values = np.intersect1d(values, self._tally.picture_values)
            values = values[: codes.size]
            codes.flat[self._random.choice(codes.size, len(values), replace=False)] = values
        return (y, u) if self._loads_any_y else self._start(y, u)

    def _start(self, y: Codes, u: Codes) -> Start:
        """As the template starts, with y taken only if it asks for a second picture."""
        initial = self._q.initial
        return (
            y if initial == "second" else u if initial == "input" else np.full_like(u, initial)
        ), u

    def _textures(self, shape: tuple[int, int], any_y: bool = False) -> Start:
        values = self._tally.picture_values
        u = self._texture(shape, values)
        if any_y:
            return self._texture(shape, self._tally.values["y"]), u
        return self._start(self._texture(shape, values), u)

    def _texture(self, shape: tuple[int, int], values: Codes) -> Codes:
        """Patches of the two extremes at any density, of noise at any level, and of both.

        Even noise would do little: its sums crowd round the middle of their range.
        """
        random, patches = self._random, [-(-side // _PATCH) for side in shape]

        def by_patch(choices: Any) -> Any:
            chosen = random.choice(np.asarray(choices, np.float32), patches)
            return chosen.repeat(_PATCH, 0).repeat(_PATCH, 1)[: shape[0], : shape[1]]

        def by_cell() -> Any:
            return random.random(shape, np.float32)

        level = by_patch(np.linspace(0, 1, 33))
        noise = level + by_patch([0.03, 0.25, 1]) * (2 * by_cell() - 1)
        folded = 1 - np.abs(1 - np.abs(noise))
        is_noise = by_cell() < by_patch([0, 0.3, 1, 1] if len(values) > 2 else [0])
        share = np.where(is_noise, folded, by_cell() < level)
        return values[np.rint(share * (len(values) - 1)).astype(np.intp)].astype(np.int16)

    def _critical_windows(self) -> list[Start]:
        """Out of many, those whose x is nearest to its ends, to clipping, to 0 and to a tie."""
        q, side = self._q, 2 * self._q.radius + 1
        y, u = (
            plane.reshape(-1, side, side) for plane in self._textures((_WINDOWS_TRIED * side, side))
        )
        centre = y.astype(np.int64) << q.format.weight_frac
        s = reference.correlate(q, "y", y) + reference.correlate(q, "u", u) + q.bias
        x = ((centre << q.time_shift) + s - centre)[:, q.radius, q.radius]
        code, one = 1 << q.surplus_bits, q.format.one << q.surplus_bits
        distances = [np.abs(x - target) for target in (x.min(), -one, -1, 0, one, x.max())]
        for tie in (code // 2, code + code // 2):  # above an even code, and above an odd one
            distances.append(np.where(np.abs(x) < one, np.abs(x % (2 * code) - tie), 2 * code))
        best = np.unique(
            [np.argsort(each, kind="stable")[:_WINDOWS_OF_A_KIND] for each in distances]
        )
        return [(y[index], u[index]) for index in best]

    def _stamp(self, start: Start, tiles: Sequence[Start]) -> None:
        """Put in as many of the tiles as fit side by side, at a random offset."""
        size = np.array(tiles[0][0].shape)
        top, left = self._random.integers(self._shape % size + 1)
        down, across = self._shape // size
        chosen = self._random.permutation(len(tiles))[: down * across]
        slots = self._random.choice(down * across, len(chosen), replace=False)
        for slot, index in zip(slots, chosen, strict=True):
            row, col = (top, left) + size * divmod(slot, across)
            for plane, tile in zip(start, tiles[index], strict=True):
                plane[row : row + size[0], col : col + size[1]] = tile
