"""One step of one cell, as logic. Every architecture builds its arithmetic from here."""

from cnn_hdl.datapath.counting import CountingDatapath
from cnn_hdl.datapath.fused import FusedDatapath, cannot_fuse, require_binary_start
from cnn_hdl.datapath.summing import SummingDatapath
from cnn_model.analysis.features import terms
from cnn_model.analysis.reach import reach
from cnn_model.arithmetic.quantised import Quantised

__all__ = ["Datapath", "SummingDatapath", "datapath_for"]

Datapath = SummingDatapath | CountingDatapath | FusedDatapath


def datapath_for(q: Quantised, prefix: str, fuse: bool) -> Datapath:
    """The form whose state takes the fewest bits. `prefix` starts the names of its modules."""
    found = reach(q)
    summing = SummingDatapath(q, found, terms(q, found))
    if fuse:
        require_binary_start(q)
        one_step = q.template.steps_per_generation == 1
        if not one_step or not (summing.terms.reads("u") or q.radius > 1):
            return FusedDatapath(q, found, prefix)
        if (abs(found.y) != q.format.one).any():
            raise cannot_fuse(q, "a step can leave a cell grey")
        return summing  # it has one bit and one step already
    counting = CountingDatapath.of(q, found, summing.terms, prefix)
    if counting and counting.encodings["y"].bits < summing.encodings["y"].bits:
        return counting
    return summing
