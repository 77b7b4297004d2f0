"""A program of known length as one pipeline. Branches run side by side, and are delayed to meet."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from cnn_hdl.chain.chain import Chain, Link, later
from cnn_hdl.chain.delay import delay_line, settable_delay_line
from cnn_hdl.chain.kind import StageKind
from cnn_hdl.chain.layout import Layout
from cnn_hdl.datapath import Datapath, summing_datapath
from cnn_hdl.emit.text import quoted
from cnn_hdl.interface.manifest import Tap
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.countdown import Countdown
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.names import identifier
from cnn_hdl.logic.word import Word
from cnn_hdl.program.operations import Lowered, Operation, Operations, Picture, Repeat, Until
from cnn_hdl.program.recoding import Recoder
from cnn_model import InputError
from cnn_model.arithmetic.system import System
from cnn_model.programs.program import fault_at
from cnn_model.programs.statements import Statement

MAX_STAGES = 256
_MOST_UNROLLED = 4096  # calls, of which copies and unused ones take no stage


class Signal(NamedTuple):
    """A picture on its way. `link` has its controls, which `depth` registers have delayed."""

    beat: Word
    link: Link
    lag: Lag = Lag()
    depth: int = 0


def unrolled(lowered: Lowered) -> dict[int, Operation]:
    """Those that the result needs, by their place among all the calls that a run makes.

    Raises InputError if the program cannot be a stream.
    """
    _check(lowered, lowered.operations, 1, Counter())
    needed, kept = {lowered.result}, {}
    for place, operation in reversed(list(enumerate(_in_order(lowered.operations)))):
        if operation.target in needed:
            kept[place] = operation
            needed.remove(operation.target)
            needed |= set(pictures_read(operation).values())
    return dict(sorted(kept.items()))


def pictures_read(operation: Operation) -> dict[str, Picture]:
    """By the plane that each starts."""
    read = operation.system.planes_read
    sources = operation.sources.items()
    return {plane: each for plane, each in sources if plane in read and isinstance(each, Picture)}


def _check(lowered: Lowered, operations: Operations, times: int, totals: Counter[str]) -> None:
    def refusal(statement: Statement, cause: str) -> InputError:
        return fault_at(lowered.program, statement, f"{cause}; use --arch frame")

    for item in operations:
        if isinstance(item, Until):
            raise refusal(item.statement, "a stream cannot loop for as long as a picture asks")
        if isinstance(item, Repeat):
            _check(lowered, item.body, times * item.count, totals)
            continue
        statement, name = item.call.statement, item.call.name
        totals["calls"] += times
        if item.is_needed and not item.is_copy:
            if item.steps is None:
                cause = f"a stream must know how long {name} runs, and the call has no steps=N"
                raise refusal(statement, cause)
            if item.system.boundary == "wrap":
                raise refusal(
                    statement, f"{name} wraps, and a stream's first row cannot see its last"
                )
            totals["stages"] += times * item.steps
        for what, most in (("stages", MAX_STAGES), ("calls", _MOST_UNROLLED)):
            if totals[what] > most:
                cause = f"by here the program unrolls to {totals[what]:,} {what}"
                raise refusal(statement, f"{cause}, past a stream's limit of {most:,}")


def _in_order(operations: Operations) -> Iterator[Operation]:
    for item in operations:
        if isinstance(item, Operation):
            yield item
        elif isinstance(item, Repeat) and item.body:
            for _ in range(item.count):
                yield from _in_order(item.body)


class Pipeline:
    """`layout_for` gives the shape of a chain of so many stages for a datapath."""

    def __init__(
        self,
        operations: dict[int, Operation],
        layout_for: Callable[[Datapath, int], Layout],
        prefix: str,
    ) -> None:
        self._operations, self._layout_for, self._prefix = operations, layout_for, prefix
        self._datapath = cache(summing_datapath)
        self._labels: dict[System, str] = {}
        self.layouts: list[Layout] = []
        self._chains = {each: self._chain(each) for each in operations.values() if not each.is_copy}
        self.lag, self.depth = self._timing()

    @property
    def stage_kinds(self) -> list[StageKind]:
        """Calls of one system share their modules."""
        chains = {operation.system: chain for operation, chain in self._chains.items()}
        return [chain.kind([system]) for system, chain in chains.items()]

    def build(
        self, clocked: Clocked, received: Link, inputs: dict[str, Picture], lanes: int
    ) -> tuple[Signal, list[Tap]]:
        """The result, and a tap on each operation."""
        circuit = clocked.circuit
        self._clocked, self._recoder = clocked, Recoder(circuit, self._prefix, lanes)
        self._delayed: dict[tuple[Word, Lag, int], Word] = {}
        self._start = Signal(received.restart, received)
        signals = {inputs[plane]: Signal(beat, received) for plane, beat in received.planes.items()}
        taps, uses = [], Counter[str]()
        for operation in self._operations.values():
            statement = operation.call.statement
            label = f"s{statement.number}_{identifier(operation.call.name)}"
            uses[label] += 1
            label += f"_{uses[label]}" if uses[label] > 1 else ""
            circuit.section(f"{label}, of statement {statement.number}: {quoted(statement.text)}")
            signal = self._operate(operation, label, signals)
            beat = circuit.named(f"{label}_{operation.target.name}", signal.beat.whole())
            signals[operation.target], link = signal, signal.link
            circuit.tapped += beat, link.restart, link.advance
            taps.append(Tap(str(link.restart), str(link.advance), {"picture": str(beat)}, link.lag))
        return signal, taps

    def _chain(self, operation: Operation) -> Chain:
        system, name = operation.system, identifier(operation.call.name)
        label = self._labels.setdefault(system, f"{name}{len(self._labels) + 1}")
        datapath = self._datapath(system)
        layout = self._layout_for(datapath, operation.steps or 0)
        self.layouts.append(layout)
        return Chain(datapath, layout, f"{self._prefix}_{label}")

    def _timing(self) -> tuple[Lag, int]:
        """The result's lag, and its depth in clocks."""
        times: dict[Picture, tuple[Lag, int]] = {}
        for operation in self._operations.values():
            read = [times.get(each, (Lag(), 0)) for each in pictures_read(operation).values()]
            times[operation.target] = last = self._after(operation, *_meeting(read))
        return last

    def _after(self, operation: Operation, lag: Lag, depth: int) -> tuple[Lag, int]:
        if operation.is_copy:
            return lag, depth
        return lag.plus(self._chains[operation].lag), depth + (operation.steps or 0)

    def _operate(self, operation: Operation, label: str, signals: dict[Picture, Signal]) -> Signal:
        system, wanted, recoder = operation.system, operation.target.encoding, self._recoder
        read = pictures_read(operation)
        operands = [signals[each] for each in read.values()]
        deepest = max(operands, key=lambda each: each.depth, default=self._start)
        lag, depth = _meeting([(each.lag, each.depth) for each in operands])
        if operation.is_copy:
            source = operation.sources["u"]
            if isinstance(source, int):
                return deepest._replace(beat=recoder.constant(source, wanted))
            return deepest._replace(beat=recoder.beat(label, deepest.beat, source.encoding, wanted))
        planes, encodings = {}, self._datapath(system).encodings
        for plane, encoding in encodings.items():
            if isinstance(source := operation.sources[plane], int):
                planes[plane] = recoder.constant(source, encoding)
            elif plane in read:
                signal, name = signals[source], f"{label}_{plane}"
                beat = recoder.for_plane(
                    name, signal.beat, source.encoding, system, plane, encoding
                )
                planes[plane] = self._delay(name, signal._replace(beat=beat), lag, depth)
        entering = replace(self._controls(label, deepest, lag), planes=planes)
        link = self._chains[operation].build(self._clocked, entering, label=f"{label}_")[-1]
        result, old = link.planes[system.result], encodings[system.result]
        beat = recoder.beat(f"{label}_{operation.target.name}", result, old, wanted)
        return Signal(beat, link, *self._after(operation, lag, depth))

    def _controls(self, label: str, signal: Signal, lag: Lag) -> Link:
        """Those of the signal, for a picture that comes with a greater lag."""
        circuit, link = self._clocked.circuit, signal.link
        if "beats" not in link.settings:
            return replace(link, lag=lag.beats)
        if lag == signal.lag:
            return link
        wait = lag.plus(signal.lag, -1).length(circuit, f"{label}_wait", link.settings["beats"])
        waits = circuit.not_(f"{label}_waits", later(self._clocked, label, link, wait))
        return replace(link, restart=circuit.or_(f"{label}_restart", link.restart, waits))

    def _delay(self, name: str, signal: Signal, lag: Lag, depth: int) -> Word:
        """First by beats, at the signal's own pace, and then by clocks."""
        circuit, link = self._clocked.circuit, signal.link
        if signal.beat.value is not None:
            return signal.beat
        wait, clocks = lag.plus(signal.lag, -1), depth - signal.depth
        if (signal.beat, wait, clocks) not in self._delayed:
            counting, beat = Clocked(circuit, link.advance, link.restart), signal.beat.whole()
            ram, label = f"{self._prefix}_delay{len(self._delayed) + 1}", f"{name}_"
            if wait.lines:
                beats = wait.length(circuit, f"{label}beats", link.settings["beats"])
                assert isinstance(beats, Word)
                round = Countdown(counting, f"{label}beat", beats)
                beat = settable_delay_line(counting, beat, round, ram, label)
            elif wait.beats:
                beat = delay_line(counting, beat, wait.beats - 1, ram, label)
            if wait != Lag():
                beat = Clocked(circuit, link.advance).register(f"{name}_waited", beat)
            met = Clocked(circuit).delay(f"{name}_met", beat, clocks)
            self._delayed[signal.beat, wait, clocks] = met
        return self._delayed[signal.beat, wait, clocks]


def _meeting(times: list[tuple[Lag, int]]) -> tuple[Lag, int]:
    """The first lag and depth at which signals of these can all be had, whatever the width."""
    beats, lines, depth = (
        max(each) for each in zip((0, 0, 0), *((*lag, depth) for lag, depth in times), strict=True)
    )
    return Lag(beats, lines), depth
