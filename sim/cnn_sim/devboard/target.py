"""Finds what a board holds, and how that can run a network or a program."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cnn_hdl import Array, Design
from cnn_hdl.designs.design import manifest_of
from cnn_hdl.devboard.description import Description, identity_of, subject_digest
from cnn_hdl.devboard.protocol import Command, check_linkable, fingerprint
from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.interface.manifest_file import read_manifest
from cnn_hdl.loading import Subject, settings_of
from cnn_model import InputError, Network, Program
from cnn_model.arguments import wrong
from cnn_model.support.atomic import PathLike
from cnn_sim.devboard.link import Link
from cnn_sim.devboard.port import open_port

Size = tuple[int, int]


class Target(NamedTuple):
    """`manifest` is of the design as it is after a reset, before it is loaded with `subject`."""

    link: Link
    manifest: Manifest
    subject: Subject
    size: Size


@contextmanager
def reach(
    port: str,
    wanted: Design | Network | Program,
    size: Size | None,
    rtl: PathLike | None,
    timeout: float | None,
) -> Iterator[Target]:
    """The board must hold just that design, or any that can run that network or program.

    With `rtl`, it must also hold the Verilog in that folder. `size` is the board's own by default.
    """
    if isinstance(wanted, Design):
        check_linkable(manifest_of(wanted))
    elif not isinstance(wanted, Network | Program):
        raise wrong(wanted, "what a board runs", "a Design, a Network or a Program")
    built = None if rtl is None else _built_in(rtl)
    with open_port(port) as opened:
        link = Link(opened, timeout)
        if built is not None and built.fingerprint != link.identity.fingerprint:
            raise InputError(
                f"the board holds the design {link.identity}, but {rtl} has "
                f"{built.fingerprint.hex()}. Load that folder's bitstream, or drop --rtl."
            )
        if isinstance(wanted, Design):
            manifest, wanted = _one_of(link, [wanted]), wanted.network
        elif link.identity.description_bytes:
            manifest = _engine(link, wanted)
        else:
            manifest = _one_of(link, _arrays(link, wanted, size, built.name if built else None))
        own = manifest.width, manifest.height
        if settings_of(manifest) is None:  # else loading it checks the size
            _check_size(link, own, size)
        yield Target(link, manifest, wanted, size or own)


class _Built(NamedTuple):
    fingerprint: bytes
    name: str | None


def _built_in(folder: PathLike) -> _Built:
    manifest = read_manifest(folder)
    check_linkable(manifest)
    verilog = (Path(folder, file).read_text("utf-8", "replace") for file in manifest.files)
    return _Built(fingerprint(manifest, verilog), manifest.name)


def _one_of(link: Link, designs: Sequence[Design]) -> Manifest:
    for design in designs:
        if identity_of(design) == link.identity:
            return manifest_of(design)
    mend = "Give the template and flags that `dtcnn build` had"
    if link.identity.description_bytes:
        mend = "A frame engine describes itself, so leave out --arch and the flags that go with it"
    raise InputError(
        f"the board holds the design {link.identity}, but this run needs "
        f"{identity_of(designs[0])}. {mend}, or build and load this design."
    )


def _arrays(
    link: Link, subject: Network | Program, size: Size | None, name: str | None
) -> list[Design]:
    """An array tells only its size, and leaves one thing to try."""
    (width, height), holds = link.identity.size, f"the board holds the design {link.identity}"
    if isinstance(subject, Program):
        raise InputError(
            f"{holds}, an array, which cannot run a program. Build one with --arch frame."
        )
    _check_size(link, (width, height), size)
    arrays: list[Design] = [Array(subject, width=width, height=height, name=name)]
    with suppress(InputError):
        arrays.append(Array(subject, width=width, height=height, name=name, fuse=True))
    return arrays


def _engine(link: Link, subject: Subject) -> Manifest:
    stored = link.ask(Command.DESCRIBE, answer_bytes=link.identity.description_bytes + 1)
    manifest, digest = Description.from_bytes(stored[:-1])
    if manifest.settings is None and subject_digest(subject) != digest:
        raise InputError(
            f"the board holds {manifest.top}, which runs only {manifest.template!r} as it was "
            "built. Give the template and the settings that `dtcnn build` had, or build with "
            "--programmable."
        )
    return manifest


def _check_size(link: Link, own: Size, size: Size | None) -> None:
    if size not in (None, own):
        raise InputError(
            f"the board holds the design {link.identity}, but this run needs {size[0]}x{size[1]} "
            f"cells. Give --size {own[0]}x{own[1]}, or build with --arch frame --resizable."
        )
