"""`synthesise`: a design's area and speed on a chip."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from cnn_hdl.designs.design import Design
from cnn_hdl.export.output import OutputFolder
from cnn_hdl.synthesis.area import Area, measure_area
from cnn_hdl.synthesis.devices import device_named
from cnn_hdl.synthesis.fit import Fit
from cnn_hdl.synthesis.harness import harness_cells, write_harnessed
from cnn_hdl.synthesis.mapping import NETLIST, mapping_files
from cnn_hdl.synthesis.placement import CONFIGURATION, PLACEMENT_FILES, NoRoomError, place_and_route
from cnn_hdl.tools import tool_version
from cnn_model import InputError
from cnn_model.arguments import check_instance
from cnn_model.fixed import whole
from cnn_model.support.atomic import PathLike
from cnn_model.support.processes import scratch_folder

_TARGET_MHZ = 200
_ROUTED = "routed"


@dataclass(frozen=True, kw_only=True)
class Synthesis:
    """`area` is None for a design that was judged too large without being mapped."""

    device: str
    speed_grade: int | None
    seed: int
    tools: dict[str, str]
    harness_cells: int
    area: Area | None = None
    fmax_mhz: float | None = None
    cell_generations_per_second: int | None = None
    reason: str | None = None  # why it does not fit
    size_that_fits: tuple[int, int] | None = None

    @property
    def fits(self) -> bool:
        return self.reason is None


def synthesise(
    design: Design,
    device: str,
    *,
    route: bool = True,
    seed: int = 1,
    speed_grade: int | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
) -> Synthesis:
    """Map the design for a chip such as "ice40-hx8k", and with `route`, find its highest clock.

    `speed_grade` is for ECP5, whose default is the slowest, 6. The folder `output` gets the
    netlist and the tools' scripts, logs and reports, also if a tool fails. `overwrite` is as for
    `Design.write`.
    """
    check_instance(design, Design)
    chip = device_named(device, speed_grade)
    if whole(seed, "the seed", 0) >= 1 << 31:
        raise InputError(f"the seed must be below 2^31, not {seed}")
    kept = None
    if output is not None:
        kept = OutputFolder(output, "synth", design.top, design.verilog, overwrite)
        kept.check(dict.fromkeys(_foreseen_files(design, route)))
    result = Synthesis(
        device=chip.name,
        speed_grade=chip.speed_grade,
        seed=seed,
        tools={tool: tool_version(tool) for tool in ("yosys", chip.family.nextpnr)},
        harness_cells=harness_cells(design),
    )
    with _workspace(kept) as folder:
        fit = Fit(design, chip, folder / "trials")
        if (need := fit.hopeless()) is None:
            area = measure_area(design, chip, folder)
            result, need = replace(result, area=area), fit.measured(design, area)
        if need.share > 1:
            return replace(result, reason=str(need), size_that_fits=fit.smaller_size(need.share))
        if not route:
            return result
        routed = folder / _ROUTED
        write_harnessed(design, folder / NETLIST, chip.family, routed)
        try:
            mhz = round(place_and_route(chip, routed, seed=seed, target_mhz=_TARGET_MHZ), 2)
        except NoRoomError as error:
            smaller = fit.smaller_size(need.share, fill=0.8 * need.share)
            return replace(result, reason=str(error), size_that_fits=smaller)
    rate = round(mhz * 1e6 * design.generations_per_clock)
    return replace(result, fmax_mhz=mhz, cell_generations_per_second=rate)


def _foreseen_files(design: Design, route: bool) -> list[str]:
    names = [*mapping_files(len(design.verilog)), *PLACEMENT_FILES]
    if route:
        names += [f"{_ROUTED}/{name}" for name in (NETLIST, CONFIGURATION, *PLACEMENT_FILES)]
    return names


@contextmanager
def _workspace(output: OutputFolder | None) -> Iterator[Path]:
    """A private folder, which is copied to `output` unless the work is interrupted."""
    with scratch_folder() as folder:
        try:
            yield folder
        except Exception:
            _keep(folder, output)
            raise
        _keep(folder, output)


def _keep(folder: Path, output: OutputFolder | None) -> None:
    if output is not None:
        files = filter(Path.is_file, folder.rglob("*"))
        output.write({file.relative_to(folder).as_posix(): file.read_bytes() for file in files})
