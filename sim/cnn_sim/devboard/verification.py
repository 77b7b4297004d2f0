"""`verify_on_board`: run a design on a board, and compare it with the model."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from cnn_hdl import Design
from cnn_hdl.interface.manifest import Manifest, VideoManifest
from cnn_hdl.interface.runs import Request
from cnn_model import Board, InputError, Network, Program, write_animation, write_board
from cnn_model.arguments import check_callback
from cnn_model.board import as_board
from cnn_model.files import check_writable
from cnn_model.fixed import Codes
from cnn_model.network import result_board
from cnn_model.running.history import Progress
from cnn_model.running.start import Picture, Pictures
from cnn_model.support.atomic import PathLike
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.lockstep import Differs
from cnn_sim.checking.report import Mismatch, MismatchError, Report
from cnn_sim.checking.stimulus import steps_of_a_picture
from cnn_sim.devboard.checkers import Checker, checker_for
from cnn_sim.devboard.engine import EngineFault
from cnn_sim.devboard.target import Size, reach
from cnn_sim.runner.job import Job
from cnn_sim.verification import job_at

_BYTES_ON_THE_WAY = 1 << 18  # of a frame engine's pictures during a run, which take some 25 s


def verify_on_board(
    design: Design | Network | Program,
    board: Picture | None,
    port: str,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    bias_map: Picture | None = None,
    mask: Picture | None = None,
    inputs: Mapping[str, Picture] | None = None,
    size: Size | None = None,
    rtl: PathLike | None = None,
    output: PathLike | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """As `verify`, but on the FPGA at the serial `port`.

    That must hold this design. Given a network or a program instead, it may hold any design that
    can run it, and `size` is that of the built-in pictures. `rtl` is a folder whose Verilog it must
    hold. Raises InputError if it holds another, and ToolError if a byte is damaged or the board
    stays silent for `timeout` seconds.
    """
    check_callback(progress, "progress")
    if output is not None:
        check_writable(output)
    animate = output is not None and Path(output).suffix.lower() == ".gif"
    request = Request(Pictures(board, initial, bias_map, mask), inputs, steps, generations)
    size = size if board is None else as_board(board).size
    with reach(port, design, size, rtl, timeout) as target:
        job = job_at(target.subject, target.size, target.manifest, request, animate)
        if animate and job.program is not None:
            raise InputError("this design shows only the result, so write a still picture")
        comparison = _Comparison(checker_for(target.link, job), job)
        mismatch = comparison.make(progress)
    subject = target.subject

    def drawn(codes: Codes) -> Board:
        if isinstance(subject, Network):
            return result_board(subject, codes)
        return Board(codes, subject.format.one)

    report = comparison.report(mismatch, None if mismatch else drawn(comparison.model.result))
    if report.board is None:
        raise MismatchError(report)
    if output is not None and animate:
        write_animation(output, map(drawn, comparison.frames))
    elif output is not None:
        write_board(output, report.board)
    return report


class _Comparison:
    """What it keeps of the model, the board has shown too."""

    def __init__(self, checker: Checker, job: Job[Manifest]) -> None:
        self._checker, self._job, self._tally = checker, job, Tally(job.system, job.manifest)
        self.model = self._current = job.model(job.start, tally=self._tally)
        self.frames: list[Codes] = []
        self._populations: dict[int, int] = {}  # by the step
        self._pictures, self._clocks = 0, checker.clocks
        self._stride = _stride(job)

    def make(self, progress: Progress | None) -> Mismatch | None:
        try:
            self._run(progress)
            for start in self._job.further:
                self._current = self._job.model(start, tally=self._tally)
                list(self._looks(steps_of_a_picture(self._job.system, self._job.manifest)))
        except Differs as error:
            return error.mismatch
        except EngineFault as error:
            return self._current.fault(error.fault).mismatch
        return None

    def _run(self, progress: Progress | None) -> None:
        job, model = self._job, self.model
        for y in self._looks(job.steps):
            self._populations[model.step] = int(np.count_nonzero(y > 0))
            whole_generation = model.step % job.system.steps_per_generation == 0
            if job.keep_frames and (whole_generation or model.step == job.steps):
                self.frames.append(y.astype(np.int16))
            if progress:
                progress(model.step, job.steps)
        if job.program is None:
            # Only steps with no pause show whether the logic keeps up with the board's clock.
            self._checker.load(job.start)
            self._checker.run(
                job.steps // job.steps_at_a_time, model, "a second run, at full speed"
            )
        self._clocks = self._checker.clocks

    def _looks(self, steps: int) -> Iterator[Codes]:
        """The result wherever the board shows it, for as long as it is the model's."""
        job, model = self._job, self._current
        self._checker.load(model.state)
        if job.program is not None:
            yield self._look(1, "the run")
            return
        yield self._look(0, "loading")
        while left := (steps - model.step) // job.steps_at_a_time:
            yield self._look(min(left, self._stride), "the run")

    def _look(self, count: int, during: str) -> Codes:
        self._current.advance(count)
        self._pictures += 1
        self._checker.run(count, self._current, during)
        return self._current.result

    def report(self, mismatch: Mismatch | None, final: Board | None) -> Report:
        job, skipped = self._job, self._checker.skipped
        generations = range(
            0, max(self._populations, default=-1) + 1, job.system.steps_per_generation
        )
        if self._stride > 1:
            every = self._stride * job.steps_at_a_time
            skipped += (f"all but one step in {every:,} (the link is too slow to read each)",)
        return Report(
            steps=self.model.step,
            cells_compared=self._pictures * job.manifest.cells,
            population=list(
                self._populations.values()
                if job.program
                else map(self._populations.get, generations)
            ),
            first_mismatch=mismatch,
            compared_at="board",
            clocks=self._clocks,
            board=final,
            coverage=self._tally.coverage(),
            skipped=skipped,
        )


def _stride(job: Job[Manifest]) -> int:
    """How many steps, or generations if fused, lie between two pictures that are read."""
    manifest = job.manifest
    if job.keep_frames or job.program is not None or not isinstance(manifest, VideoManifest):
        return 1
    pictures = max(8 * _BYTES_ON_THE_WAY // (manifest.cells * manifest.pixels.bits), 1)
    if job.steps // job.steps_at_a_time <= pictures:
        return 1
    generation = job.system.steps_per_generation
    return -(-job.steps // (pictures * generation)) * generation // job.steps_at_a_time
