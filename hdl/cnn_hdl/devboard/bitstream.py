"""`build_bitstream`: from a design to the file that configures a board."""

import json
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from cnn_hdl.designs.design import Design
from cnn_hdl.devboard.catalogue import DevelopmentBoard, board_named
from cnn_hdl.devboard.description import identity_of
from cnn_hdl.devboard.top import board_top
from cnn_hdl.emit.verilog import verilog_files
from cnn_hdl.export.output import OutputFolder
from cnn_hdl.interface.manifest_file import MANIFEST_FILE
from cnn_hdl.synthesis.devices import ICE40
from cnn_hdl.synthesis.fit import Fit
from cnn_hdl.synthesis.mapping import map_verilog
from cnn_hdl.synthesis.placement import CONFIGURATION, NoRoomError, pack, place_and_route
from cnn_hdl.tools import run_tool
from cnn_model import InputError
from cnn_model.arguments import check_instance
from cnn_model.fixed import whole
from cnn_model.support.atomic import PathLike
from cnn_model.support.processes import scratch_folder

_SMALLER = "try a smaller --size"
_LOGS = ("yosys.log", "nextpnr.log")


@dataclass(frozen=True, kw_only=True)
class Build:
    """With a `reason`, nothing was written, and figures that were not reached are None."""

    board: str
    top: str
    identity: str  # what the board calls its design in each reply
    clock_mhz: int
    logic_cells: int | None = None
    fmax_mhz: float | None = None
    reason: str | None = None
    bitstream: Path | None = None
    load_command: str | None = None

    @property
    def ok(self) -> bool:
        """Whether it fits and meets the board's clock. If not, `reason` says why."""
        return self.reason is None


def build_bitstream(
    design: Design, board: str, output: PathLike, *, seed: int = 1, overwrite: bool = False
) -> Build:
    """Put an array or a frame engine on a development board, behind a serial link.

    `board` is "icebreaker", "ulx3s-85f" or "ulx3s-85f-v316". If the design fits and meets the
    board's clock, the folder `output` gets the bitstream, the Verilog, the pins, the tools' logs
    and a frame engine's manifest. `seed` is the placer's, and `overwrite` is as for `Design.write`.
    """
    check_instance(design, Design)
    target = board_named(board)
    if whole(seed, "the seed", 0) >= 1 << 31:
        raise InputError(f"the seed must be below 2^31, not {seed}")
    top = board_top(design, target)
    verilog = verilog_files(top)
    identity = str(identity_of(design))
    build = Build(board=board, top=top.name, identity=identity, clock_mhz=target.clock_mhz)
    device, (extension, pins) = target.device, target.constraints
    pins_file = f"{top.name}.{extension}"
    bitstream = f"{top.name}.bin" if device.family is ICE40 else f"{top.name}.bit"
    sources = {file: text.encode() for file, text in (*verilog.items(), (pins_file, pins))}
    if design.architecture == "frame":
        sources[MANIFEST_FILE] = json.dumps(design.manifest, indent=2).encode() + b"\n"
    kept = OutputFolder(output, f"build --board {board}", design.top, design.verilog, overwrite)
    kept.check({**sources, **dict.fromkeys((bitstream, *_LOGS))})
    with scratch_folder() as folder:
        if need := Fit(design, device, folder / "trials").hopeless():
            if need.brams > device.brams:
                return replace(build, reason=f"{need}; {_SMALLER}")
            return replace(
                build, reason=_too_large(f"about {round(need.logic_cells, -2):,.0f}", target)
            )
        map_verilog(verilog.values(), top.name, device.family, folder)
        cells = pack(device, folder)
        build = replace(build, logic_cells=cells)
        if cells > device.logic_cells:
            return replace(build, reason=_too_large(f"{cells:,}", target))
        (folder / pins_file).write_text(pins)
        try:
            mhz = place_and_route(
                device, folder, seed=seed, target_mhz=target.clock_mhz, pins=pins_file
            )
        except NoRoomError as error:
            return replace(build, reason=f"{error}; {_SMALLER}")
        build = replace(build, fmax_mhz=round(mhz, 2))
        if mhz < target.clock_mhz:
            return replace(
                build,
                reason=f"it reaches {mhz:.2f} MHz, and the board's clock is {target.clock_mhz}; "
                "try another --seed, or fewer bits with --signal-frac or --weight-frac",
            )
        _pack_bitstream(target, bitstream, folder)
        kept.write(sources | {file: (folder / file).read_bytes() for file in (bitstream, *_LOGS)})
    path = Path(output, bitstream)
    command = shlex.join(["openFPGALoader", "-b", target.loader_name, str(path)])
    return replace(build, bitstream=path, load_command=command)


def _too_large(cells: str, board: DevelopmentBoard) -> str:
    return (
        f"it needs {cells} logic cells, and the chip has {board.device.logic_cells:,}; {_SMALLER}"
    )


def _pack_bitstream(board: DevelopmentBoard, name: str, folder: Path) -> None:
    if board.device.family is ICE40:
        run_tool("icepack", [CONFIGURATION, name], folder)
    else:
        run_tool("ecppack", ["--compress", CONFIGURATION, name], folder)
