"""`verify_on_board`: run a design on a board, and compare it with the model."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cnn_hdl import Design
from cnn_hdl.designs.design import manifest_of
from cnn_hdl.devboard.protocol import Protocol
from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.interface.runs import Request
from cnn_model import Network, write_animation, write_board
from cnn_model.arguments import check_instance
from cnn_model.files import check_writable
from cnn_model.fixed import Codes
from cnn_model.network import result_board
from cnn_model.running.history import Progress
from cnn_model.running.start import Picture, Pictures
from cnn_model.support.atomic import PathLike
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.lockstep import Differs, Lockstep
from cnn_sim.checking.report import MismatchError, Report
from cnn_sim.checking.stimulus import steps_of_a_picture
from cnn_sim.devboard.port import open_port
from cnn_sim.devboard.remote import RemoteArray
from cnn_sim.runner.job import Job
from cnn_sim.verification import job_for

_TIMEOUT = 2.0
_SKIPPED = "the reset and the priority of the controls (the serial link cannot drive them)"


def verify_on_board(
    design: Design,
    board: Picture | None,
    port: str,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    bias_map: Picture | None = None,
    mask: Picture | None = None,
    output: PathLike | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """As `verify`, but on the FPGA at the serial `port`, which must hold this design.

    Raises InputError if it holds another, and ToolError if a byte is damaged or the board stays
    silent for `timeout` seconds.
    """
    check_instance(design, Design)
    Protocol.of(design)  # refuses other architectures before the port is touched
    network = design.network
    assert isinstance(network, Network)
    if output is not None:
        check_writable(output)
    animate = output is not None and Path(output).suffix.lower() == ".gif"
    request = Request(Pictures(board, initial, bias_map, mask), None, steps, generations)
    job = job_for(design, manifest_of(design), request, animate)
    with open_port(port) as opened:
        array = RemoteArray(opened, design, _TIMEOUT if timeout is None else timeout)
        report, frames = _compare(array, network, job, progress)
    if report.board is None:
        raise MismatchError(report)
    if output is not None and animate:
        write_animation(output, (result_board(network, y) for y in frames))
    elif output is not None:
        write_board(output, report.board)
    return report


def _compare(
    array: RemoteArray, network: Network, job: Job[Manifest], progress: Progress | None
) -> tuple[Report, list[Codes]]:
    """The report, and the frames of an animation if the job asks for them."""
    tally = Tally(job.system, job.manifest)
    model = Lockstep(job.system, job.start, job.steps_at_a_time, tally)
    population, frames, mismatch, final = [], [], None, None
    further = 0
    try:
        for y in _each_step(array, model, job.steps):
            whole_generation = model.step % job.system.steps_per_generation == 0
            if whole_generation:
                population.append(int(np.count_nonzero(y > 0)))
            if job.keep_frames and (whole_generation or model.step == job.steps):
                frames.append(y.astype(np.int16))
            if progress:
                progress(model.step, job.steps)
        # Only steps on successive clocks show whether the logic keeps up with the board's clock.
        array.load(job.start)
        last = array.run(job.steps // job.steps_at_a_time)
        model.check(last, "a second run, at full speed")
        for start in job.further:
            other = Lockstep(job.system, start, job.steps_at_a_time, tally)
            further += len(
                list(_each_step(array, other, steps_of_a_picture(job.system, job.manifest)))
            )
        final = result_board(network, last[job.system.result])
    except Differs as error:
        mismatch = error.mismatch
    report = Report(
        steps=model.step,
        cells_compared=(model.step // job.steps_at_a_time + 1 + further) * job.manifest.cells,
        population=population,
        first_mismatch=mismatch,
        compared_at="board",
        clocks=None,
        board=final,
        coverage=tally.coverage(),
        skipped=(_SKIPPED,),
    )
    return report, frames


def _each_step(array: RemoteArray, model: Lockstep, steps: int) -> Iterator[Codes]:
    """The board's result from step 0 on, for as long as it is the model's."""
    array.load(model.state)
    model.check(shown := array.run(0), "loading")
    yield shown[model.system.result]
    while model.step < steps:
        model.advance()
        model.check(shown := array.run(1), "the run")
        yield shown[model.system.result]
