"""The record of a folder that has none, since the first release kept none.

Its files are known by their names and their opening words, which tell them from the user's own.
An edit further down shows only in the file's date.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cnn_hdl.export.output.record import Output, Record, design_digest, digest, holds
from cnn_hdl.export.software import software_paths
from cnn_hdl.interface.manifest_file import MANIFEST_FILE
from cnn_model import InputError
from cnn_model.templates.toml_reader import read_template
from cnn_model.templates.toml_writer import template_toml

_COPYING_SECONDS = 5  # a copy or a checkout gives the files new dates, in any order
_TOP = re.compile(r"\w+_(array|stream|frame)", re.ASCII)
_SYNTHESIS_FILE = re.compile(
    r"(routed/|trials/\w+/)?"
    r"(source_\d+\.v|dtcnn_harness\w*\.v|netlist\.(v|json)|nextpnr\.(json|log)|routed\.txt"
    r"|script\.ys|statistics\.json|yosys\.log)"
)


def recognise(folder: Path) -> Record:
    tops = {path.stem for path in folder.glob("*.v")} | {*_manifest_modules(folder)[-1:]}
    outputs = [
        output for top in sorted(filter(_TOP.fullmatch, tops)) for output in _outputs(folder, top)
    ]
    edited = _changed_later(folder, {name for output in outputs for name in output.files})
    outputs += _synthesis(folder)
    names = {name for output in outputs for name in output.files}
    digests = {name: digest((folder / name).read_bytes()) for name in names}
    return Record(outputs, digests | dict.fromkeys(edited, "unknown"))


def _changed_later(folder: Path, names: set[str]) -> list[str]:
    """The files that are newer than every manifest and bitstream, which commands wrote last."""
    dates = {name: (folder / name).stat().st_mtime for name in names}
    ends = [date for name, date in dates.items() if name.endswith((MANIFEST_FILE, ".bin", ".bit"))]
    return [name for name, date in dates.items() if ends and date > max(ends) + _COPYING_SECONDS]


def _outputs(folder: Path, top: str) -> Iterator[Output]:
    listed = _manifest_modules(folder)
    has_manifest = listed[-1:] == [top]
    if not has_manifest and "// Made by dtcnn " not in _text(folder, f"{top}.v"):
        return
    verilog = _module_files(folder, listed if has_manifest else [top])
    design = design_digest((folder / name).read_bytes() for name in verilog)
    described = [MANIFEST_FILE] if has_manifest else []
    if _is_our_template(folder, f"{top}.toml"):
        described.append(f"{top}.toml")
    core = [
        *_opening_with(folder, f"{top}.core", "CAPI=2:\n# Made by dtcnn "),
        *_opening_with(folder, f"{top}.veo", "// Copy this into your module"),
        *_bench(folder, f"bench/{top}"),
        *(name for name in software_paths(top) if _is_our_software(folder, name, top)),
    ]
    found = {"generate": core + described, "vectors": _bench(folder, top)}
    if board := re.search(r"on the board (\S+),", _text(folder, f"{top}_board.v")):
        made = [f"{top}_board.{extension}" for extension in ("pcf", "lpf", "bin", "bit")]
        found[f"build --board {board[1]}"] = [
            *_module_files(folder, [f"{top}_board"]),
            *(name for name in (*made, "yosys.log", "nextpnr.log") if holds(folder, name)),
        ]
    for command, files in found.items():
        if files:
            yield Output(top, command, design, sorted({*verilog, *files}))


def _synthesis(folder: Path) -> Iterator[Output]:
    scripts = [folder / "script.ys", *sorted(folder.glob("trials/*/script.ys"))]
    text = "".join(_text(folder, path.relative_to(folder).as_posix()) for path in scripts)
    if top := re.match(r"read_verilog source_0\.v.*\n.* -top (\w+)", text):
        paths = [*folder.glob("*"), *folder.glob("routed/*"), *folder.glob("trials/*/*")]
        names = sorted(path.relative_to(folder).as_posix() for path in paths)
        files = [name for name in names if _SYNTHESIS_FILE.fullmatch(name) and holds(folder, name)]
        sources = ((folder / name).read_bytes() for name in files if name.startswith("source_"))
        yield Output(top[1], "synth", design_digest(sources), files)


def _manifest_modules(folder: Path) -> list[str]:
    """The modules that the manifest lists, top last, unless it is not as dtcnn wrote it."""
    text = _text(folder, MANIFEST_FILE)
    with suppress(ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError):
        stored = json.loads(text)
        modules = [name.removesuffix(".v") for name in stored["files"]]
        prefix = stored["top"].rpartition("_")[0]
        if (
            stored["generator"].startswith("dtcnn ")
            and text == json.dumps(stored, indent=2) + "\n"
            and modules[-1] == stored["top"]
            and all(re.fullmatch(rf"{re.escape(prefix)}_\w+", module) for module in modules)
        ):
            return modules
    return []


def _module_files(folder: Path, roots: list[str]) -> list[str]:
    """Our files among those of these modules, and of all the modules inside them."""
    modules, files = list(roots), []
    for module in modules:  # submodules are appended during the loop
        text = _text(folder, f"{module}.v")
        if text.startswith(f"// {module}: ") and text.endswith("`default_nettype wire\n"):
            files.append(f"{module}.v")
            words = set(re.findall(r"(?m)^ *(\w{1,200}) ", text))
            modules += [word for word in words - {*modules} if holds(folder, f"{word}.v")]
    return files


def _bench(folder: Path, stem: str) -> list[str]:
    bench = _opening_with(folder, f"{stem}_bench.v", f"// {Path(stem).name}_bench: checks ")
    data = [
        name for name in (f"{stem}_stimulus.hex", f"{stem}_expected.hex") if holds(folder, name)
    ]
    return bench + data if bench else []


def _is_our_software(folder: Path, name: str, top: str) -> bool:
    opening = _text(folder, name).partition("*/")[0]
    return opening.startswith(f"/* {top}: ") and "\n * Made by dtcnn " in opening


def _is_our_template(folder: Path, name: str) -> bool:
    text = _text(folder, name)
    with suppress(InputError):
        return bool(text) and text == template_toml(read_template(folder / name))
    return False


def _opening_with(folder: Path, name: str, words: str) -> list[str]:
    return [name] if _text(folder, name).startswith(words) else []


def _text(folder: Path, name: str) -> str:
    return (folder / name).read_text("utf-8", "replace") if holds(folder, name) else ""
