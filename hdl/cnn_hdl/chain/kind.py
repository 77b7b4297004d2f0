"""What a proof needs to know of a chain's stages."""

from typing import NamedTuple

from cnn_hdl.interface.arithmetic import Arithmetic
from cnn_model.arithmetic.system import System


class StageKind(NamedTuple):
    arithmetic: Arithmetic  # which goes into the manifest
    systems: list[System]  # what it computes, by mode
