"""Vectors for a program: its inputs, and its result."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from cnn_hdl.export.plain_bench.vectors import PERIOD, Vectors, random_tile, shortened
from cnn_hdl.interface.manifest import Manifest
from cnn_model import Program
from cnn_model.arithmetic.system import Input, State, System
from cnn_model.fixed import Codes
from cnn_model.programs.program import blaming_lines, block_of
from cnn_model.programs.running import Endless, Execution
from cnn_model.programs.statements import RESULT, Block, Call

_PICTURES_TRIED = 3
_MOST_STEPS = 10_000  # so that `generate` stays quick
_TILE = 3 * PERIOD


def program_vectors(program: Program, ports: System, start: State) -> Vectors:
    """The one check is at the step that all the program's calls add up to."""
    execution = Execution(block_of(program), program.format, ports.pictures_in(start))
    with blaming_lines(program):
        steps = sum(done.steps for done in execution)
    return Vectors(ports, start, {steps: {RESULT: execution.pictures[RESULT]}})


def seeded_program_vectors(program: Program, ports: System, manifest: Manifest) -> Vectors:
    """Random corners on a white picture: the first on which the program ends soon enough.

    A program's effects may travel any distance, so it is run at the design's full size. The files
    are shortened only if the result turns out to repeat.
    """
    one, random, block = ports.format.one, np.random.default_rng(0), block_of(program)
    rows, cols = (np.arange(side) for side in (manifest.height, manifest.width))
    in_corner = np.outer(*(np.minimum(at, at[::-1]) < PERIOD for at in (rows, cols)))
    for _ in range(_PICTURES_TRIED):
        pictures = {}
        for each in ports.inputs:
            tile = _blotches(each, one, random)[np.ix_(rows % _TILE, cols % _TILE)]
            codes = manifest.as_carried(np.where(in_corner, tile, -one))
            pictures[each.name] = codes.astype(np.int16)
        start = ports.start(pictures)
        if _stated_steps(block) > _MOST_STEPS:
            break
        execution = Execution(block, program.format, pictures, engine="auto")
        if (steps := _steps_if_short(execution)) is not None:
            return _folded(Vectors(ports, start, {steps: {RESULT: execution.pictures[RESULT]}}))
    return replace(_folded(Vectors(ports, start, {0: start})), is_run=False)


def _stated_steps(block: Block) -> int:
    """As many as the text alone tells of, with each `while` taken once."""
    return sum(
        item.steps or 1
        if isinstance(item, Call)
        else getattr(item, "count", 1) * _stated_steps(item.body)
        for item in block
    )


def _steps_if_short(execution: Execution) -> int | None:
    steps = 0
    with suppress(Endless):
        for calls, done in enumerate(execution):
            if (steps := steps + done.steps) + calls > 2 * _MOST_STEPS:
                return None
        return steps
    return None


def _blotches(picture: Input, one: int, random: np.random.Generator) -> Codes:
    """Shapes some cells across, since many programs make nothing of mere noise."""
    coarse = random_tile(picture, one, random).repeat(3, 0).repeat(3, 1)
    fine = np.tile(random_tile(picture, one, random), (3, 3))
    return np.where(random.random(coarse.shape) < 0.1, fine, coarse)


def _folded(vectors: Vectors) -> Vectors:
    """With the narrowest margin inside which every picture repeats, if there is one."""
    ((steps, end),) = vectors.expected.items()
    shape, margin = end[RESULT].shape, 2 * PERIOD
    while 2 * margin < max(shape):
        sources = np.ix_(*(_repeated(side, margin) for side in shape))
        if all(
            np.array_equal(codes, codes[sources])
            for codes in (*vectors.start.values(), end[RESULT])
        ):
            kept = np.ix_(*(_stored(side, margin) for side in shape))
            start = {plane: codes[kept] for plane, codes in vectors.start.items()}
            return Vectors(vectors.system, start, {steps: {RESULT: end[RESULT][kept]}}, margin)
        margin *= 2
    return vectors


def _repeated(length: int, margin: int) -> Codes:
    """For each place, the one whose value a bench gives it."""
    at = np.arange(length)
    is_middle = (margin <= at) & (at < length - margin) & (shortened(length, margin) < length)
    return np.where(is_middle, margin + (at - margin) % PERIOD, at)


def _stored(length: int, margin: int) -> Codes:
    at, stored = np.arange(shortened(length, margin)), shortened(length, margin)
    return np.where(at < stored - margin, at, at + length - stored)
