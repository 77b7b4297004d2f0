"""A linear 3x3 template in Halide, to the same bits as the model at F = 7 and C = 8."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

import halide as hl
import numpy as np

ONE = 128
AVX2 = "x86-64-linux-sse41-avx-f16c-fma-avx2"
AVX512 = f"{AVX2}-avx512-avx512_skylake"

Allocate = Callable[[int], np.ndarray]  # so many bytes
Run = Callable[[np.ndarray, int], np.ndarray]  # from codes and a number of steps, to codes


def schedules(weights: np.ndarray, target: str, allocate: Allocate) -> Iterator[Run]:
    """For the caller to take the quickest. The weights are codes, and the boundary is zero-flux."""
    for lanes in (16, 32, 64):
        for rows in (1, 2):
            yield _run(_step(weights, lanes, rows, hl.Target(target)), allocate)


def _step(weights: np.ndarray, lanes: int, rows: int, target: hl.Target) -> Callable:
    """It gets what the model has: 16-bit sums where they fit, and one product for equal weights."""
    old, x, y = hl.ImageParam(hl.Int(16), 2), hl.Var(), hl.Var()
    common = math.gcd(*weights.ravel().tolist(), 256)
    shift = 9 - common.bit_length()
    wide = hl.Int(16 if (np.abs(weights).sum() // common + 4) * ONE < 1 << 15 else 32)
    by_weight = defaultdict(list)
    for (down, right), weight in np.ndenumerate(weights // common):
        if weight:
            by_weight[int(weight)].append(old[x + right, y + down])
    first, *others = (hl.cast(wide, sum(c[1:], c[0])) * w for w, c in by_weight.items())
    total = sum(others, first)
    rounded = (total + ((total >> shift) & 1) + ((1 << shift - 1) - 1)) >> shift
    new = hl.Func()
    new[x, y] = hl.cast(hl.Int(16), hl.clamp(rounded, -ONE, ONE))
    column, row = hl.Var(), hl.Var()
    new.tile(x, y, column, row, lanes, rows).vectorize(column).unroll(row)
    return new.compile_to_callable([old], target)


def _run(step: Callable, allocate: Allocate) -> Run:
    def run(codes: np.ndarray, steps: int) -> np.ndarray:
        """A margin holds the boundary, which is quicker than Halide's own `repeat_edge`."""
        old, new = _with_margin(codes, allocate), _with_margin(codes, allocate)
        for _ in range(steps):
            old[:, 0], old[:, -1] = old[:, 1], old[:, -2]
            old[0], old[-1] = old[1], old[-2]
            step(old, new[1:-1, 1:-1])
            old, new = new, old
        return old[1:-1, 1:-1]

    return run


def _with_margin(codes: np.ndarray, allocate: Allocate) -> np.ndarray:
    """Each row starts on a line of the cache."""
    height, width = codes.shape
    pitch = -(-width // 32) * 32 + 64
    room = allocate(2 * (height + 2) * pitch + 64).view(np.int16)
    rows = room[-room.ctypes.data % 64 // 2 :][: (height + 2) * pitch].reshape(-1, pitch)
    bordered = rows[:, 31 : width + 33]
    bordered[1:-1, 1:-1] = codes
    return bordered
