"""`verify`: simulate a design, and compare it with the model."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from cnn_hdl import Design
from cnn_hdl.designs.array import MAX_CELLS
from cnn_hdl.designs.design import manifest_of
from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.interface.manifest_file import manifest_like, read_manifest
from cnn_hdl.interface.runs import Request, loadable_start
from cnn_hdl.loading import Loading, Subject, load, settings_of
from cnn_hdl.program.one_call import as_program_request
from cnn_model import Board, Network, write_animation, write_board
from cnn_model.arguments import check_callback, check_instance
from cnn_model.arithmetic.system import State, System
from cnn_model.files import check_writable
from cnn_model.fixed import Codes
from cnn_model.network import asked_length, fitted, length_to_compare, result_board, system_of
from cnn_model.running.history import Progress, check_animation, check_generations
from cnn_model.running.start import Picture, Pictures
from cnn_model.support.atomic import PathLike, replacing
from cnn_model.support.processes import scratch_folder
from cnn_sim.checking.report import MismatchError, Report
from cnn_sim.checking.stimulus import steps_of_a_picture, stimulus
from cnn_sim.other_settings import with_other_settings
from cnn_sim.program_job import program_job
from cnn_sim.runner import harness
from cnn_sim.runner.job import JOB, Job, read_frames, save
from cnn_sim.runner.launch import Plan
from cnn_sim.runner.netlist import netlist_sources
from cnn_sim.runner.simulator import require_simulator, simulate


def verify(
    design: Design,
    board: Picture | None = None,
    *,
    steps: int | None = None,
    generations: int | None = None,
    initial: Picture | None = None,
    bias_map: Picture | None = None,
    mask: Picture | None = None,
    inputs: Mapping[str, Picture] | None = None,
    rtl: PathLike | None = None,
    netlist: bool = False,
    simulator: str = "icarus",
    output: PathLike | None = None,
    waves: PathLike | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """Raise MismatchError unless the Verilog computes what the model does, bit for bit.

    With no board, it makes seeded pictures that close the report's coverage. The length, the
    populations and the result are then those of the first. `inputs` has a program's further
    pictures by name.

    `rtl` is a folder to take the Verilog from, as it stands. `netlist` simulates what Yosys makes
    of the Verilog for an iCE40, and compares it at its ports. `simulator` is "icarus" or
    "verilator". `output` gets the RTL's result, or its animation for a `.gif`. `waves` gets an FST
    waveform, also after a mismatch. A simulation that makes no progress for `timeout` seconds is
    stopped.
    """
    check_instance(design, Design)
    request = Request(Pictures(board, initial, bias_map, mask), inputs, steps, generations)
    return verify_at_size(
        design.network,
        (design.width, design.height),
        request,
        manifest_to_check(design, rtl),
        design if rtl is None else rtl,
        netlist=netlist,
        simulator=simulator,
        output=output,
        waves=waves,
        timeout=timeout,
        progress=progress,
    )


def verify_at_size(
    subject: Subject,
    size: tuple[int, int],
    request: Request,
    manifest: Manifest,
    verilog: Design | PathLike,
    *,
    netlist: bool,
    simulator: str,
    output: PathLike | None,
    waves: PathLike | None,
    timeout: float | None,
    progress: Progress | None,
) -> Report:
    """As `verify`. Stored Verilog that has settings needs no design of `subject` beside it."""
    check_callback(progress, "progress")
    if output is not None:
        check_writable(output)
    animate = output is not None and Path(output).suffix.lower() == ".gif"
    job = with_other_settings(job_at(subject, size, manifest, request, animate), subject)
    require_simulator(simulator)
    with scratch_folder() as folder:
        if isinstance(verilog, Design):
            sources = verilog.write(folder / "rtl")
        else:
            sources = [Path(verilog, file).absolute() for file in manifest.files]
        harnesses = harness.harnesses(manifest)
        if netlist:
            sources = netlist_sources(sources, manifest.top, folder / "netlist")
            harnesses = harnesses[-1:]  # the taps do not survive synthesis
        bench = f"cnn_sim.benches.{'program_' if job.program else ''}{manifest.architecture}"
        files = list(map(str, sources))
        plan = Plan(files, harness.TOP, harnesses, bench, waves is not None, simulator)
        save(job, folder / JOB)
        patience = 60 + min(job.manifest.cells, MAX_CELLS) / 50 if timeout is None else timeout
        outcome = simulate(
            folder, plan, patience, lambda done: progress(done, job.steps) if progress else None
        )
        if waves is not None:
            with replacing(waves) as scratch:
                shutil.copyfile(folder / f"{harness.TOP}.fst", scratch)
        final = None if outcome.mismatch else outcome.final
        report = Report(
            steps=outcome.steps,
            cells_compared=outcome.cells_compared,
            population=outcome.population,
            first_mismatch=outcome.mismatch,
            compared_at=outcome.compared_at,
            clocks=outcome.clocks,
            coverage=outcome.coverage,
            skipped=tuple(outcome.skipped),
            other_settings=tuple(outcome.other_settings),
            board=None if final is None else _board(subject, final),
        )
        if report.board is None:
            raise MismatchError(report)
        if output is not None and animate:
            write_animation(output, (_board(subject, y) for y in read_frames(folder)))
        elif output is not None:
            write_board(output, report.board)
    return report


def manifest_to_check(design: Design, rtl: PathLike | None) -> Manifest:
    """Verilog that has settings need not be of this design, if it can be loaded with it."""
    if rtl is None:
        return manifest_of(design)
    stored = read_manifest(rtl)
    if settings_of(stored) is not None and stored.architecture == design.architecture:
        return stored
    return manifest_like(manifest_of(design), rtl)


def _board(subject: Subject, codes: Codes) -> Board:
    if isinstance(subject, Network):
        return result_board(subject, codes)
    return Board(codes, subject.format.one)


def job_for(
    design: Design, manifest: Manifest, request: Request, keep_frames: bool
) -> Job[Manifest]:
    return job_at(design.network, (design.width, design.height), manifest, request, keep_frames)


def job_at(
    wanted: Subject, size: tuple[int, int], manifest: Manifest, request: Request, keep_frames: bool
) -> Job[Manifest]:
    """`manifest` is of the Verilog as it is after a reset, and the job's as it is once loaded."""
    (words, loaded, subject), request = loading_for(wanted, size, manifest, request)
    make = _network_job if isinstance(subject, Network) else program_job
    job = make(subject, loaded, request, keep_frames)  # type: ignore[arg-type]
    return replace(job, words=words, generated=manifest)


def loading_for(
    subject: Subject, size: tuple[int, int], manifest: Manifest, request: Request
) -> tuple[Loading, Request]:
    """The universal machine takes a network as a program, so the request must suit one too."""
    settings, steps = settings_of(manifest), None
    if isinstance(subject, Network) and settings is not None and settings.store is not None:
        steps = asked_length(subject.template, request.steps, request.generations)
        subject, request = fitted(subject, request.for_a_network()), as_program_request(request)
    return load(manifest, subject, size, steps), request


def _network_job(
    network: Network, manifest: Manifest, request: Request, keep_frames: bool
) -> Job[Manifest]:
    system, pictures = system_of(network), request.for_a_network()
    steps = manifest.possible_length(
        asked_length(network.template, request.steps, request.generations)
    )
    further: list[State] = []
    if pictures.boards():
        start = loadable_start(network, manifest, pictures)
        if steps is not None:  # before the model spends time on a length that is refused
            _check_length(manifest, system, steps, keep_frames)
        steps = length_to_compare(network, pictures, steps)
    else:
        steps = steps_of_a_picture(system, manifest) if steps is None else steps
        start, *further = stimulus(system, manifest, steps)
    _check_length(manifest, system, steps, keep_frames)
    return Job(manifest, system, start, steps, keep_frames, further)


def _check_length(manifest: Manifest, system: System, steps: int, keep_frames: bool) -> None:
    manifest.possible_length(steps)  # a template's own length may not suit a fused design
    if keep_frames:
        check_animation(steps // system.steps_per_generation)
    check_generations(steps // system.steps_per_generation)
