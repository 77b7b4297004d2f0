"""An array or a frame engine on a development board, behind a serial link."""

from cnn_hdl.devboard.bitstream import Build, build_bitstream

__all__ = ["Build", "build_bitstream"]
