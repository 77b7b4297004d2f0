"""One step of one cell, as logic. Every architecture builds its arithmetic from here."""

from cnn_hdl.datapath.counting import CountingDatapath
from cnn_hdl.datapath.summing import SummingDatapath
from cnn_model.analysis.reach import reach
from cnn_model.analysis.terms import terms
from cnn_model.quantised import Quantised

Datapath = SummingDatapath | CountingDatapath


def datapath_for(q: Quantised) -> Datapath:
    """The form whose state takes the fewest bits."""
    found = reach(q)
    summing = SummingDatapath(q, found, terms(q, found))
    counting = CountingDatapath.of(q, found, summing.terms)
    if counting and counting.encodings["y"].bits < summing.encodings["y"].bits:
        return counting
    return summing
