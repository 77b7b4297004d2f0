"""One cell's logic beside the plain arithmetic, with a wire that says whether they agree."""

from collections.abc import Sequence
from functools import lru_cache

from cnn_hdl.proof import cone as cones
from cnn_hdl.proof.cone import Cone
from cnn_hdl.proof.formula import Cell, Formula, Stored
from cnn_hdl.proof.plain import CODE, decoder_module, number, reads_of, step_module
from cnn_model.arithmetic.system import Read, Update

MODULE = "miter"


def setting(name: str) -> str:
    """A parameter's port, on a cone and on a miter."""
    return f"setting_{name}"


@lru_cache(maxsize=1)
def decoders(spec: Formula) -> str:
    return "\n".join(
        decoder_module(f"decode_{plane}", encoding, spec.allowed[plane])
        for plane, encoding in spec.encodings.items()
    )


@lru_cache(maxsize=1)
def _shared(spec: Formula) -> str:
    return "\n".join([*map(step_module, spec.system.updates), decoders(spec)])


class Miter:
    """Its outputs are `assumed`, `holds`, and the codes that a counter-example shows.

    `controls` are the cone's inputs other than its words.
    """

    def __init__(self, spec: Formula, centre: Cell, cone: Cone, controls: Sequence[str]) -> None:
        self.spec, self.centre, self.cone, self.controls = spec, centre, cone, controls
        self.words = dict.fromkeys(cone.reads)
        self._steps: dict[str, str] = {}
        self.text = self._module()

    @property
    def shared(self) -> str:
        """The modules that it is built from."""
        return _shared(self.spec)

    def word_at(self, read: Read) -> Stored | None:
        """None stands for a constant boundary."""
        cell = self.spec.neighbour(self.centre, *read.position)
        return None if cell is None else self.spec.seen_from(self.centre, read.plane, cell)

    def _module(self) -> str:
        spec = self.spec
        expected = {plane: spec.expected(plane, self.centre, self._code) for plane in spec.planes}
        pins = [*self.controls, *map(str, self.cone.reads), *(f"next_{p}" for p in spec.planes)]
        ports = [f"input {control}" for control in spec.controls]
        parameters = {each.parameter for each in spec.system.updates if each.parameter}
        ports += [f"input [{each.bits - 1}:0] {setting(each.name)}" for each in sorted(parameters)]
        own_ports, body, assumed = self._own_parts()
        for word in self.words:
            ports += [f"input {self._range(word.plane)} {word}", f"output {CODE} code_{word}"]
            body += [
                f"wire allowed_{word};",
                f"decode_{word.plane} decode_{word}({word}, code_{word}, allowed_{word});",
            ]
            border = f" || code_{word} == {self._border()}" if spec.may_be_border(word) else ""
            assumed.append(f"(allowed_{word}{border})")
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
        stepping = (f"{control} == {value}" for control, value in spec.stepping.items())
        lines = [
            f"module {MODULE}({', '.join(ports + own_ports)}, output stepping, assumed, holds);",
            *body,
            f"{cones.MODULE} under_proof({', '.join(f'.{pin}({pin})' for pin in pins)});",
            f"assign stepping = {' && '.join(stepping) or 1};",
            f"assign assumed = {' && '.join(assumed) or 1};",
            f"assign holds = {' && '.join(claims)};",
            "endmodule",
        ]
        return "\n".join(lines)

    def _own_parts(self) -> tuple[list[str], list[str], list[str]]:
        """A subclass's further ports, lines and assumptions."""
        return [], [], []

    def _code(self, plane: str, cell: Cell | None, steps: int = 0) -> str:
        """A cell's code after some plain steps."""
        if cell is None:
            return self._border()
        word = self.spec.seen_from(self.centre, plane, cell)
        update = next((each for each in self.spec.system.updates if each.plane == plane), None)
        if steps == 0 or update is None:
            self.words[word], name = None, f"code_{word}"
        elif (name := f"after_{steps}_{word}") not in self._steps:
            self._steps[name] = f"wire {CODE} {name};\n{self._step(name, update, cell, steps)}"
        if (flag := self.spec.flag_of(word)) is None:
            return name
        self.words[flag] = None
        return f"({flag} ? {self._border()} : {name})"

    def _step(self, name: str, update: Update, cell: Cell, steps: int) -> str:
        """An instance that drives `name` with the last of these steps."""
        pins = [name, *self._codes(reads_of(update), cell, steps - 1)]
        pins += [setting(update.parameter.name)] if update.parameter else []
        return f"step_{update.plane} make_{name}({', '.join(pins)});"

    def _codes(self, reads: Sequence[Read], cell: Cell, steps: int) -> list[str]:
        return [self._code(r.plane, self.spec.neighbour(cell, *r.position), steps) for r in reads]

    def _border(self) -> str:
        return number(int(self.spec.system.boundary))

    def _range(self, plane: str) -> str:
        return f"[{self.spec.encodings[plane].bits - 1}:0]"
