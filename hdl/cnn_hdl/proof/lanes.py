"""A step's two pipelines, joined as a stage joins them, and the logic behind each of its lanes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any

from cnn_hdl.logic.names import compass
from cnn_hdl.proof.cone import Cone, Ports
from cnn_hdl.proof.flat import Bit, Gate
from cnn_hdl.proof.formula import Stored
from cnn_hdl.proof.miter import Miter, setting
from cnn_hdl.proof.step_formula import StepFormula
from cnn_hdl.proof.unrolling import CONTROLS, Unrolled
from cnn_model import InputError

MODE = "mode"


class Lanes:
    """`modes` are the formulas among which the step chooses. Raises PipelineError."""

    def __init__(
        self, modules: Mapping[str, dict[str, Any]], modes: Sequence[StepFormula], stalls: bool
    ) -> None:
        self._kind, self._fresh = modes[0].arithmetic, count(2)
        parameters = (each.parameter for mode in modes for each in mode.system.updates)
        widths = {each.name: each.bits for each in parameters if each}
        widths |= dict.fromkeys(modes[0].controls, 1)
        self._settings = {name: self._word(bits) for name, bits in widths.items()}
        self._columns, self._step = (
            Unrolled(modules[half.module], half, [MODE, *widths], stalls)
            for half in (self._kind.columns, self._kind.step)
        )

    def miters(self, formula: StepFormula) -> Iterator[Miter]:
        pixels, rows, gates = self._place_columns(formula)
        results, more = self._place(self._step, rows, formula.mode)
        controls = {name: self._settings[name] for name in formula.controls}
        for update in formula.system.updates:
            if (parameter := update.parameter) is not None:
                controls[setting(parameter.name)] = self._settings[parameter.name]
        others = (bits for bits in self._settings.values() if bits not in controls.values())
        gates += [*more, *map(_anything, others)]
        for lane in range(self._kind.lanes):
            words = {word._replace(right=word.right - lane): bits for word, bits in pixels.items()}
            outputs = {
                f"next_{plane}": self._result(results, plane, formula.encodings[plane].bits, lane)
                for plane in formula.planes
            }
            cone = Cone.of(controls, words, outputs, gates)
            yield Miter(formula, (0, lane), cone, list(controls))

    def _place_columns(
        self, formula: StepFormula
    ) -> tuple[dict[Stored, list[Bit]], Ports, list[Gate]]:
        """The pixels as the first lane sees them, the step's rows, and the gates between."""
        radius, pixels, gates = self._kind.radius, {}, []
        rows: dict[str, list[Bit]] = {f"{name}_row": [] for name in self._columns.outputs}
        for right in range(-radius, self._kind.lanes + radius):
            offered = {}
            for plane, encoding in formula.encodings.items():
                for down in range(-radius, radius + 1):
                    word = pixels[Stored(plane, down, right)] = self._word(encoding.bits)
                    offered[f"{plane}_{compass(down, 0)}"] = word
            outputs, more = self._place(self._columns, offered, formula.mode)
            gates += more
            for name, bits in outputs.items():
                rows[f"{name}_row"] += bits
        return pixels, rows, gates

    def _place(self, half: Unrolled, offered: Ports, mode: int) -> tuple[Ports, list[Gate]]:
        chosen: list[Bit] = [str(mode >> n & 1) for n in range(len(half.inputs.get(MODE, [])))]
        offered = {**offered, **self._settings, MODE: chosen}
        wanted = [name for name in half.inputs if name not in CONTROLS]
        for name in wanted:
            if (bits := len(half.inputs[name])) != len(offered.get(name, [])):
                raise InputError(f"the proof has nothing for {half.name}'s {bits}-bit input {name}")
        return half.place({name: offered[name] for name in wanted}, self._fresh)

    def _result(self, results: Ports, plane: str, bits: int, lane: int) -> list[Bit]:
        port, width = f"{plane}_out", bits * self._kind.lanes
        if len(results.get(port, [])) != width:
            raise InputError(f"the proof needs {self._step.name}'s {width}-bit output {port}")
        return results[port][lane * bits : (lane + 1) * bits]

    def _word(self, bits: int) -> list[Bit]:
        return list(islice(self._fresh, bits))


def _anything(bits: list[Bit]) -> Gate:
    """For a parameter of another mode."""
    return {"type": "$anyseq", "parameters": {"WIDTH": len(bits)}, "connections": {"Y": bits}}
