"""Reading the manifest that lies beside a generated design."""

import json
from pathlib import Path
from typing import Any

from cnn_hdl.encoding import Encoding
from cnn_hdl.logic.verilog import is_identifier
from cnn_model.atomic import PathLike
from cnn_model.errors import InputError
from cnn_model.fixed import whole

NAME = "manifest.json"
FORMAT = 1


def read_manifest(folder: PathLike) -> dict[str, Any]:
    """The manifest, with everything checked that goes on to a tool or a bench."""
    path = Path(folder, NAME)
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if whole(manifest["format"], "format", 1) > FORMAT:
            raise InputError(f"its format is {manifest['format']}, which needs a newer dtcnn")
        _check(manifest)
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
    for name in manifest["files"]:
        if not Path(folder, name).is_file():
            raise InputError(f"{path} lists {name}, which is not there")
    return manifest


def encodings_of(manifest: dict[str, Any]) -> dict[str, Encoding]:
    return {plane: Encoding.from_json(entry) for plane, entry in manifest["encodings"].items()}


def _check(manifest: dict[str, Any]) -> None:
    for key in ("width", "height", "signal_frac", "steps_per_clock"):
        whole(manifest[key], key, 1)
    for port in manifest["ports"]:
        whole(port["width"], "a port's width", 1)
        if port["direction"] not in ("input", "output"):
            raise InputError(f"a port's direction cannot be {port['direction']!r}")
    for name in (
        manifest["architecture"],
        manifest["top"],
        *(p["name"] for p in manifest["ports"]),
    ):
        if not is_identifier(name):
            raise InputError(f"{name!r} is not a Verilog name")
    if not isinstance(manifest["files"], list) or not all(
        isinstance(f, str) for f in manifest["files"]
    ):
        raise InputError("files must be a list of names")
    if not len(encodings_of(manifest)["y"].codes):
        raise InputError("the encoding of y is empty")
