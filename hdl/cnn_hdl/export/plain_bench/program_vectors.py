"""Vectors for a program: its inputs, and its result."""

from contextlib import suppress

import numpy as np

from cnn_hdl.export.plain_bench.vectors import PERIOD, Vectors, random_tile, shortened
from cnn_hdl.interface.manifest import Manifest
from cnn_model import Program
from cnn_model.arithmetic.system import Input, State, System
from cnn_model.fixed import Codes
from cnn_model.programs.program import blaming_lines, block_of
from cnn_model.programs.running import Endless, Execution
from cnn_model.programs.statements import RESULT

_PICTURES_TRIED = 4
_TILE = 3 * PERIOD


def program_vectors(program: Program, ports: System, start: State) -> Vectors:
    """The one check is at the step that all the program's calls add up to."""
    execution = Execution(block_of(program), program.format, ports.pictures_in(start))
    with blaming_lines(program):
        steps = sum(done.steps for done in execution)
    return Vectors(ports, start, {steps: {RESULT: execution.pictures[RESULT]}})


def seeded_program_vectors(program: Program, ports: System, manifest: Manifest) -> Vectors:
    """Random corners on a white picture, or if the program does not end on that, other pictures.

    A program's effects may travel any distance, so it is run at the design's full size. The files
    are shortened only if the result turns out to repeat.
    """
    one, random = ports.format.one, np.random.default_rng(0)
    rows, cols = (np.arange(side) for side in (manifest.height, manifest.width))
    in_corner = np.outer(*(np.minimum(at, at[::-1]) < PERIOD for at in (rows, cols)))
    for attempt in range(_PICTURES_TRIED):
        pictures = {}
        for each in ports.inputs:
            tile = _blotches(each, one, random)[np.ix_(rows % _TILE, cols % _TILE)]
            codes = np.where(in_corner & (attempt < _PICTURES_TRIED - 1), tile, -one)
            pictures[each.name] = manifest.as_carried(codes).astype(np.int16)
        execution = Execution(block_of(program), program.format, dict(pictures), engine="auto")
        with suppress(Endless):
            steps = sum(done.steps for done in execution)
            result = {RESULT: execution.pictures[RESULT]}
            return _folded(Vectors(ports, ports.start(pictures), {steps: result}))
    with blaming_lines(program):  # the last picture was all white, and this says why that failed
        return program_vectors(program, ports, ports.start(pictures))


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
