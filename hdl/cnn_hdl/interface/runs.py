"""Refuses a start that a design cannot be given."""

from cnn_hdl.interface.manifest import Manifest, VideoManifest
from cnn_model import InputError, Network
from cnn_model.arithmetic.system import State
from cnn_model.network import first_state, system_of
from cnn_model.running.start import Picture

_MEND = 'build its network with initial="second"'


def loadable_start(
    network: Network, manifest: Manifest, board: Picture, initial: Picture | None
) -> State:
    """The state at step 0, if the design's ports and registers can take it."""
    system = system_of(network)
    is_extra = initial is not None and all(each.name != "second" for each in system.inputs)
    if is_extra and isinstance(system.start_of(system.result), int):
        raise InputError(f"this design starts from a constant: {_MEND}")
    state = first_state(network, board, initial)
    height, width = state[system.result].shape
    if (width, height) != (manifest.width, manifest.height):
        raise InputError(
            f"the picture is {width}x{height}, but the design is {manifest.width}x{manifest.height}"
        )
    for plane, encoding in manifest.encodings.items():
        if (encoding.encode(state[plane]) < 0).any():
            raise InputError(
                f"the Verilog cannot hold this {plane}: it was made for other pictures"
            )
    pictures = system.pictures_in(state).values()
    if any((manifest.as_carried(codes) != codes).any() for codes in pictures):
        raise InputError("the picture has greys that 8-bit video cannot carry; use --pixels code")
    if isinstance(manifest, VideoManifest) and manifest.pictures < len(pictures) + is_extra:
        raise InputError(f"this design takes one picture: {_MEND}")
    return state
