"""A CRC-16 with the polynomial 0x1021, a byte at a time."""

from myhdl import always_comb, block

from cnn_hdl.devboard.protocol import CHECKSUM_START
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.word import Word


@block
def _differ(out: Signal, a: Signal, b: Signal) -> Process:
    @always_comb
    def logic() -> None:
        out.next = a ^ b

    return logic


def drive_checksum(clocked: Clocked, crc: Word, byte: Word) -> None:
    """Take a byte into the register `crc` at each enable. Its own two bytes bring it to zero."""

    def xor(name: str, width: int, a: Word, b: Word) -> Word:
        operands = a.resized(width), b.resized(width)
        return clocked.circuit.wire(name, (1 << width) - 1, "", _differ, *operands)

    leaving = xor("crc_leaving", 8, crc >> 8, byte)
    quotient = xor("crc_quotient", 8, leaving, leaving >> 4)
    taps = xor("crc_taps", 16, quotient << 12, quotient << 5)
    following = xor("crc_next", 16, Word.join(crc.resized(8), quotient), taps)
    clocked.drive(crc, following, Word.constant(CHECKSUM_START))
