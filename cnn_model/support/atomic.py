"""Writing files whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cnn_model.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike, *, follow_link: bool = True) -> Iterator[Path]:
    """Yield a scratch file beside `path`, which takes its place if the block succeeds.

    An existing file's mode and group are kept. A link stays a link to the new file,
    unless `follow_link` is off: then the link itself is replaced.
    """
    target = Path(os.path.realpath(path) if follow_link else path)
    scratch = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if follow_link or not target.is_symlink():
            check_replaceable(path)
            if target.exists():
                _create_like(target, scratch)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def check_replaceable(path: PathLike) -> None:
    """Refuse a pipe, a device or a read-only file, all of which a rename would replace."""
    there = Path(path)
    if there.exists() and not there.is_file():
        raise InputError(f"cannot write {path}: it is not an ordinary file; choose another name")
    if there.exists() and not os.access(there, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only; choose another name")


def _create_like(model: Path, scratch: Path) -> None:
    """Give `scratch` the group and mode of `model` while it is empty, so that no data leaks."""
    scratch.touch(0o600)
    with suppress(OSError):  # the user or the file system may not allow it
        os.chown(scratch, -1, model.stat().st_gid)
    with suppress(OSError):
        shutil.copymode(model, scratch)
