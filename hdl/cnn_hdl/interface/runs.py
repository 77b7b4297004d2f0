"""From what a user asks to run to a first state, if the design can be given it."""

from collections.abc import Mapping
from typing import NamedTuple

from cnn_hdl.interface.manifest import Manifest, VideoManifest
from cnn_model import InputError, Network, Program
from cnn_model.arithmetic.system import Input, State, System
from cnn_model.board import as_board
from cnn_model.network import first_state, fitted, system_of
from cnn_model.programs.program import input_codes
from cnn_model.running.start import CALLED, Picture, Pictures

_OPTIONS = {"second": 'initial="second"', "bias_map": "bias_map=1", "mask": "mask=True"}


class Request(NamedTuple):
    """The arguments of a run, of which some suit only a network, and `inputs` only a program."""

    pictures: Pictures
    inputs: Mapping[str, Picture] | None
    steps: int | None
    generations: int | None

    def for_a_network(self) -> Pictures:
        if self.inputs:
            raise InputError("inputs is for a program; a template takes initial, bias_map and mask")
        return self.pictures

    def for_a_program(self) -> Picture | None:
        """Its first input."""
        lengths = {"steps": self.steps, "generations": self.generations}
        for name, value in (self.pictures.keywords | lengths).items():
            if value is not None:
                raise InputError(f"a program takes no {name}; its text gives each call its own")
        if self.inputs and self.pictures.input is None:
            raise InputError("a program's further inputs need its first beside them")
        return self.pictures.input


def program_start(program: Program, ports: System, manifest: Manifest, request: Request) -> State:
    state = ports.start(input_codes(program, as_board(request.for_a_program()), request.inputs))  # type: ignore[arg-type]
    _check_carried(ports, manifest, state)
    return state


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
    _check_carried(system, manifest, state)
    if isinstance(manifest, VideoManifest) and manifest.pictures < len(system.inputs):
        takes = "one picture" if manifest.pictures == 1 else f"{manifest.pictures} pictures"
        raise InputError(f"this design takes {takes}: build its network with {_OPTIONS['second']}")
    return state


def _check_carried(system: System, manifest: Manifest, state: State) -> None:
    height, width = state[system.result].shape
    if (width, height) != (manifest.width, manifest.height):
        raise InputError(
            f"the picture is {width}x{height}, but the design is {manifest.width}x{manifest.height}"
        )
    for plane, encoding in manifest.encodings.items():
        if plane not in state or (encoding.encode(state[plane]) < 0).any():
            raise InputError(
                f"the Verilog cannot hold this {plane}: it was made for other pictures"
            )
    carried = system.pictures_in(state).values()
    if any((manifest.as_carried(codes) != codes).any() for codes in carried):
        raise InputError("the picture has greys that 8-bit video cannot carry; use --pixels code")
