"""Works an array for the host: it shifts rows in, takes steps, and shifts the picture round."""

from cnn_hdl.devboard.link import Link, countdown
from cnn_hdl.devboard.protocol import COUNT_BYTES, LOADS, Command, row_bytes
from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.logic.clocked import Counter
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import HIGH


def bridge_array(link: Link, array: Module, manifest: Manifest) -> None:
    clocked, circuit, result = link.clocked, link.clocked.circuit, manifest.result
    widths = {port.name: port.width for port in array.ports}
    rows = {LOADS[plane]: length for plane, length in row_bytes(manifest).items()}
    payloads = {Command.HELLO: 0, Command.RUN: COUNT_BYTES, **rows}
    link.listen(payloads, max(payloads.values()))

    circuit.section("A run, whose reply has the picture.")
    top_row = circuit.vector("top_row", widths[f"{result}_out"])
    runs, count = link.order(Command.RUN)
    stepping = countdown(clocked, "steps", runs, count, HIGH)
    last_row = Counter(clocked.when(link.next_row), "rows_sent", manifest.height).last
    link.answer(working=stepping, with_body=runs, row=top_row, last_row=last_row)

    circuit.section("The array. Its controls go to every cell, so they come from registers.")
    pins = {"step": clocked.register("step", stepping), f"{result}_out": top_row}
    for plane in manifest.encodings:
        loads, row = link.order(LOADS[plane])
        pins[f"{plane}_in"] = row.resized(widths[f"{plane}_in"]).whole()
        pins[f"{plane}_shift"] = clocked.register(f"loads_{plane}", loads)
    loads, new_row = pins.pop(f"{result}_shift"), pins[f"{result}_in"]
    pins[f"{result}_in"] = circuit.select(
        "bottom_row", loads, new_row, top_row, "a read goes round"
    )
    circuit.instance(array, "cells", shift=circuit.or_("shift", loads, link.next_row), **pins)
