"""When a machine reads and writes each word of its memories."""

from collections.abc import Mapping

from cnn_hdl.frame.sweeps import (
    READ_CLOCKS,
    pass_sweep,
    read_sweeps,
    results_due,
    write_sweep,
)
from cnn_hdl.logic.clocked import clocked_circuit
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import LOW
from cnn_hdl.program.fields import selected
from cnn_hdl.program.units import Unit

OPERAND_CLOCKS = 1  # through the selectors before a unit
_COMPARING_CLOCKS = 2  # from the last write until the sequencer knows whether a cell changed


def pass_clocks(unit: Unit) -> int:
    layout = unit.layout
    return _round_trip(unit).at(layout.line_beats) + layout.sweep_beats + 1 + _COMPARING_CLOCKS


def sweeps(
    name: str,
    units: Mapping[int, Unit],
    instruction_bits: int,
    port_lanes: int,
    pack_clocks: int,
    pictures: int = 1,
) -> Module:
    """`units` has the one for each instruction that makes a pass, by the instruction's number.

    A load brings up to so many `pictures`.
    """
    circuit, clocked = clocked_circuit()
    circuit.flags("input", loading="", running="", sending="", load_valid="", room="")
    if len(set(units.values())) > 1:
        circuit.vector("instruction", instruction_bits, port="input")
    circuit.not_("not_running", circuit["running"])
    due, words = {}, {}
    for unit in dict.fromkeys(units.values()):
        layout = unit.layout  # they all have the same size and lanes
        came, in_halo = results_due(circuit, layout, _round_trip(unit))
        due[unit] = circuit.and_("due", came, circuit.not_("in_picture", in_halo))
        if layout.halo not in words:
            words[layout.halo] = pass_sweep(circuit, layout, circuit["not_running"])

    circuit.section("Each pass follows the order and the timing of its unit.")
    came = selected(circuit, "results_due", {n: due[unit] for n, unit in units.items()})
    word = selected(circuit, "to_pass", {n: words[unit.layout.halo] for n, unit in units.items()})
    parts = layout.lanes // port_lanes
    addresses = {
        "word_to_write": write_sweep(circuit, layout, parts, came, LOW, pictures),
        "word_to_read": read_sweeps(circuit, layout, word, port_lanes, pack_clocks),
    }
    for port, address in addresses.items():
        circuit.assign(circuit.net(port, layout.words - 1, port="output"), address)
    circuit.output("read_moves", circuit["read_moves"])
    if parts > 1:
        circuit.output("fetched", circuit["fetched"])
    ended = clocked.delay("ended_writing", circuit["write_last"], _COMPARING_CLOCKS)
    circuit.output("written", ended)
    return circuit.finish(name, f"{name}: the addresses of a load, a pass and a send.")


def _round_trip(unit: Unit) -> Lag:
    """The clocks from a word's address to the first of the unit's results."""
    return unit.chain.clocks.plus(Lag(READ_CLOCKS + OPERAND_CLOCKS))
