"""The general kernel: the narrowest integers that hold the sum, and tables for the functions."""

import math
from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnn_model.analysis.reach import output_span, taps_of_x
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.quantised import Quantised, Tap
from cnn_model.fixed import Codes
from cnn_model.running.kernels.compiler import function_source, load_kernel
from cnn_model.running.kernels.stepper import Stepper, border_mode


class IntegerKernel:
    """Sums are held without the low bits that are zero in every term."""

    def __init__(self, q: Quantised) -> None:
        self._q, self._taps = q, taps_of_x(q)
        self._reads_u = any(tap.plane == "u" for tap in self._taps)
        every = {tap: q.contribution(tap, _arguments(q, tap)) for tap in self._taps}
        common = math.gcd(q.bias, *(int(np.gcd.reduce(values)) for values in every.values()))
        unit = math.gcd(common, 1 << q.surplus_bits)
        self.zeros = unit.bit_length() - 1
        self._dropped = q.surplus_bits - self.zeros
        most = abs(q.bias) + sum(int(np.abs(every[tap]).max()) for tap in self._taps)
        most = (most >> self.zeros) + (1 << self._dropped) + q.format.one
        self._bits = next(bits for bits in (16, 32, 64) if most < 1 << bits - 1)
        self._int = f"i{self._bits}"
        tables = {
            tap.function: every[tap] >> self.zeros for tap in self._taps if tap.function is not None
        }
        self._zero_at: dict[str | None, int] = {}  # where each table has its argument 0
        parts: list[Codes] = [np.zeros(1, int)]
        for name, table in tables.items():
            self._zero_at[name] = sum(map(len, parts)) + len(table) // 2
            parts.append(table)
        if q.template.output not in ("sign", "saturate"):
            self._zero_at[None] = sum(map(len, parts)) - int(output_span(q)[0])
            parts.append(reference.output(q, output_span(q) << q.surplus_bits))
        self.tables = np.concatenate(parts).astype(f"int{self._bits}")
        self.module = load_kernel("integer_loop", self._next_row() + self._fill_drive())

    def drive(self, u: Codes) -> Codes:
        """B * u + z, which is the same at every step. It is empty if it is just z."""
        drive = np.empty(u.shape if self._reads_u else (0, 0), self.tables.dtype)
        if self._reads_u:
            self.module.fill_drive(_padded(self._q, u), drive, self.tables)
        return drive

    def _fill_drive(self) -> str:
        rows, total = self._sum("u", str(self._q.bias >> self.zeros))
        body = [*rows, "out = drive[row]", "for col in range(len(out)):", f"    out[col] = {total}"]
        lines = ["for row in range(len(drive)):", *(f"    {line}" for line in body)]
        return function_source("fill_drive", "cells, drive, tables", lines)

    def _next_row(self) -> str:
        radius = self._q.radius
        rows, total = self._sum(
            "y", "fixed[col]" if self._reads_u else str(self._q.bias >> self.zeros)
        )
        body = [
            f"x = {total}",
            *self._output(),
            f"out[col + {radius}] = y",
            "alive = i32(alive + (y > 0))",
        ]
        lines = [*rows, *["fixed = drive[row]"] * self._reads_u, f"out = new[row + {radius}]"]
        lines += ["alive = i32(0)", "for col in range(width):", *(f"    {line}" for line in body)]
        return function_source(
            "next_row", "cells, new, drive, tables, row, width", [*lines, "return alive"]
        )

    def _sum(self, plane: str, start: str) -> tuple[list[str], str]:
        """Lines that name the rows, and an expression for the sum."""
        radius = self._q.radius

        def cell(down: int, right: int) -> str:
            return f"r{radius + down}[col + {radius + right}]"

        terms, by_weight = [start], defaultdict(list)
        for tap in self._taps:
            other = cell(tap.down, tap.right)
            if tap.plane == plane and tap.function is None:
                by_weight[tap.weight >> self.zeros].append(other)
            elif tap.plane == plane:
                argument = f"{cell(0, 0)} - {other}" if tap.of_difference else other
                terms.append(f"tables[np.uint32({self._zero_at[tap.function]} + {argument})]")
        terms += [f"{weight} * ({' + '.join(cells)})" for weight, cells in by_weight.items()]
        rows = [f"r{n} = cells[row + {n}]" for n in range(2 * radius + 1)]
        return rows, f"{self._int}({' + '.join(terms)})"

    def _output(self) -> list[str]:
        """Numba widens every operation to 64 bits, and each cast lets LLVM narrow it again."""
        q, narrow, one, dropped = self._q, self._int, self._q.format.one, self._dropped
        if q.template.output == "sign":
            return [f"y = i16({one}) if x >= 0 else i16(-{one})"]
        half, lines = 1 << dropped >> 1, []
        if dropped:
            nudge = {
                "floor": "0",
                "half-up": f"{half}",
                "nearest": f"{half - 1} + (x >> {dropped} & 1)",
            }
            lines.append(f"x = {narrow}({narrow}(x + {nudge[q.format.rounding]}) >> {dropped})")
        if q.template.output == "saturate":
            return [*lines, f"y = i16(min(max(x, {narrow}(-{one})), {narrow}({one})))"]
        low, high = output_span(q)[[0, -1]]
        return [
            *lines,
            f"y = i16(tables[np.uint32({self._zero_at[None]} + min(max(x, {low}), {high}))])",
        ]


integer_kernel = lru_cache(maxsize=8)(IntegerKernel)


class IntegerEngine:
    def __init__(self, q: Quantised, y: Codes, u: Codes, threads: int | None) -> None:
        self._q, kernel = q, integer_kernel(q)
        fixed = kernel.drive(u), kernel.tables, q.radius, border_mode(q.boundary)
        self._stepper = Stepper(kernel.module, _padded(q, y), len(y), q.radius, fixed, threads)

    def advance(self, generations: int) -> list[int]:
        return self._stepper.advance(generations, self._q.template.steps_per_generation)

    def codes(self) -> Codes:
        inner = slice(self._q.radius, -self._q.radius or None)
        return self._stepper.current[inner, inner].copy()

    def state(self) -> NDArray[Any]:
        return self._stepper.current


def _padded(q: Quantised, cells: Codes) -> Codes:
    return np.ascontiguousarray(reference.pad(cells, q.radius, q.boundary), np.int16)


def _arguments(q: Quantised, tap: Tap) -> Codes:
    if tap.function is None:
        return np.array([1, q.format.one])  # enough to show a weight's low zeros and its reach
    reach = q.format.one * (2 if tap.of_difference else 1)
    return np.arange(-reach, reach + 1)
