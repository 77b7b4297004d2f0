"""`verify_on_board`: run a design on a board, and compare it with the model."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cnn_hdl import Design
from cnn_hdl.boards.protocol import Protocol
from cnn_model import write_animation, write_board
from cnn_model.atomic import PathLike
from cnn_model.files import check_writable
from cnn_model.fixed import Codes
from cnn_model.history import Progress
from cnn_model.network import run_length
from cnn_model.pictures import Picture, board_of
from cnn_sim.board.port import open_port
from cnn_sim.board.remote import RemoteArray
from cnn_sim.job import Job
from cnn_sim.report import MismatchError, Report
from cnn_sim.scoreboard import Differs, Lockstep
from cnn_sim.verification import job_for

_TIMEOUT = 2.0


def verify_on_board(
    design: Design,
    board: Picture,
    port: str,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    output: PathLike | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """As `verify`, but on the FPGA at the serial `port`, which must hold this design.

    Raises InputError if it holds another, and ToolError if a byte is damaged or the board stays
    silent for `timeout` seconds.
    """
    Protocol.of(design)  # refuses other architectures before the port is touched
    if output is not None:
        check_writable(output)
    animate = output is not None and Path(output).suffix.lower() == ".gif"
    template = design.network.template
    length = None if steps is generations is None else run_length(template, steps, generations)
    job = job_for(design, design.manifest, board, initial, length, animate)
    with open_port(port) as opened:
        array = RemoteArray(opened, design, _TIMEOUT if timeout is None else timeout)
        report, frames = _compare(array, job, progress)
    if report.board is None:
        raise MismatchError(report)
    if output is not None and animate:
        write_animation(output, (board_of(job.q, y) for y in frames))
    elif output is not None:
        write_board(output, report.board)
    return report


def _compare(array: RemoteArray, job: Job, progress: Progress | None) -> tuple[Report, list[Codes]]:
    """The report, and the frames of an animation if the job asks for them."""
    model = Lockstep(job.q, job.y, job.u, job.stride)
    population, frames, mismatch, final = [], [], None, None
    try:
        for y in _each_step(array, job, model):
            whole_generation = model.step % job.q.template.steps_per_generation == 0
            if whole_generation:
                population.append(int(np.count_nonzero(y > 0)))
            if job.keep_frames and (whole_generation or model.step == job.steps):
                frames.append(y.astype(np.int16))
            if progress:
                progress(model.step, job.steps)
        # Only steps on successive clocks show whether the logic keeps up with the board's clock.
        array.load(job.y, job.u)
        y = array.run(job.steps // job.stride)
        model.check(y, "a second run, at full speed")
        final = board_of(job.q, y)
    except Differs as error:
        mismatch = error.mismatch
    report = Report(
        steps=model.step,
        cells_compared=(model.step // job.stride + 1) * job.y.size,
        population=population,
        first_mismatch=mismatch,
        compared_at="board",
        clocks=None,
        board=final,
    )
    return report, frames


def _each_step(array: RemoteArray, job: Job, model: Lockstep) -> Iterator[Codes]:
    """The board's y from step 0 on, for as long as it is the model's."""
    array.load(job.y, job.u)
    model.check(y := array.run(0), "loading")
    yield y
    while model.step < job.steps:
        model.advance()
        model.check(y := array.run(1), "the run")
        yield y
