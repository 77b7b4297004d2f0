"""`prove`: check the arguments and the Verilog, and run the architecture's proof in time."""

import time
from collections.abc import Callable
from numbers import Real
from pathlib import Path

from cnn_hdl.designs.design import Design, manifest_of, stage_systems
from cnn_hdl.interface.manifest import ArrayManifest, VideoManifest
from cnn_hdl.interface.manifest_file import manifest_like
from cnn_hdl.proof.cells import prove_cells
from cnn_hdl.proof.report import Proof
from cnn_hdl.proof.video import check_provable, prove_video
from cnn_hdl.tools import tool_version
from cnn_model import InputError, Network, ToolError
from cnn_model.arguments import as_path, check_instance
from cnn_model.network import system_of
from cnn_model.support.atomic import PathLike
from cnn_model.support.processes import scratch_folder

DEFAULT_TIMEOUT = 300.0

_NO_CUT = "a sum of many grey terms is too hard for SAT unless plain adders make it"
_TOO_HARD = {
    "array": _NO_CUT,
    "frame": _NO_CUT,
    "stream": "the handshakes' proof slows with each stage, a fault may lie too deep to find, "
    f"and {_NO_CUT}",
}


class ProofTimeoutError(ToolError):
    """The time ran out with neither a proof nor a counter-example."""


def prove(
    design: Design, *, rtl: PathLike | None = None, timeout: float = DEFAULT_TIMEOUT
) -> Proof:
    """Prove a design's arithmetic, and a Stream's handshakes, or find a counter-example.

    `rtl` is a folder to take the Verilog from, as it stands. Raises InputError for Verilog whose
    simulation and synthesis could differ, and ProofTimeoutError if there is no answer within
    `timeout` seconds.
    """
    from cnn_hdl.proof.portable import check_portable  # only a proof should wait for slang to load

    _check_arguments(design, rtl, timeout)
    manifest = manifest_of(design)
    if rtl is None:
        sources = {name: text.encode() for name, text in design.verilog.items()}
    else:
        manifest = manifest_like(manifest, rtl)
        paths = (Path(rtl, name) for name in manifest.files)
        sources = {str(path): _read(path) for path in paths}
    if isinstance(manifest, VideoManifest):
        check_provable(manifest)
    check_portable(sources, manifest.top)
    try:
        with scratch_folder() as folder:
            tool_version("yosys")  # so that YoWASP's first start does not count against the time
            time_left = _countdown(timeout)
            if isinstance(manifest, VideoManifest):
                return prove_video(stage_systems(design), manifest, sources, folder, time_left)
            assert isinstance(manifest, ArrayManifest) and isinstance(design.network, Network)
            return prove_cells(system_of(design.network), manifest, sources, folder, time_left)
    except TimeoutError:
        raise ProofTimeoutError(
            f"{design.top} was neither proved nor refuted in {float(timeout):g} s. Give a longer "
            f"--timeout, or use `dtcnn verify`: {_TOO_HARD[design.architecture]}"
        ) from None


def telling_size(network: Network, *, fuse: bool = False) -> tuple[int, int]:
    """A small array with every kind of edge and corner, and inner cells of both parities."""
    steps = network.template.steps_per_generation if fuse else 1
    radius = max(system_of(network).radius * steps, 1)
    return 2 * radius + 4, 2 * radius + 1


def _check_arguments(design: Design, rtl: object, timeout: object) -> None:
    check_instance(design, Design)
    if design.architecture not in _TOO_HARD:
        raise InputError(f"the proofs know no {design.architecture}. `dtcnn verify` checks it")
    if rtl is not None:
        as_path(rtl, "rtl")
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not float(timeout) > 0:
        raise InputError(f"timeout must be a number of seconds above 0, not {timeout!r}")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _countdown(seconds: float) -> Callable[[], float]:
    """A function that gives the time left, and raises TimeoutError once there is none."""
    deadline = time.monotonic() + seconds

    def time_left() -> float:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    return time_left
