"""Refuses a run that a design cannot make."""

from typing import Any

from cnn_hdl.chain.converters import format_in
from cnn_hdl.interface.manifest import encodings_of
from cnn_model import InputError
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.fixed import Codes
from cnn_model.running.start import Picture, start_codes


def loadable_start(
    q: Quantised, manifest: dict[str, Any], board: Picture, initial: Picture | None
) -> tuple[Codes, Codes]:
    """(y, u) at step 0, if the design's ports and registers can take them."""
    if initial is not None and not isinstance(q.initial, str):
        raise InputError(
            'this design starts from a constant: build its network with initial="second"'
        )
    y, u = start_codes(q, board, initial)
    if y.shape != (manifest["height"], manifest["width"]):
        raise InputError(
            f"the picture is {y.shape[1]}x{y.shape[0]}, "
            f"but the design is {manifest['width']}x{manifest['height']}"
        )
    for plane, encoding in encodings_of(manifest).items():
        if (encoding.encode(y if plane == "y" else u) < 0).any():
            raise InputError(
                f"the Verilog cannot hold this {plane}: it was made for other pictures"
            )
    if "video" in manifest:
        format = format_in(manifest)
        sent = (u, y)[: manifest["video"]["pictures"]]
        if any((format.from_port(format.to_port(codes)) != codes).any() for codes in sent):
            raise InputError(
                "the picture has greys that 8-bit video cannot carry; use --pixels code"
            )
        if initial is not None and len(sent) == 1:
            raise InputError(
                'this design takes one picture: build its network with initial="second"'
            )
    return y, u


def possible_length(manifest: dict[str, Any], steps: int | None) -> int | None:
    """`steps` if the design can stop there. For None, a stream gives its own length."""
    stride = manifest["steps_per_clock"]
    if manifest["architecture"] == "stream":
        own = manifest["stages"] * stride
        if steps not in (None, own):
            raise InputError(
                f"a stream of {manifest['stages']} stage(s) takes {own} step(s), not {steps}"
            )
        return own
    if steps is not None and steps % stride:
        raise InputError(
            f"a fused design takes {stride} steps at a time, so it cannot stop at {steps}"
        )
    return steps
