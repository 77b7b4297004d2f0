"""`synthesise`: a design's area and speed on a chip."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cnn_hdl.designs.design import Design
from cnn_hdl.export.output import OutputFolder
from cnn_hdl.synthesis.devices import device_named
from cnn_hdl.synthesis.frames import FrameWork, NoFrameRateError, Raster
from cnn_hdl.synthesis.job import Job, Synthesis, blank_result, foreseen_files, with_versions
from cnn_model import InputError
from cnn_model.arguments import check_instance
from cnn_model.support.atomic import PathLike
from cnn_model.support.processes import scratch_folder


def synthesise(
    design: Design,
    device: str,
    *,
    route: bool = True,
    seed: int = 1,
    speed_grade: int | None = None,
    dsps: bool = True,
    fps: float | None = None,
    steps: int | None = None,
    generations: int | None = None,
    rounds: int | None = None,
    raster: Raster | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
) -> Synthesis:
    """Map the design for a chip such as "ice40-hx8k", and with `route`, find its highest clock.

    `speed_grade` is for ECP5, whose default is the slowest, 6. Without `dsps`, multipliers are
    made of LUTs. The result is `ok` only if it reaches `fps` frames a second. A frame engine runs
    each frame for `steps` or `generations`, and takes a program's open loops `rounds` times.
    A stream's source has `raster` columns and rows with its blanking: by default, the standard
    totals for a size such as 1920x1080.

    The folder `output` gets the netlist and the tools' scripts, logs and reports, also if a tool
    fails. `overwrite` is as for `Design.write`.
    """
    check_instance(design, Design)
    chip = device_named(device, speed_grade, dsps)
    result = blank_result(chip, seed, fps)
    try:
        work = FrameWork.of(design, steps, generations, rounds, raster)
        result = replace(result, clocks_per_frame=work.clocks(design), raster=work.raster)
    except NoFrameRateError:
        if fps is not None:
            raise
    route = route and chip.family.router is not None
    if fps is not None and not route:
        cause = "--no-route" if chip.family.router else chip.name
        raise InputError(
            f"{cause} gives no clock figure, so --fps cannot be checked. "
            f"{fps:g} frames a second need {result.required_mhz:,.4g} MHz"
        )
    kept = checked_output(output, design, route, overwrite)
    with _workspace(kept) as folder:
        job = Job(design, chip, folder, with_versions(result, chip))
        if route and job.result.fits:
            job.route()
        if job.result.fits:
            return job.result
        return replace(job.result, size_that_fits=job.size_that_fits())


def checked_output(
    path: PathLike | None, design: Design, route: bool, overwrite: bool
) -> OutputFolder | None:
    """Refuse now a folder that could not be written after the work."""
    if path is None:
        return None
    output = OutputFolder(path, "synth", design.top, design.verilog, overwrite)
    output.check(dict.fromkeys(foreseen_files(design, route)))
    return output


def keep(folder: Path, output: OutputFolder | None) -> None:
    if output is not None:
        files = filter(Path.is_file, folder.rglob("*"))
        output.write({file.relative_to(folder).as_posix(): file.read_bytes() for file in files})


@contextmanager
def _workspace(output: OutputFolder | None) -> Iterator[Path]:
    """A private folder, which is copied to `output` unless the work is interrupted."""
    with scratch_folder() as folder:
        try:
            yield folder
        except Exception:
            keep(folder, output)
            raise
        keep(folder, output)
