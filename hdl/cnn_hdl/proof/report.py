"""The outcome of a proof."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from cnn_hdl.emit.text import table_text
from cnn_hdl.interface.encoding import NO_CODE
from cnn_hdl.proof.miter import Miter
from cnn_hdl.proof.solver import Values
from cnn_hdl.proof.specification import Specification
from cnn_model.arithmetic.system import Read

Neighbourhood = list[list[int | None]]  # codes round a cell, with None for one that plays no part

_ACTIONS = {
    "step": "a step",
    "reset": "a reset",
    "shift": "a shift",
    "hold": "a clock's hold",
    "bypass": "a bypass",
    "carry": "a step that should only carry it",
}
_VIOLATIONS = {
    "hold": "a stalled beat can change or be withdrawn, at clock {clock:,} after a reset",
    "ring": "the FIFO's addresses can go out of turn, at clock {clock:,} after a reset",
    "overflow": "the FIFO can overflow, at clock {clock:,} after a reset",
    "output": "no beat went through the FIFO to a stalled sink in {clock:,} clocks of video, "
    "so the claims would be empty",
}

READING = "Yosys reads the Verilog as your tools do, and the clock meets timing"
UNPROVED = ("other sizes, boundaries and number formats",)


@dataclass(frozen=True)
class CounterExample:
    """`claim` is what went wrong: one of the actions, or reachable or load for an uncovered code.

    `got` is None for a word that stands for no code. An array's has a `row` and a `col`, and a
    video design's a `module`, a `lane` and its `settings`. A failed load has no cell.
    """

    claim: str
    plane: str
    expected: int
    got: int | None = None
    word: int | None = None
    row: int | None = None
    col: int | None = None
    controls: list[str] = field(default_factory=list)
    neighbourhoods: dict[str, Neighbourhood] = field(default_factory=dict)
    module: str | None = None
    lane: int | None = None
    settings: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        if self.claim == "load":
            return (
                f"a run can start from {self.plane} = {self.expected}, which has no stored word "
                "or lies outside the reachable set"
            )
        where = f"at row {self.row}, column {self.col}"
        if self.module is not None:
            where = f"in lane {self.lane} of {self.module}"
        got = "no code" if self.got is None else self.got
        if self.claim == "reachable":
            summary = f"{self.plane} leaves the reachable set {where}"
        else:
            summary = f"{self.plane} is wrong after {_ACTIONS[self.claim]} {where}"
        lines = [f"{summary}: expected {self.expected}, got {got} (word {self.word})"]
        if self.module is None:
            lines.append(f"Controls that are high: {', '.join(self.controls) or 'none'}.")
        lines += [f"{name} is {value}." for name, value in self.settings.items()]
        for plane, codes in self.neighbourhoods.items():
            lines += [f"{plane} before the {'step' if self.module else 'clock'}:", _drawing(codes)]
        return "\n".join(lines)


@dataclass(frozen=True)
class Violation:
    """How a stream breaks a `claim`: hold, ring or overflow, or else output if it sends nothing.

    `clock` counts from 0 for the first clock, which is a reset.
    """

    claim: str
    clock: int

    def __str__(self) -> str:
        return _VIOLATIONS[self.claim].format(clock=self.clock)


@dataclass(frozen=True)
class Mistimed:
    """Why a pipeline does not work on one beat at a time. The `claim` is pipeline."""

    claim: str
    module: str
    cause: str

    def __str__(self) -> str:
        return f"in {self.module}, {self.cause}"


@dataclass(frozen=True)
class Proof:
    """`distinct_cells` is how many proofs the `cells` need, since like cells share one.

    Both are 0 for a video design, which counts the `templates` whose steps the proof covers.
    """

    claims: list[str]
    assumptions: list[str]
    cells: int
    distinct_cells: int
    counter_example: CounterExample | Violation | Mistimed | None
    unproved: list[str] = field(default_factory=list)
    templates: int = 0

    @property
    def proved(self) -> bool:
        """Whether every claim holds. `unproved` lists what even that leaves open."""
        return self.counter_example is None


def claims(spec: Specification) -> list[str]:
    steps, planes = spec.steps_per_clock, " and ".join(spec.planes)
    return [
        f"one clock's step equals {steps} step{'s' * (steps > 1)} of the plain arithmetic",
        *(
            f"no clock takes {plane} out of its set of {len(spec.allowed[plane]):,} reachable codes"
            for plane in spec.system.updated
        ),
        "a reset, and every picture that can be loaded, start inside that set",
        f"reset, shift and hold do to {planes} what the datasheet says",
    ]


def assumptions(spec: Specification) -> list[str]:
    pictures = "binary" if spec.system.is_binary else "any codes from -1 to +1"
    return [
        "the array is reset or fully loaded before its first step",
        f"pictures are {pictures}, and each word that is shifted in stands for a reachable code",
        "words stand for the codes that the manifest gives",
        READING,
    ]


def counter_example(spec: Specification, miter: Miter, values: Values) -> CounterExample:
    def action_on(plane: str) -> str:
        actions = {"rst": "reset", spec.shifts[plane]: "shift"}
        if plane in spec.system.updated:
            actions["step"] = "step"
        return next((action for name, action in actions.items() if values[name] == "1"), "hold")

    row, col = miter.centre
    return replace(disagreement(miter, values, action_on), row=row, col=col)


def disagreement(miter: Miter, values: Values, action_on: Callable[[str], str]) -> CounterExample:
    """All but its place. `action_on` says what the controls asked of a plane."""
    spec = miter.spec
    wrong = [p for p in spec.planes if values[f"got_{p}"] != values[f"expected_{p}"]]
    plane = wrong[0] if wrong else next(p for p in spec.planes if values[f"inside_{p}"] == "0")
    action, got = action_on(plane), signed(values[f"got_{plane}"])
    shown = {plane} | (spec.system.planes_read if action == "step" else set())
    return CounterExample(
        claim=action if wrong else "reachable",
        plane=plane,
        expected=signed(values[f"expected_{plane}"]),
        got=None if got == NO_CODE else got,
        word=int(values[f"next_{plane}"], 2),
        controls=[control for control in spec.controls if values[control] == "1"],
        neighbourhoods={p: _around(miter, values, p) for p in spec.loadable if p in shown},
    )


def _around(miter: Miter, values: Values, plane: str) -> Neighbourhood:
    """Wide enough for all that the hardware reads, rightly or not."""
    spec = miter.spec

    def code(down: int, right: int) -> int | None:
        word = miter.word_at(Read(plane, down, right))
        if word is None or values.get(str(spec.flag_of(word))) == "1":
            return int(spec.system.boundary)
        return signed(values[f"code_{word}"]) if word in miter.words else None

    radius = max(spec.radius, *(max(abs(word.down), abs(word.right)) for word in miter.words))
    offsets = range(-radius, radius + 1)
    return [[code(down, right) for right in offsets] for down in offsets]


def _drawing(codes: Neighbourhood) -> str:
    rows = [[f"{'.' if code is None else code:>6} " for code in row] for row in codes]
    middle = len(rows) // 2
    rows[middle][middle] = f"[{codes[middle][middle]}]".rjust(7)
    return table_text(rows)


def signed(bits: str) -> int:
    return int(bits, 2) - (int(bits[0]) << len(bits))
