"""The built-in stimulus: seeded pictures that close coverage, and press on the arithmetic."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cnn_hdl.interface.manifest import Manifest
from cnn_model import InputError
from cnn_model.analysis.generation import ALIVE
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.system import Input, State, System, Update
from cnn_model.fixed import Codes
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.lockstep import Lockstep

_PATCH = 12  # cells on a side that share one texture
_NEIGHBOURHOODS = 512
_MOST_VARIED, _MOST_PICTURES, _ALWAYS_ALLOWED = 256, 1024, 64
_USUAL_TERMS, _USUAL_CELLS = 18, 12 * 8  # two full 3x3 matrices, at the command's own size
_LONGEST_GENERATION = 256
_MOST_FRUITLESS = 8  # pictures in a row that close nothing, before the rest counts as out of reach
_WINDOWS_TRIED, _WINDOWS_OF_A_KIND = 1 << 14, 4


def steps_of_a_picture(system: System, manifest: Manifest) -> int:
    """How long a picture runs: through every stage, and for two generations where it can."""
    return manifest.only_length or max(manifest.steps_in_a_pass, 2 * system.steps_per_generation)


def stimulus(
    system: System, manifest: Manifest, first_steps: int, burden: float = 1
) -> list[State]:
    """As many varied pictures as are cheap to simulate, and then some aimed at what is missing.

    `burden` is how many times more a picture costs to simulate than its system suggests.
    """
    if (length := system.steps_per_generation) > _LONGEST_GENERATION:
        raise InputError(
            f"a generation of {length:,} steps is past the built-in pictures' limit of "
            f"{_LONGEST_GENERATION}; give an INPUT or --random"
        )
    tally = Tally(system, manifest)
    painter, steps = _Painter(system, manifest, tally), steps_of_a_picture(system, manifest)

    def run(start: State, steps: int) -> State:
        model = Lockstep(system, start, manifest.steps_per_clock, tally)
        while model.step < steps:
            model.advance()
        return start

    starts = [run(painter.varied(0), min(first_steps, steps))]
    count, burden = _affordable(manifest), burden * _burden(system, manifest)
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


def _affordable(manifest: Manifest) -> int:
    """An array gets more: each of its cells is other hardware, though a load moves them all."""
    cells = manifest.cells
    if manifest.loads_any_state:
        return max((1 << 21) // (cells * manifest.height), 4)
    return int(np.clip((1 << 13) // cells, 2, _MOST_VARIED))


def _burden(system: System, manifest: Manifest) -> float:
    """How many times the usual a picture costs to simulate, for a template wider than 3x3.

    Each term makes a cell's sum longer, and is one more input that sets it rippling.
    """
    share_of_cells = min(manifest.cells / _USUAL_CELLS, 1)
    return float(max((len(system.terms) / _USUAL_TERMS) ** 2 * share_of_cells, 1))


class _Painter:
    def __init__(self, system: System, manifest: Manifest, tally: Tally) -> None:
        self._system, self._tally = system, tally
        self._shape = manifest.height, manifest.width
        self._random = np.random.default_rng(0)
        self._loads_any_state = manifest.loads_any_state
        self._critical = self._critical_windows()

    def varied(self, number: int) -> State:
        start = self._textures(self._shape, any_state=self._loads_any_state and number % 2 == 1)
        if number % 4 == 0 and self._critical:
            self._stamp(start, self._critical)
        return start

    def every_neighbourhood_at_every_cell(self) -> Iterator[State]:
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
            pictures = self._pictures(self._shape)
            pictures[self._counted.name] = self._binary(alive)
            yield self._system.start(pictures)

    def aimed_at(self, missing: dict[str, list[Any]]) -> State:
        system = self._system
        if numbers := missing.get("neighbourhoods"):
            start, window = self._textures(self._shape), self._tally.window
            alive = np.array(numbers)[:, None] >> np.arange(window[0] * window[1]) & 1
            planes = [plane for plane, origin in system.planes if origin == self._counted]
            tiles = self._binary(alive).reshape(-1, *window)
            self._stamp(start, [dict.fromkeys(planes, tile) for tile in tiles])
            return start
        state = self._textures(self._shape, any_state=self._loads_any_state)
        for plane, origin in system.planes:
            values = np.array(missing.get(f"{plane}_values", []), int)
            if not self._loads_any_state:
                if not isinstance(origin, Input):
                    continue
                values = np.intersect1d(values, self._tally.picture_values[origin])
            codes = state[plane]  # which planes share, if they start from one picture
            values = values[: codes.size]
            codes.flat[self._random.choice(codes.size, len(values), replace=False)] = values
        return state

    @property
    def _counted(self) -> Input:
        """The picture whose neighbourhoods are counted."""
        picture = self._system.start_of(self._tally.plane)
        assert isinstance(picture, Input)
        return picture

    def _binary(self, alive: Codes) -> Codes:
        return ((2 * alive - 1) * self._system.format.one).astype(np.int16)

    def _pictures(self, shape: tuple[int, int]) -> dict[str, Codes]:
        choices = self._tally.picture_values
        return {picture.name: self._texture(shape, values) for picture, values in choices.items()}

    def _textures(self, shape: tuple[int, int], any_state: bool = False) -> State:
        state = self._system.start(self._pictures(shape))
        for plane in self._system.updated if any_state else ():
            state[plane] = self._texture(shape, self._tally.values[plane])
        return state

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

    def _critical_windows(self) -> list[State]:
        """Out of many, those in which some update's x is at a critical value."""
        system, side = self._system, 2 * self._system.radius + 1
        tall = self._textures((_WINDOWS_TRIED * side, side))
        windows = {plane: codes.reshape(-1, side, side) for plane, codes in tall.items()}
        best = []
        for update in system.updates:
            x = reference.total(system, update, windows)[:, system.radius, system.radius]
            for distance in _distances_from_critical(update, x):
                best.append(np.argsort(distance, kind="stable")[:_WINDOWS_OF_A_KIND])
        return [
            {plane: windows[plane][index] for plane in windows}
            for index in np.unique(best).astype(int)
        ]

    def _stamp(self, start: State, tiles: Sequence[State]) -> None:
        """Put in as many of the tiles as fit side by side, at a random offset."""
        size = np.array(next(iter(tiles[0].values())).shape)
        top, left = self._random.integers(self._shape % size + 1)
        down, across = self._shape // size
        chosen = self._random.permutation(len(tiles))[: down * across]
        slots = self._random.choice(down * across, len(chosen), replace=False)
        for slot, index in zip(slots, chosen, strict=True):
            row, col = (top, left) + size * divmod(slot, across)
            for plane, tile in tiles[index].items():
                start[plane][row : row + size[0], col : col + size[1]] = tile


def _distances_from_critical(update: Update, x: Codes) -> Iterator[Codes]:
    """From the ends of x's range, from where it clips, from 0, and from a tie in rounding."""
    code, one = 1 << update.surplus_bits, update.format.one << update.surplus_bits
    for target in (x.min(), -one, -1, 0, one, x.max()):
        yield np.abs(x - target)
    for tie in (code // 2, code + code // 2):  # above an even code, and above an odd one
        yield np.where(np.abs(x) < one, np.abs(x % (2 * code) - tie), 2 * code)
