"""Reading the manifest that lies beside a generated design."""

import json
from pathlib import Path
from typing import Any

from cnn_hdl.chain.converters import format_in
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.logic.verilog import Port, is_identifier
from cnn_model.errors import InputError, warn
from cnn_model.fixed import whole
from cnn_model.support.atomic import PathLike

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


def manifest_for(folder: PathLike, ours: dict[str, Any]) -> dict[str, Any]:
    """The folder's manifest, if its Verilog can be compared with the design that `ours` describes.

    Other ports or codes cannot be. Other arithmetic is just a likely mismatch.
    """
    theirs = read_manifest(folder)
    for key in ("architecture", "width", "height", "signal_frac", "steps_per_clock"):
        if theirs[key] != ours[key]:
            raise InputError(
                f"the Verilog in {folder} has {key} = {theirs[key]}, but this run has {ours[key]}"
                + "; --fuse must be as it was for `generate`" * (key == "steps_per_clock")
            )
    for key in ("template", "boundary", "weight_frac", "rounding"):
        if theirs.get(key) != ours[key]:
            warn(f"{folder} was made with {key} = {theirs.get(key)}, but the model has {ours[key]}")
    return theirs


def encodings_of(manifest: dict[str, Any]) -> dict[str, Encoding]:
    return {plane: Encoding.from_json(entry) for plane, entry in manifest["encodings"].items()}


def ports_in(manifest: dict[str, Any]) -> list[Port]:
    return [
        Port(port["name"], port["direction"], port["width"], is_vector=port["width"] > 1)
        for port in manifest["ports"]
    ]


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
    if manifest["architecture"] != "array":
        _check_video(manifest)
    if not len(encodings_of(manifest)["y"].codes):
        raise InputError("the encoding of y is empty")


def _check_video(manifest: dict[str, Any]) -> None:
    video, taps = manifest["video"], manifest["taps"]
    format_in(manifest)
    for holder, key in (
        (manifest, "lanes"),
        (video, "lanes"),
        (video, "bits"),
        (video, "pictures"),
        (taps, "line_beats"),
    ):
        whole(holder[key], key, 1)
    if whole(manifest.get("port_revision", 1), "port_revision", 1) > 1:
        timing = "blanking" if manifest["architecture"] == "stream" else "pass_clocks"
        whole(manifest[timing], timing, 1)
    rows, beats = taps["halo"]
    for number in (rows, beats, *(link["lag"] for link in taps["links"])):
        whole(number, "a tap's offset", 0)
    if len(taps["links"]) != whole(manifest["stages"], "stages", 1):
        raise InputError("there must be one tap for each stage")
    for name in (link[key] for link in taps["links"] for key in ("restart", "advance", "y")):
        if not is_identifier(name):
            raise InputError(f"{name!r} is not a Verilog name")
