"""The board's end of the serial link, which is the same whatever design is behind it."""

from collections.abc import Mapping

from cnn_hdl.devboard.protocol import QUIET_BITS, Command, Identity
from cnn_hdl.devboard.reply import reply_writer
from cnn_hdl.devboard.request import request_reader
from cnn_hdl.devboard.uart import uart_receiver, uart_sender
from cnn_hdl.logic import gates
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.word import Word


class Link:
    """A bridge calls `listen`, takes its `order`s, and then calls `answer`."""

    def __init__(self, clocked: Clocked, name: str, identity: Identity, divisor: int) -> None:
        self.clocked, self.name, self._identity, self._divisor = clocked, name, identity, divisor
        self._circuit = circuit = clocked.circuit
        circuit.flags(listening="", ready="")
        self.next_row = circuit.net("next_row", 1, "a pulse as each row of a reply has gone")

    def listen(self, payloads: Mapping[Command, int], kept_bytes: int) -> None:
        """`payloads` has each command's length. Registers hold only the last `kept_bytes`."""
        circuit, self._payloads = self._circuit, payloads
        circuit.section("From the host.")
        heard = add(circuit, uart_receiver(f"{self.name}_receiver", self._divisor), "receiver")
        self.byte = heard["data"]
        self.takes_byte = circuit.and_("takes_byte", heard["valid"], circuit["listening"])
        quiet_clocks = QUIET_BITS * self._divisor
        reader = request_reader(f"{self.name}_request", payloads, kept_bytes, quiet_clocks)
        self._request = add(circuit, reader, "request", data=self.byte, valid=self.takes_byte)
        self.request_ends = self._request["ended"]
        self.obeys = circuit.and_("obeys", self.request_ends, self._request["good"])
        self.asked = {
            each: circuit.equals(f"is_{each.name.lower()}", self._request["command"], each.value)
            for each in payloads
        }

    def order(self, command: Command) -> tuple[Word, Word]:
        """A pulse for each good request with this command, and its payload until the reply ends."""
        payload = self._request["payload"]
        unused_bits = max(payload.width - 8 * self._payloads[command], 0)
        pulse = self._circuit.and_(f"to_{command.name.lower()}", self.obeys, self.asked[command])
        return pulse, payload >> unused_bits

    def answer(self, *, working: Word, with_body: Word, row: Word, last_row: Word) -> None:
        """The reply waits while `working`, which must rise on the clock after an order."""
        circuit, clocked = self._circuit, self.clocked
        circuit.section("The reply, once the work is done.")
        pending = circuit.net("pending", 1, "a request waits for its reply")
        still_pending = circuit.and_("still_pending", pending, working)
        clocked.drive(pending, circuit.or_("pending_next", self.request_ends, still_pending))
        verdict = clocked.when(self.request_ends)
        circuit.instance(
            reply_writer(f"{self.name}_reply", self._identity, row.width),
            "reply",
            start=circuit.and_("answers", pending, circuit.not_("not_working", working)),
            accepted=verdict.register("accepted", self._request["good"]),
            with_body=verdict.register("with_body", with_body),
            row=row,
            last_row=last_row,
        )
        occupied = circuit.or_("occupied", pending, circuit["busy"])
        circuit.place(gates.not_, out=circuit["listening"], a=occupied)
        circuit.net("tx", 1, "to the host", "output")
        circuit.instance(uart_sender(f"{self.name}_sender", self._divisor), "sender")


def add(circuit: Circuit, module: Module, name: str, /, **inputs: Word) -> dict[str, Word]:
    """Place a module, and give a new net for each output that is not part of a bus."""
    outputs = {
        net.name: circuit.vector(f"{name}_{net.name}", net.width)
        for net in module.nets
        if net.port == "output" and not net.bundle
    }
    circuit.instance(module, name, **inputs, **outputs)
    return outputs


def countdown(clocked: Clocked, name: str, start: Word, count: Word, moves: Word) -> Word:
    """High from `start` until `moves` has been high for `count` clocks."""
    circuit = clocked.circuit
    left = circuit.vector(f"{name}_left", count.width)
    counting = circuit.at_least(f"more_{name}", left, 1)
    fewer = circuit.subtract(
        f"fewer_{name}", left.top, left, circuit.and_("counts", counting, moves)
    )
    clocked.drive(left, circuit.select(f"{name}_next", start, count, fewer))
    return counting
