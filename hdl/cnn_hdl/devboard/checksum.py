"""A CRC-16 with the polynomial 0x1021, a byte at a time."""

from cnn_hdl.devboard.protocol import CHECKSUM_START
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.word import Word


def drive_checksum(clocked: Clocked, crc: Word, byte: Word) -> None:
    """Take a byte into the register `crc` at each enable. Its own two bytes bring it to zero."""
    circuit = clocked.circuit
    circuit.section("The checksum: a CRC-16 with the polynomial 0x1021.")
    leaving = circuit.xor("crc_leaving", crc >> 8, byte.resized(8))
    quotient = circuit.xor("crc_quotient", leaving, leaving >> 4)
    products = circuit.xor("crc_products", (quotient << 12).resized(16), quotient << 5)
    following = circuit.xor("crc_next", Word.join(crc.resized(8), quotient), products)
    clocked.drive(crc, following, Word.constant(CHECKSUM_START))
