"""Delay lines of whole beats, such as a stage's line buffers."""

from cnn_hdl.logic.clocked import Clocked, Counter, memory
from cnn_hdl.logic.countdown import Countdown
from cnn_hdl.logic.word import HIGH, Word, width_of

_LONGEST_LINE_IN_FLIP_FLOPS = 4


def delay_line(counting: Clocked, beat: Word, depth: int, ram: str, label: str = "") -> Word:
    """The beat of `depth` enables ago. A long line is the module `ram`. `label` starts names."""
    circuit = counting.circuit
    if depth < _LONGEST_LINE_IN_FLIP_FLOPS:
        return Clocked(circuit, counting.enable).delay(f"{label}buffered", beat, depth)
    read_at = Counter(counting, f"{label}read_at", depth).value
    write_at = circuit.net(f"{label}write_at", depth - 1)
    counting.drive(write_at, read_at, Word.constant(depth - 1))
    return _through_ram(counting, beat, write_at, read_at, depth, ram, label)


def settable_delay_line(
    counting: Clocked, beat: Word, round: Countdown, ram: str, label: str = ""
) -> Word:
    """As `delay_line`, for a depth of one less than the counter's round, which is 3 or more."""
    circuit, bits = counting.circuit, width_of(round.left.top - 1)
    read_at, before = round.left.resized(bits), circuit.vector(f"{label}read_before", bits)
    counting.drive(before, read_at, Word.constant(1))
    write_at = counting.drive(circuit.vector(f"{label}write_at", bits), before, Word.constant(2))
    return _through_ram(counting, beat, write_at, read_at, read_at.top + 1, ram, label)


def _through_ram(
    clocked: Clocked, beat: Word, write_at: Word, read_at: Word, depth: int, ram: str, label: str
) -> Word:
    """Each clock writes, which is quicker to decode. The last at an address is that of a beat."""
    out = clocked.circuit.vector(f"{label}buffered", beat.width)
    writes = {"write": HIGH, "write_at": write_at, "data": beat}
    reads = {"read": clocked.enable, "read_at": read_at, "out": out}
    clocked.circuit.instance(memory(ram, depth, beat.width), f"{label}lines", **writes, **reads)
    return out
