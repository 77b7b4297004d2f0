"""A board's top module: the array, and the serial link that works it."""

from cnn_hdl.designs.design import Design, manifest_of, module_of
from cnn_hdl.devboard.catalogue import DevelopmentBoard
from cnn_hdl.devboard.protocol import (
    BAUD,
    COUNT_BYTES,
    LOADS,
    QUIET_BITS,
    Command,
    Protocol,
    identity_text,
)
from cnn_hdl.devboard.reply import reply_writer
from cnn_hdl.devboard.request import request_reader
from cnn_hdl.devboard.reset import power_on_reset
from cnn_hdl.devboard.uart import uart_receiver, uart_sender
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import HIGH, Word

_ABOUT = """{name}: {array} on the board {board}, behind a serial link.
clk runs at {mhz} MHz. rx and tx carry 8 data bits and 1 stop bit, at {divisor} clocks a bit.
Each request gets one reply, which names the design as {identity}.
dtcnn's manual gives the protocol, and `dtcnn verify --port` speaks it."""


def board_top(design: Design, board: DevelopmentBoard, divisor: int | None = None) -> Module:
    """`divisor` is the clocks in a bit, from 4 up. By default it gives the protocol's rate."""
    protocol, name = Protocol.of(design), f"{design.top}_board"
    divisor = divisor or round(board.clock_mhz * 1e6 / BAUD)
    array = module_of(design)
    widths, result = {port.name: port.width for port in array.ports}, manifest_of(design).result
    row_bits = widths[f"{result}_out"]

    circuit = Circuit()
    circuit.flags("input", clk="", rx="from the host")
    circuit.instance(power_on_reset(f"{name}_reset"), "reset")
    clocked = Clocked(circuit, reset=circuit["rst"])
    listening, ready = circuit.net("listening", 1), circuit.net("ready", 1)
    top_row = circuit.vector("top_row", row_bits)

    circuit.section("From the host.")
    heard = _add(circuit, uart_receiver(f"{name}_receiver", divisor), "receiver")
    request = _add(
        circuit,
        request_reader(f"{name}_request", protocol, QUIET_BITS * divisor),
        "request",
        data=heard["data"],
        valid=circuit.and_("takes_byte", heard["valid"], listening),
    )
    obeys = circuit.and_("obeys", request["ended"], request["good"])

    def order(command: Command) -> tuple[Word, Word]:
        """A pulse for each good request with this command, and its payload."""
        label, payload = command.name.lower(), request["payload"]
        named = circuit.equals(f"is_{label}", request["command"], command.value)
        unused_bits = payload.width - 8 * protocol.payload_bytes[command]
        return circuit.and_(f"to_{label}", obeys, named), payload >> unused_bits

    circuit.section("A run, and then the reply.")
    runs, count = order(Command.RUN)
    stepping = _countdown(clocked, runs, count)
    pending = circuit.net("pending", 1, "a request waits for its reply")
    still_pending = circuit.and_("still_pending", pending, stepping)
    clocked.drive(pending, circuit.or_("pending_next", request["ended"], still_pending))
    verdict = clocked.when(request["ended"])
    reply = _add(
        circuit,
        reply_writer(f"{name}_reply", protocol, row_bits),
        "reply",
        start=circuit.and_("answers", pending, circuit.not_("not_stepping", stepping)),
        accepted=verdict.register("accepted", request["good"]),
        with_picture=verdict.register("with_picture", runs),
        ready=ready,
        row=top_row,
    )
    circuit.place(gates.not_, out=listening, a=circuit.or_("occupied", pending, reply["busy"]))
    circuit.net("tx", 1, "to the host", "output")
    circuit.instance(
        uart_sender(f"{name}_sender", divisor), "sender", data=reply["data"], send=reply["send"]
    )

    circuit.section("The array. Its controls go to every cell, so they come from registers.")
    pins = {"step": clocked.register("step", stepping), f"{result}_out": top_row}
    for plane in protocol.row_bytes:
        loads, row = order(LOADS[plane])
        pins[f"{plane}_in"] = row.resized(widths[f"{plane}_in"]).whole()
        pins[f"{plane}_shift"] = clocked.register(f"loads_{plane}", loads)
    loads, new_row = pins.pop(f"{result}_shift"), pins[f"{result}_in"]
    pins[f"{result}_in"] = circuit.select(
        "bottom_row", loads, new_row, top_row, "a read goes round"
    )
    circuit.instance(array, "cells", shift=circuit.or_("shift", loads, reply["next_row"]), **pins)

    for port in board.pins:
        if port not in ("clk", "rx", "tx"):
            circuit.output(port, HIGH)
    about = _ABOUT.format(
        name=name,
        array=design.top,
        board=board.name,
        mhz=board.clock_mhz,
        divisor=divisor,
        identity=identity_text(protocol.identity),
    )
    return circuit.finish(name, about)


def _add(circuit: Circuit, module: Module, name: str, /, **inputs: Word) -> dict[str, Word]:
    """Place a module, and give a new net for each of its outputs."""
    outputs = {
        port.name: circuit.vector(f"{name}_{port.name}", port.width)
        for port in module.ports
        if port.direction == "output"
    }
    circuit.instance(module, name, **inputs, **outputs)
    return outputs


def _countdown(clocked: Clocked, start: Word, count: Word) -> Word:
    """High for `count` clocks after `start`."""
    circuit = clocked.circuit
    left = circuit.vector("steps_left", 8 * COUNT_BYTES)
    counting = circuit.at_least("stepping", left, 1)
    fewer = circuit.subtract("fewer", left.top, left, counting)
    clocked.drive(left, circuit.select("steps_next", start, count, fewer))
    return counting
