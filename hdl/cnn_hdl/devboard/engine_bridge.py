"""Works a frame engine for the host, through its AXI4-Lite port and its two video ports."""

import numpy as np

from cnn_hdl.devboard.link import Link, add, countdown
from cnn_hdl.devboard.protocol import ENGINE_PAYLOADS, VALUE_BYTES, Command
from cnn_hdl.devboard.register_master import register_master
from cnn_hdl.devboard.reply import pick
from cnn_hdl.devboard.video_masters import video_marks, video_sink, video_source
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.lookup import table
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import LOW, Word

_PATIENCE = 4096  # clocks for which a port may stall, far more than a line's padding takes


def bridge_engine(link: Link, engine: Module, description: bytes) -> None:
    clocked, circuit, name = link.clocked, link.clocked.circuit, link.name
    widths = {port.name: port.width for port in engine.ports}
    link.listen(ENGINE_PAYLOADS, ENGINE_PAYLOADS[Command.WRITE])

    circuit.section("The engine, which the host can reset.")
    resets = circuit.or_("resets", circuit["rst"], link.order(Command.RESET)[0])
    circuit.instance(engine, "engine", rst=Clocked(circuit).register("engine_rst", resets))

    circuit.section("Its registers.")
    gives_up = circuit.net("gives_up", 1, "a port has stalled for too long")
    (writes, written), (reads, address) = link.order(Command.WRITE), link.order(Command.READ)
    bus = add(
        circuit,
        register_master(f"{name}_bus", widths["s_axil_awaddr"]),
        "bus",
        write=writes,
        read=reads,
        address=address.resized(widths["s_axil_awaddr"]),
        value=written.resized(8 * VALUE_BYTES),
    )

    circuit.section("Its video ports. A picture goes one way at a time, so they share the marks.")
    begins, last_beat = link.order(Command.FRAME)
    marks = add(
        circuit,
        video_marks(f"{name}_marks"),
        "marks",
        restart=begins,
        last_beat=last_beat,
        moves=circuit.net("beat_passes", 1),
    )
    puts, block = link.order(Command.PUT)
    source = add(
        circuit,
        video_source(f"{name}_source", widths["s_axis_tdata"]),
        "source",
        heard=link.byte,
        hears=link.takes_byte,
        request_ends=link.request_ends,
        start=puts,
        count=block >> block.width - 8,
        **marks,
    )
    more = circuit.net("more", 1, "the reply has more bytes before its outcome")
    data_sent = circuit.and_("data_sent", link.next_row, more)
    sink = add(
        circuit,
        video_sink(f"{name}_sink", widths["m_axis_tdata"]),
        "sink",
        restart=begins,
        taken=circuit.and_("pixels_sent", data_sent, link.asked[Command.GET]),
        **marks,
    )
    circuit.assign(circuit["beat_passes"], circuit.or_("passes", source["passes"], sink["passes"]))

    circuit.section("No request waits for ever.")
    working = circuit.or_("working", bus["busy"], source["busy"])
    progress = circuit.or_("progress", source["passes"], circuit.not_("resting", working))
    circuit.assign(gives_up, Counter(clocked.cleared_by(progress), "waited", _PATIENCE).last)

    circuit.section("A reply's body: the bytes that were asked for, and then the outcome.")
    anew = clocked.cleared_by(link.request_ends)
    place = Counter(anew.when(data_sent), "place", len(description)).value
    value_bytes = [bus["answer"].part(index, 8) for index in range(VALUE_BYTES)]
    rom = add(circuit, _rom(f"{name}_description", description), "description", address=place)
    bodies = {
        Command.DESCRIBE: (Word.constant(len(description)), rom["data"]),
        Command.READ: (Word.constant(VALUE_BYTES), pick(circuit, "value", place, value_bytes)),
        Command.GET: (link.order(Command.GET)[1], sink["data"]),
    }
    length = data = LOW
    for command, (own_length, own_data) in bodies.items():
        length = circuit.select("length", link.asked[command], own_length, length)
        data = circuit.select("asked_for", link.asked[command], own_data, data)
    circuit.assign(more, countdown(clocked, "bytes", link.obeys, length, link.next_row))
    outcome = Word.join(  # as `Outcome` has them, from the highest
        circuit["irq"] if "irq" in widths else LOW,
        anew.sticky("not_okay", bus["not_okay"]),
        anew.sticky("misplaced", sink["misplaced"]),
        anew.sticky("stalled", circuit.or_("stalls", gives_up, sink["missing"])),
    )
    beyond_hello = circuit.not_("beyond_hello", link.asked[Command.HELLO])
    link.answer(
        working=working,
        with_body=circuit.and_("has_body", link.obeys, beyond_hello),
        row=circuit.select("body", more, data, outcome),
        last_row=circuit.not_("at_outcome", more),
    )


def _rom(name: str, contents: bytes) -> Module:
    circuit = Circuit()
    circuit.input("clk")
    address, codes = circuit.input("address", len(contents) - 1), np.array(list(contents))
    stored = table(circuit, "stored", address, np.arange(len(codes)), codes)
    circuit.output("data", Clocked(circuit).register("fetched", stored))
    return circuit.finish(name, f"{name}: the engine's manifest as compressed JSON, for the host.")
