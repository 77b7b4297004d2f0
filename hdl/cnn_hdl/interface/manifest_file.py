"""Reading the manifest that lies beside a generated design."""

import json
from pathlib import Path

from cnn_hdl.interface.manifest import (
    LATEST_FORMAT,
    ArrayManifest,
    FrameManifest,
    Json,
    Manifest,
    StreamManifest,
)
from cnn_hdl.interface.program_manifest import (
    ProgramFrameManifest,
    ProgramManifest,
    ProgramStreamManifest,
)
from cnn_model.arguments import check_choice
from cnn_model.arithmetic.lowering import INPUT_PLANE
from cnn_model.errors import InputError, warn
from cnn_model.fixed import whole
from cnn_model.support.atomic import PathLike

MANIFEST_FILE = "manifest.json"

_NETWORKS: tuple[type[Manifest], ...] = ArrayManifest, StreamManifest, FrameManifest
_PROGRAMS: tuple[type[Manifest], ...] = ProgramStreamManifest, ProgramFrameManifest


def read_manifest(folder: PathLike) -> Manifest:
    path = Path(folder, MANIFEST_FILE)
    try:
        manifest = manifest_from_json(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}; `dtcnn generate` writes it"
        ) from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: {error.msg}") from None
    except KeyError as error:
        raise InputError(f"{path}: the key {error} is missing") from None
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: {error}") from None
    for name in manifest.files:
        if not Path(folder, name).is_file():
            raise InputError(f"{path} lists {name}, which is not there")
    return manifest


def manifest_from_json(stored: Json) -> Manifest:
    if whole(stored["format"], "format", 1) > LATEST_FORMAT:
        raise InputError(f"its format is {stored['format']}, which needs a newer dtcnn")
    kinds = {kind.architecture: kind for kind in (_PROGRAMS if "program" in stored else _NETWORKS)}
    check_choice(stored["architecture"], "the architecture", kinds)
    return kinds[stored["architecture"]].from_json(stored)


def manifest_like(ours: Manifest, folder: PathLike) -> Manifest:
    """The folder's manifest, if its Verilog can be compared with the design that `ours` describes.

    Other ports or codes cannot be. Other arithmetic is just a likely mismatch.
    """
    theirs = read_manifest(folder)
    if _subject(theirs) != _subject(ours):
        raise InputError(f"the Verilog in {folder} is of {_subject(theirs)}, not {_subject(ours)}")
    for key in ("architecture", "width", "height", "signal_frac", "steps_per_clock"):
        if (found := getattr(theirs, key)) != (wanted := getattr(ours, key)):
            mend = "; --fuse must be as it was for `generate`" if key == "steps_per_clock" else ""
            raise InputError(
                f"the Verilog in {folder} has {key} = {found}, but this run has {wanted}{mend}"
            )
    if (theirs.updated, theirs.result) != (ours.updated, ours.result):
        raise InputError(
            f"the Verilog in {folder} has {_layers(theirs)}, but this run has {_layers(ours)}"
        )
    for name in () if isinstance(theirs, ProgramManifest) else theirs.fixed:
        if name not in ours.fixed and name != INPUT_PLANE:
            raise InputError(f"the Verilog in {folder} takes a {name}, but this run has none")
    for key in ("template", "boundary", "weight_frac", "rounding", "weight_rounding"):
        if (found := getattr(theirs, key)) != (wanted := getattr(ours, key)):
            warn(f"{folder} was made with {key} = {found}, but the model has {wanted}")
    return theirs


def _subject(manifest: Manifest) -> str:
    if isinstance(manifest, ProgramManifest):
        return f"a program of {manifest.calls} call(s) on {manifest.pictures} input(s)"
    return "one template"


def _layers(manifest: Manifest) -> str:
    if len(manifest.updated) == 1:
        return f"the one layer {manifest.result}"
    return f"the layers {', '.join(manifest.updated)} with {manifest.result} as the result"
