"""Refuses a start that a design cannot be given."""

from cnn_hdl.interface.manifest import Manifest, VideoManifest
from cnn_model import InputError, Network
from cnn_model.arithmetic.system import Input, State
from cnn_model.network import first_state, fitted, system_of
from cnn_model.running.start import CALLED, Pictures

_OPTIONS = {"second": 'initial="second"', "bias_map": "bias_map=1", "mask": "mask=True"}


def loadable_start(network: Network, manifest: Manifest, pictures: Pictures) -> State:
    """The state at step 0, if the design's ports and registers can take it."""
    own, system = system_of(network), system_of(fitted(network, pictures))
    for plane, start in system.planes:
        if isinstance(start, Input) and start not in own.inputs:
            mend = f"build its network with {_OPTIONS[start.name]}"
            if plane not in dict(own.planes):
                raise InputError(f"this design takes no {CALLED[start.name]}: {mend}")
            if isinstance(own.start_of(plane), int):
                raise InputError(f"this design starts from a constant: {mend}")
    state = first_state(network, pictures)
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
    carried = system.pictures_in(state).values()
    if any((manifest.as_carried(codes) != codes).any() for codes in carried):
        raise InputError("the picture has greys that 8-bit video cannot carry; use --pixels code")
    if isinstance(manifest, VideoManifest) and manifest.pictures < len(carried):
        takes = "one picture" if manifest.pictures == 1 else f"{manifest.pictures} pictures"
        raise InputError(f"this design takes {takes}: build its network with {_OPTIONS['second']}")
    return state
