"""`prove`: flatten an array, cut out each cell's logic, and compare it with the formula."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from cnn_hdl.design import Design
from cnn_hdl.manifest import manifest_for
from cnn_hdl.proof import report
from cnn_hdl.proof.miter import Miter, shared_modules
from cnn_hdl.proof.netlist import Netlist, flatten
from cnn_hdl.proof.report import CounterExample, Proof
from cnn_hdl.proof.solver import refute
from cnn_hdl.proof.specification import Specification
from cnn_hdl.tools import tool_version
from cnn_model import InputError, Network, ToolError
from cnn_model.atomic import PathLike
from cnn_model.quantised import Quantised

DEFAULT_TIMEOUT = 300.0


class ProofTimeoutError(ToolError):
    """The time ran out with neither a proof nor a counter-example."""


def prove(
    design: Design, *, rtl: PathLike | None = None, timeout: float = DEFAULT_TIMEOUT
) -> Proof:
    """Prove that every cell computes the plain arithmetic, or find a counter-example.

    `rtl` is a folder to take the Verilog from, as it stands. Raises ProofTimeoutError if there is
    no answer within `timeout` seconds.
    """
    if design.architecture != "array":
        raise InputError(
            f"only the array architecture can be proved, not {design.architecture}; "
            "`dtcnn verify` checks the others"
        )
    if rtl is None:
        manifest, sources = design.manifest, [text.encode() for text in design.verilog.values()]
    else:
        manifest = manifest_for(rtl, design.manifest)
        sources = [Path(rtl, name).read_bytes() for name in manifest["files"]]
    spec = Specification(Quantised(design.network.template, design.network.format), manifest)
    try:
        with tempfile.TemporaryDirectory(prefix="dtcnn-") as name:
            folder = Path(name)
            tool_version("yosys")  # so that YoWASP's first start does not count against the time
            time_left = _countdown(timeout)
            netlist = flatten(spec, manifest["top"], sources, folder, time_left())
            miters = _distinct_miters(spec, netlist, time_left)
            failure = _failure(spec, miters, folder, time_left())
    except TimeoutError:
        raise ProofTimeoutError(
            f"{design.top} was neither proved nor refuted in {timeout:g} s. Give a longer "
            "--timeout, or use `dtcnn verify`: sums of many grey neighbours are too hard for SAT"
        ) from None
    claims, assumptions = report.claims(spec), report.assumptions(spec)
    return Proof(claims, assumptions, len(spec.cells), len(miters), failure)


def telling_size(network: Network, *, fuse: bool = False) -> tuple[int, int]:
    """A small array with every kind of edge and corner, and inner cells of both parities."""
    steps = network.template.steps_per_generation if fuse else 1
    radius = max(Quantised(network.template, network.format).radius * steps, 1)
    return 2 * radius + 4, 2 * radius + 1


def _failure(
    spec: Specification, miters: list[Miter], folder: Path, timeout: float
) -> CounterExample | None:
    if unloadable := spec.unloadable():
        return CounterExample("load", *unloadable[0])
    refuted = refute(shared_modules(spec), miters, folder, timeout)
    return report.counter_example(spec, *refuted) if refuted else None


def _distinct_miters(
    spec: Specification, netlist: Netlist, time_left: Callable[[], float]
) -> list[Miter]:
    """Cells that pose the same problem, to the letter, need one proof between them."""
    miters: dict[tuple[str, str], Miter] = {}
    for cell in spec.cells:
        time_left()
        miter = Miter(spec, cell, netlist.cone(cell), netlist.controls)
        miters.setdefault((miter.cone.text, miter.text), miter)
    return list(miters.values())


def _countdown(seconds: float) -> Callable[[], float]:
    """A function that gives the time left, and raises TimeoutError once there is none."""
    deadline = time.monotonic() + seconds

    def time_left() -> float:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    return time_left
