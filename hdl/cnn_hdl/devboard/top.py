"""A board's top module: the array, and the serial link that works it."""

from cnn_hdl.designs.design import Design, manifest_of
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
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import HIGH, Word

_ABOUT = """{name}: {array} on the board {board}, behind a serial link.
clk runs at {mhz} MHz. rx and tx carry 8 data bits and 1 stop bit, at {divisor} clocks a bit.
Each request gets one reply, which names the design as {identity}.
dtcnn's manual gives the protocol, and `dtcnn verify --port` speaks it."""


def board_top(design: Design, board: DevelopmentBoard, divisor: int | None = None) -> Module:
    """`divisor` is the clocks in a bit, from 4 up. By default it gives the protocol's rate."""
    protocol, name = Protocol.of(design), f"{design.top}_board"
    divisor = divisor or round(board.clock_mhz * 1e6 / BAUD)
    ports = manifest_of(design).ports
    row_bits = next(port.width for port in ports if port.name == "y_out")

    circuit = Circuit()
    clk, rx = circuit.input("clk"), circuit.input("rx", 1, "from the host")
    rst = _add(circuit, power_on_reset(f"{name}_reset"), "reset", clk=clk)["rst"]
    clocked, common = Clocked(circuit, clk, reset=rst), {"clk": clk, "rst": rst}
    listening, ready = circuit.net("listening", 1), circuit.net("ready", 1)
    top_row = circuit.vector("top_row", row_bits)

    heard = _add(circuit, uart_receiver(f"{name}_receiver", divisor), "receiver", **common, rx=rx)
    request = _add(
        circuit,
        request_reader(f"{name}_request", protocol, QUIET_BITS * divisor),
        "request",
        **common,
        data=heard["data"],
        valid=circuit.both("takes_byte", heard["valid"], listening),
    )
    obeys = circuit.both("obeys", request["ended"], request["good"])

    def order(command: Command) -> tuple[Word, Word]:
        """A pulse for each good request with this command, and its payload."""
        label, payload = command.name.lower(), request["payload"]
        named = circuit.equals(f"is_{label}", request["command"], command.value)
        unused_bits = payload.width - 8 * protocol.payload_bytes[command]
        return circuit.both(f"to_{label}", obeys, named), payload >> unused_bits

    runs, count = order(Command.RUN)
    stepping = _countdown(clocked, runs, count)
    pending = circuit.net("pending", 1, "a request waits for its reply")
    still_pending = circuit.both("still_pending", pending, stepping)
    clocked.drive(pending, circuit.either("pending_next", request["ended"], still_pending))
    verdict = clocked.when(request["ended"])
    reply = _add(
        circuit,
        reply_writer(f"{name}_reply", protocol, row_bits),
        "reply",
        **common,
        start=circuit.both("answers", pending, circuit.inverse("resting", stepping)),
        accepted=verdict.register("accepted", request["good"]),
        with_picture=verdict.register("with_picture", runs),
        ready=ready,
        row=top_row,
    )
    circuit.place(gates.inverse, [listening], circuit.either("occupied", pending, reply["busy"]))
    tx = circuit.net("tx", 1, "to the host", "output")
    circuit.instance(
        uart_sender(f"{name}_sender", divisor),
        "sender",
        {**common, "data": reply["data"], "send": reply["send"], "ready": ready, "tx": tx},
    )

    # These go to every cell, so they come straight from registers or nearly so.
    pins = {**common, "step": clocked.register("step", stepping), "y_out": top_row}
    for plane in protocol.row_bytes:
        loads, pins[f"{plane}_in"] = order(LOADS[plane])
        pins[f"{plane}_shift"] = clocked.register(f"loads_{plane}", loads)
    loads_y, new_row = pins.pop("y_shift"), pins["y_in"].resized(row_bits)
    pins["y_in"] = circuit.select("bottom_row", loads_y, new_row, top_row, "a read goes round")
    pins["shift"] = circuit.either("shift", loads_y, reply["next_row"])
    circuit.instance(Module(design.top, ports, design.verilog), "cells", pins)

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
    return convert(circuit, name, about)


def _add(circuit: Circuit, module: Module, name: str, /, **inputs: Word) -> dict[str, Word]:
    """Place a module, and give a new net for each of its outputs."""
    outputs = {
        port.name: circuit.vector(f"{name}_{port.name}", port.width)
        for port in module.ports
        if port.direction == "output"
    }
    circuit.instance(module, name, inputs | outputs)
    return outputs


def _countdown(clocked: Clocked, start: Word, count: Word) -> Word:
    """High for `count` clocks after `start`."""
    circuit = clocked.circuit
    left = circuit.vector("steps_left", 8 * COUNT_BYTES)
    counting = circuit.at_least("stepping", left, 1)
    fewer = circuit.wire("fewer", left.top, "", gates.subtract, left, counting.resized(left.width))
    clocked.drive(left, circuit.select("steps_next", start, count, fewer))
    return counting
