"""The proof of a stream or a frame engine: its steps, and then a stream's handshakes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cnn_hdl.interface.manifest import StreamManifest, VideoManifest
from cnn_hdl.proof.handshakes import prove_handshakes
from cnn_hdl.proof.report import Proof
from cnn_hdl.proof.steps import prove_steps
from cnn_model import InputError
from cnn_model.arithmetic.system import System


def check_provable(manifest: VideoManifest) -> None:
    """A frame engine has only its steps to prove, and a PASS for nothing would mislead."""
    if not isinstance(manifest, StreamManifest) and (cause := _why_no_steps(manifest)):
        raise InputError(f"nothing of {manifest.top} can be proved, as {cause}")


def prove_video(
    systems: Sequence[Sequence[System]],
    manifest: VideoManifest,
    sources: Mapping[str, bytes],
    folder: Path,
    time_left: Callable[[], float],
) -> Proof:
    if cause := _why_no_steps(manifest):
        steps = Proof([], [], 0, 0, None, ["the pixels' values", f"any step, as {cause}"])
    else:
        steps = prove_steps(systems, manifest, sources, folder, time_left)
    if not steps.proved or not isinstance(manifest, StreamManifest):
        return steps
    handshakes = prove_handshakes(manifest, sources, folder, time_left)
    return replace(
        handshakes,
        claims=steps.claims + handshakes.claims,
        assumptions=list(dict.fromkeys(steps.assumptions + handshakes.assumptions)),
        unproved=steps.unproved + handshakes.unproved,
        templates=steps.templates,
    )


def _why_no_steps(manifest: VideoManifest) -> str | None:
    if manifest.settings is not None and manifest.settings.programmable is not None:
        return "its weights are settings, and the proofs need constants. `dtcnn verify` checks it"
    if manifest.arithmetic is None:
        return (
            "its manifest is too old to say where the steps are. Generate it again, or use "
            "`dtcnn verify`"
        )
    return None
