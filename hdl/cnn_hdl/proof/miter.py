"""One cell's logic beside the plain arithmetic, with a wire that says whether they agree."""

from collections.abc import Sequence

from cnn_hdl.proof import netlist
from cnn_hdl.proof.netlist import Cone
from cnn_hdl.proof.plain import CODE, decoder_module, number, reads_of, step_module
from cnn_hdl.proof.specification import Cell, Specification

MODULE = "miter"


def shared_modules(spec: Specification) -> str:
    """What every miter is built from."""
    decoders = (
        decoder_module(f"decode_{plane}", encoding, spec.allowed[plane])
        for plane, encoding in spec.encodings.items()
    )
    return "\n".join([*map(step_module, spec.system.updates), *decoders])


class Miter:
    """Its outputs are `assumed`, `holds`, and the codes that a counter-example shows."""

    def __init__(
        self, spec: Specification, centre: Cell, cone: Cone, controls: Sequence[str]
    ) -> None:
        self.centre, self.cone, self._spec = centre, cone, spec
        self.words = dict.fromkeys(cone.reads)
        self._steps: dict[str, str] = {}
        self.text = self._module(controls)

    def _module(self, controls: Sequence[str]) -> str:
        spec = self._spec
        expected = {plane: self._expected(plane) for plane in spec.planes}
        pins = [*controls, *map(str, self.cone.reads), *(f"next_{plane}" for plane in spec.planes)]
        ports = [f"input {control}" for control in spec.controls]
        body = []
        for word in self.words:
            ports += [f"input {self._range(word.plane)} {word}", f"output {CODE} code_{word}"]
            body += [
                f"wire allowed_{word};",
                f"decode_{word.plane} decode_{word}({word}, code_{word}, allowed_{word});",
            ]
        for plane in spec.planes:
            ports += [
                f"output {self._range(plane)} next_{plane}",
                f"output {CODE} got_{plane}, expected_{plane}",
                f"output inside_{plane}",
            ]
        body += self._steps.values()
        for plane in spec.planes:
            body += [
                f"decode_{plane} decode_next_{plane}(next_{plane}, got_{plane}, inside_{plane});",
                f"assign expected_{plane} = {expected[plane]};",
            ]
        claims = (f"got_{plane} == expected_{plane} && inside_{plane}" for plane in spec.planes)
        lines = [
            f"module {MODULE}({', '.join(ports)}, output stepping, assumed, holds);",
            *body,
            f"{netlist.MODULE} under_proof({', '.join(f'.{pin}({pin})' for pin in pins)});",
            "assign stepping = step && !shift && !rst;",
            f"assign assumed = {' && '.join(f'allowed_{word}' for word in self.words)};",
            f"assign holds = {' && '.join(claims)};",
            "endmodule",
        ]
        return "\n".join(lines)

    def _expected(self, plane: str) -> str:
        """The code that the datasheet promises after a clock."""
        (row, col), reset = self.centre, number(self._spec.reset[plane])
        own, below = self._code(plane, (row, col)), self._code(plane, (row + 1, col))
        stepped = self._code(plane, self.centre, self._spec.steps_per_clock)
        return f"rst ? {reset} : {self._spec.shifts[plane]} ? {below} : step ? {stepped} : {own}"

    def _code(self, plane: str, cell: Cell | None, steps: int = 0) -> str:
        """A cell's code after some plain steps."""
        if cell is None:
            return number(int(self._spec.system.boundary))
        word = self._spec.seen_from(self.centre, plane, cell)
        update = next((each for each in self._spec.system.updates if each.plane == plane), None)
        if steps == 0 or update is None:
            self.words[word] = None
            return f"code_{word}"
        name = f"after_{steps}_{word}"
        if name not in self._steps:
            codes = (
                self._code(read.plane, self._spec.neighbour(cell, *read.position), steps - 1)
                for read in reads_of(update)
            )
            pins = ", ".join([name, *codes])
            self._steps[name] = f"wire {CODE} {name};\nstep_{plane} make_{name}({pins});"
        return name

    def _range(self, plane: str) -> str:
        return f"[{self._spec.encodings[plane].bits - 1}:0]"
