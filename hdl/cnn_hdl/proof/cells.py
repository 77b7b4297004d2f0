"""The proof of an array: cut out each cell's logic, and compare it with the formula."""

from collections.abc import Callable, Mapping
from pathlib import Path

from cnn_hdl.interface.manifest import ArrayManifest
from cnn_hdl.proof import report
from cnn_hdl.proof.deciding import first_failure
from cnn_hdl.proof.flat import flatten
from cnn_hdl.proof.miter import Miter
from cnn_hdl.proof.netlist import Netlist, lowering
from cnn_hdl.proof.report import CounterExample, Proof
from cnn_hdl.proof.specification import Specification
from cnn_model.arithmetic.system import System


def prove_cells(
    system: System,
    manifest: ArrayManifest,
    sources: Mapping[str, bytes],
    folder: Path,
    time_left: Callable[[], float],
) -> Proof:
    spec = Specification(system, manifest)
    netlist = Netlist(spec, flatten(sources, manifest.top, lowering(spec), folder, time_left()))
    miters = _distinct_miters(spec, netlist, time_left)
    failure = _failure(spec, miters, folder, time_left)
    claims, assumptions = report.claims(spec), report.assumptions(spec)
    return Proof(claims, assumptions, len(spec.cells), len(miters), failure, [*report.UNPROVED])


def _failure(
    spec: Specification, miters: list[Miter], folder: Path, time_left: Callable[[], float]
) -> CounterExample | None:
    if unloadable := spec.unloadable():
        return CounterExample("load", *unloadable[0])
    refuted = first_failure(miters, folder, time_left)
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
