"""An array on a development board, behind a serial link."""

from cnn_hdl.boards.bitstream import Build, build_bitstream

__all__ = ["Build", "build_bitstream"]
