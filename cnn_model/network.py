"""A template at a word length, ready to run: the golden model."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cnn_model.arguments import check_callback, check_choice, check_instance
from cnn_model.arithmetic import reference
from cnn_model.arithmetic.lowering import lower, missed_pieces
from cnn_model.arithmetic.system import State, System
from cnn_model.arithmetic.unquantised import FloatModel
from cnn_model.board import Board
from cnn_model.errors import InputError, warn
from cnn_model.fixed import Codes, Number, whole
from cnn_model.language.changes import in_every_layer, in_result_layer, showing, starting_from
from cnn_model.language.template import Template, default_format, layers_of
from cnn_model.language.values import boundary_text
from cnn_model.numerics.stall import StallWatch
from cnn_model.numerics.weight_sums import changed_sums, mend_for_sums
from cnn_model.running.engine import EngineChoice
from cnn_model.running.history import Progress, run_for, run_to_rest
from cnn_model.running.start import Picture, Pictures, board_of, input_values, start_state
from cnn_model.running.trace import Trace, fixed_trace, float_trace


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Board):
    """The final board, and how it came about.

    `population` counts the cells with y > 0 at each whole generation from 0. `period` is that of
    the cycle which stopped the run, if one did.
    """

    steps: int
    settled: bool
    period: int | None
    population: list[int]


class Network:
    """Quantises a template. Each option that is not None replaces the template's own setting.

    With layers, `time_step` and `output_function` apply to all of them, and `bias` and `bias_map`
    (the map's weight) to the template's result. `initial` is one start for all, or a dict by the
    layer's name. `layer` chooses another result.
    """

    def __init__(
        self,
        template: Template,
        *,
        boundary: Number | None = None,
        signal_frac: int | None = None,
        weight_frac: int | None = None,
        rounding: str = "nearest",
        weight_rounding: str = "nearest",
        time_step: Number | None = None,
        steps_per_generation: int | None = None,
        bias: Number | None = None,
        initial: Number | Mapping[str, Number] | None = None,
        output_function: str | None = None,
        bias_map: Number | None = None,
        mask: bool | None = None,
        layer: str | None = None,
    ) -> None:
        check_instance(template, Template)
        bits = _given(signal_frac=signal_frac, weight_frac=weight_frac)
        self.format = replace(
            default_format(template), **bits, rounding=rounding, weight_rounding=weight_rounding
        )
        for key, letter in (("signal_frac", "F"), ("weight_frac", "C")):
            if getattr(self.format, key) < (needed := getattr(template, key) or 0):
                warn(
                    f"{template.name!r} asks for {letter} = {needed}, and may fail with fewer bits"
                )
        template = replace(
            template,
            **_given(boundary=boundary, steps_per_generation=steps_per_generation, mask=mask),
            **{key: bits[key] for key in bits if getattr(template, key) is not None},
        )
        template = in_every_layer(template, **_given(time_step=time_step, output=output_function))
        template = in_result_layer(template, **_given(z=bias, bias_map=bias_map))
        if initial is not None:
            template = starting_from(template, initial)
        self.template = template if layer is None else showing(template, layer)
        self._own_result = template.result
        self._boundary_was_chosen = boundary is not None
        self._system = lower(self.template, self.format)
        for doubt in rounding_doubts(self.template, self._system):
            warn(doubt)
        self._stalls = StallWatch(self.template, self._system)

    def run(
        self,
        board: Picture,
        *,
        steps: int | None = None,
        generations: int | None = None,
        initial: Picture | None = None,
        bias_map: Picture | None = None,
        mask: Picture | None = None,
        engine: str = "auto",
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Run:
        """Run for the given length, else for the template's, else until the picture repeats.

        `initial`, `bias_map` and `mask` are pictures of the board's size.

        Every engine gives the same bits. "reference" is the plain formula, "fast" is compiled,
        and "auto" compiles only for long work. By default, large boards use every core.
        """
        check_callback(progress, "progress")
        length = run_length(self.template, steps, generations)
        pictures = Pictures(board, initial, bias_map, mask)
        system, start = self._start(pictures)
        per_generation = system.steps_per_generation
        alive = int(np.count_nonzero(start[system.result] > 0))
        choice = EngineChoice(system, start, engine, threads)

        def report(generation: int) -> None:
            if progress:
                progress(generation * per_generation, length)

        if length is None:
            most = self._patience(*start[system.result].shape)
            for attempt in choice.attempts(most):
                running = choice.for_generations(attempt)
                history = run_to_rest(running, alive, attempt, report)
                if history.period is not None:
                    break
            if history.period is None:
                warn(f"still changing after {most} generations; give a length to run for longer")
        else:
            running = choice.for_generations(length // per_generation)
            history = run_for(running, alive, length // per_generation, report)
        done = (len(history.population) - 1) * per_generation
        final = running.state()
        if history.period == 1 and self._stalls.is_watching:
            self._stalls.look(fitted(self, pictures).template, system, start, final, length)
        length = done if length is None else length
        final = reference.run(system, final, length - done)
        return Run(
            **vars(result_board(self, final[system.result])),
            steps=length,
            settled=history.period == 1,
            period=None if history.period == 1 else history.period,
            population=history.population,
        )

    def frames(
        self,
        board: Picture,
        *,
        steps: int | None = None,
        generations: int | None = None,
        initial: Picture | None = None,
        bias_map: Picture | None = None,
        mask: Picture | None = None,
        engine: str = "auto",
        threads: int | None = None,
    ) -> Iterator[Board]:
        """The board at each whole generation from 0, and at the last step if that is not one."""
        pictures = Pictures(board, initial, bias_map, mask)
        length = run_length(self.template, steps, generations)
        if length is None:
            length = settling_length(self, pictures, engine=engine, threads=threads)
        system, state = self._start(pictures)
        whole_generations, rest = divmod(length, system.steps_per_generation)
        running = EngineChoice(system, state, engine, threads).for_generations(whole_generations)
        yield result_board(self, state[system.result])
        for _ in range(whole_generations):
            running.advance(1)
            state = running.state()
            yield result_board(self, state[system.result])
        if rest:
            yield result_board(self, reference.run(system, state, rest)[system.result])

    def trace(
        self,
        board: Picture,
        *,
        steps: int | None = None,
        generations: int | None = None,
        initial: Picture | None = None,
        bias_map: Picture | None = None,
        mask: Picture | None = None,
        arithmetic: str = "fixed",
    ) -> Trace:
        """x and y of every layer at every step, in "fixed" point or in "float" with no rounding."""
        check_choice(arithmetic, "the arithmetic", ("fixed", "float"))
        pictures = Pictures(board, initial, bias_map, mask)
        length = run_length(self.template, steps, generations)
        if length is None:
            length = settling_length(self, pictures)
        if arithmetic == "fixed":
            return fixed_trace(*self._start(pictures), list(layers_of(self.template)), length)
        network = fitted(self, pictures)
        model = FloatModel(network.template, input_values(network._system, pictures))
        return float_trace(model, length)

    def _start(self, pictures: Pictures) -> tuple[System, State]:
        theirs, ours = (
            getattr(pictures.input, "boundary", None),
            boundary_text(self.template.boundary),
        )
        if theirs not in (None, ours) and not self._boundary_was_chosen:
            warn(f"the board's boundary is {theirs}, but the network's is {ours}")
        network = fitted(self, pictures)
        return network._system, start_state(network.template, network._system, pictures)

    def _patience(self, height: int, width: int) -> int:
        """Generations to wait: for a filter, enough for a wave to cross the picture 4 times."""
        if self.template.rule is not None:
            return 1000
        slowest = max(update.shift for update in self._system.updates)
        return max(1000, 4 * (width + height)) << slowest


# The other packages work on a network's system and states, which are no part of its interface.


def system_of(network: Network) -> System:
    return network._system


def rounding_doubts(template: Template, system: System) -> Iterator[str]:
    """What the template loses at the system's format, whatever the picture."""
    for piece in missed_pieces(system):
        yield f"no code falls in {piece} at F = {system.format.signal_frac}, so it has no effect"
    for change in changed_sums(template, system.format):
        yield f"{change}; give {mend_for_sums(template, system.format)}"


def fitted(network: Network, pictures: Pictures) -> Network:
    """The network with a use for each of the pictures. Which layer is shown has no say in that."""
    if all(each is None for each in pictures[1:]):
        return network
    shown = network.template
    template = pictures.fit(replace(shown, result=network._own_result))
    template = replace(template, result=shown.result)
    if template == shown:
        return network
    other = copy(network)
    other.template, other._system = template, lower(template, network.format)
    return other


def first_state(network: Network, pictures: Pictures) -> State:
    """Of the network that is `fitted` to the pictures."""
    network = fitted(network, pictures)
    return start_state(network.template, network._system, pictures)


def settling_length(network: Network, pictures: Pictures, **how: Any) -> int:
    """The steps of a run that is given no length."""
    assert pictures.input is not None
    return network.run(pictures.input, **pictures.keywords, **how).steps


def length_to_compare(network: Network, pictures: Pictures, length: int | None) -> int:
    """For a caller that steps the system itself, and so would miss a run's warning of a stall."""
    if length is None:
        return settling_length(network, pictures)
    if network._stalls.is_watching:
        settling_length(network, pictures, steps=length)
    return length


def result_board(network: Network, codes: Codes) -> Board:
    return board_of(network.template, network._system, codes)


def asked_length(template: Template, steps: int | None, generations: int | None) -> int | None:
    """As `run_length`, but None unless the caller gave a length."""
    if steps is None and generations is None:
        return None
    return run_length(template, steps, generations)


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def run_length(template: Template, steps: int | None, generations: int | None) -> int | None:
    """The length in steps, or None to run until the picture repeats."""
    if steps is not None and generations is not None:
        raise InputError("give steps or generations, not both")
    if generations is not None:
        return whole(generations, "generations", 0) * template.steps_per_generation
    return template.steps if steps is None else whole(steps, "steps", 0)
