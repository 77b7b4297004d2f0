"""One step of one cell, as logic. Every architecture builds its arithmetic from here."""

from cnn_hdl.datapath.counting import CountingDatapath
from cnn_hdl.datapath.fused import FusedDatapath, cannot_fuse, require_binary_start
from cnn_hdl.datapath.summing import SummingDatapath
from cnn_hdl.datapath.window import Datapath
from cnn_model.analysis.features import factored_sums
from cnn_model.analysis.generation import is_single_sum
from cnn_model.analysis.reach import reach
from cnn_model.arithmetic.system import System

__all__ = ["Datapath", "datapath_for", "summing_datapath"]


def summing_datapath(system: System) -> Datapath:
    """The general form, whose words are plain numbers."""
    found = reach(system)
    return SummingDatapath(system, found, factored_sums(system, found))


def datapath_for(system: System, prefix: str, fuse: bool) -> Datapath:
    """The form whose state takes the fewest bits. `prefix` starts the names of its modules."""
    found = reach(system)
    sums = factored_sums(system, found)
    summing = SummingDatapath(system, found, sums)
    if fuse:
        require_binary_start(system)
        stands_alone = list(summing.encodings) == [system.result] and system.radius <= 1
        if system.steps_per_generation > 1 and not is_single_sum(system):
            raise cannot_fuse(system, "a fused cell is one bit, with no other layer and no mask")
        if is_single_sum(system) and (system.steps_per_generation > 1 or stands_alone):
            return FusedDatapath(system, prefix)
        if any((abs(found.values[plane]) != system.format.one).any() for plane in system.updated):
            raise cannot_fuse(system, "a step can leave a cell grey")
        return summing  # it has one bit and one step already
    counting = CountingDatapath.of(system, found, sums[system.result], prefix)
    if counting and counting.encodings[system.result].bits < summing.encodings[system.result].bits:
        return counting
    return summing
