"""A linear 3x3 template in Halide, to the same bits as the model at F = 7 and C = 8."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import halide as hl
import numpy as np

from cnn_model.running.kernels.pages import zeroed

ONE = 128
AVX2 = "x86-64-linux-sse41-avx-f16c-fma-avx2"
AVX512 = f"{AVX2}-avx512-avx512_skylake"

Run = Callable[[np.ndarray, int], np.ndarray]  # from codes and a number of steps, to codes


def schedules(weights: np.ndarray, target: str, *, by_hand: bool) -> Iterator[Run]:
    """For the caller to take the quickest. The weights are codes, and the boundary is zero-flux.

    That is Halide's `repeat_edge`, on NumPy's arrays. `by_hand` lends it the model's own ways
    instead: a margin that is kept outside Halide, aligned rows, and huge pages.
    """
    for lanes in (16, 32, 64):
        for rows in (1, 2):
            step = _step(weights, lanes, rows, hl.Target(target), by_hand)
            yield partial(_run_by_hand if by_hand else _run, step)


def _step(weights: np.ndarray, lanes: int, rows: int, target: hl.Target, by_hand: bool) -> Callable:
    """It gets what the model has: 16-bit sums where they fit, and one product for equal weights."""
    old, x, y = hl.ImageParam(hl.Int(16), 2), hl.Var(), hl.Var()
    cells, corner = (old, 0) if by_hand else (hl.BoundaryConditions.repeat_edge(old), -1)
    common = math.gcd(*weights.ravel().tolist(), 256)
    shift = 9 - common.bit_length()
    wide = hl.Int(16 if (np.abs(weights).sum() // common + 4) * ONE < 1 << 15 else 32)
    by_weight = defaultdict(list)
    for (down, right), weight in np.ndenumerate(weights // common):
        if weight:
            by_weight[int(weight)].append(cells[x + (corner + right), y + (corner + down)])
    first, *others = (hl.cast(wide, sum(c[1:], c[0])) * w for w, c in by_weight.items())
    total = sum(others, first)
    rounded = (total + ((total >> shift) & 1) + ((1 << shift - 1) - 1)) >> shift
    new = hl.Func()
    new[x, y] = hl.cast(hl.Int(16), hl.clamp(rounded, -ONE, ONE))
    column, row = hl.Var(), hl.Var()
    new.tile(x, y, column, row, lanes, rows).vectorize(column).unroll(row)
    return new.compile_to_callable([old], target)


def _run(step: Callable, codes: np.ndarray, steps: int) -> np.ndarray:
    old, new = codes.copy(), np.empty_like(codes)
    for _ in range(steps):
        step(old, new)
        old, new = new, old
    return old


def _run_by_hand(step: Callable, codes: np.ndarray, steps: int) -> np.ndarray:
    old, new = _with_margin(codes), _with_margin(codes)
    for _ in range(steps):
        old[:, 0], old[:, -1] = old[:, 1], old[:, -2]
        old[0], old[-1] = old[1], old[-2]
        step(old, new[1:-1, 1:-1])
        old, new = new, old
    return old[1:-1, 1:-1]


def _with_margin(codes: np.ndarray) -> np.ndarray:
    """Each row starts on a line of the cache."""
    height, width = codes.shape
    pitch = -(-width // 32) * 32 + 64
    rows = zeroed(2 * (height + 2) * pitch).view(np.int16).reshape(-1, pitch)
    bordered = rows[:, 31 : width + 33]
    bordered[1:-1, 1:-1] = codes
    return bordered
