"""The one way in which `generate`, `vectors`, `synth` and `build` put files in a folder."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cnn_hdl.export.output import record
from cnn_hdl.export.output.record import Output, Record, design_digest, digest, holds
from cnn_hdl.export.output.unrecorded import recognise
from cnn_hdl.interface.manifest_file import MANIFEST_FILE
from cnn_model.arguments import as_path
from cnn_model.errors import InputError, warn
from cnn_model.support.atomic import PathLike, check_replaceable, replacing

Files = Mapping[str, bytes | None]  # None for contents that are not known yet


@dataclass(frozen=True)
class _Plan:
    outputs: list[Output]  # what the folder will hold
    digests: dict[str, str]  # as recorded before
    write: dict[str, bytes]
    remove: list[str]
    notes: list[str]


class OutputFolder:
    """Takes what one command writes for one design, in place of what it wrote for it before.

    Unless `overwrite` is set, it refuses to change a file that dtcnn did not write or that was
    edited since, or one that another design in the folder needs.
    """

    def __init__(
        self,
        path: PathLike,
        command: str,
        top: str,
        verilog: Mapping[str, str],
        overwrite: bool,
    ) -> None:
        self._path, self._overwrite = as_path(path, "the folder"), overwrite
        design = design_digest(text.encode() for text in verilog.values())
        self._output = Output(top, command, design, [])

    def check(self, files: Files) -> None:
        """Refuse now what `write` would refuse after long work."""
        with self._reporting():
            self._plan(files)

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write all the files or none, and remove those that they make stale."""
        with self._reporting():
            plan = self._plan(files)
            digests = plan.digests | {name: digest(new) for name, new in plan.write.items()}
            names = (name for output in plan.outputs for name in output.files)
            after = Record(plan.outputs, {name: digests[name] for name in names})
            with ExitStack() as all_or_none:
                for name, content in ({record.NAME: after.to_bytes()} | plan.write).items():
                    scratch = replacing(self._path / name, follow_link=False)
                    all_or_none.enter_context(scratch).write_bytes(content)
            for name in plan.remove:
                self._remove(name)
        for note in plan.notes:
            warn(note)

    def _plan(self, ours: Files) -> _Plan:
        self._check_folder(ours)
        before = self._record()
        changed = {name for name, content in ours.items() if self._would_change(name, content)}
        replaced = [each for each in before.outputs if self._replaces(each, ours)]
        others = [each for each in before.outputs if each not in replaced]
        broken = [each for each in others if self._breaks(each, ours, changed)]
        staying = [each for each in others if each not in broken]

        aside = self._manifest_set_aside(before, staying) if MANIFEST_FILE in changed else {}
        self._check_folder(aside)
        files = {**ours, **aside}
        changed |= {name for name, content in aside.items() if self._would_change(name, content)}
        needed = {name for each in staying for name in each.files} | set(files)
        stale = {name for each in replaced for name in each.files} - needed
        self._guard_users_files(before, changed, stale)
        orphans = {name for each in broken for name in each.files} - needed
        stale |= {name for name in orphans if self._is_intact(name, before)}

        # A user's file that already has the right contents is neither written nor recorded.
        write = {
            name: content or b""
            for name, content in files.items()
            if name in changed or not self._exists(name) or self._is_intact(name, before)
        }
        for name in (*write, *stale, record.NAME):
            if not (self._path / name).is_symlink():
                check_replaceable(self._path / name)
        outputs = [self._after_handover(each, changed, write) for each in staying]
        outputs.append(replace(self._output, files=sorted(write.keys() & ours.keys())))
        notes = self._notes([each for each in replaced + broken if stale & {*each.files}], aside)
        return _Plan(outputs, before.digests, write, sorted(stale), notes)

    def _replaces(self, earlier: Output, files: Files) -> bool:
        """We replace the same command's output for this top, and with a manifest any older one."""
        if earlier.top != self._output.top:
            return False
        if earlier.command == self._output.command:
            return True
        return MANIFEST_FILE in files and earlier.design != self._output.design

    def _breaks(self, other: Output, files: Files, changed: set[str]) -> bool:
        if other.top == self._output.top and MANIFEST_FILE in files:
            return False  # the same design, or it would be replaced
        lost = [name for name in other.files if name in changed and not _is_log_or_manifest(name)]
        if lost:
            reason = f"is part of what `{other.command}` wrote for an earlier {other.top}"
            self._refuse(lost[0], reason, "replace all that")
        return bool(lost)

    def _manifest_set_aside(self, before: Record, staying: list[Output]) -> dict[str, bytes]:
        """Another design's manifest moves to a folder of its own, where `--rtl` can read it."""
        owners = {each.top for each in staying if MANIFEST_FILE in each.files} - {self._output.top}
        if not owners or not self._is_intact(MANIFEST_FILE, before):
            return {}
        described = json.loads((self._path / MANIFEST_FILE).read_bytes())
        described["files"] = [f"../{name}" for name in described["files"]]
        return {_aside(owners.pop()): json.dumps(described, indent=2).encode() + b"\n"}

    def _after_handover(self, other: Output, changed: set[str], written: Files) -> Output:
        """Another output's entry, once ours has replaced its logs and moved its manifest."""
        files = set(other.files) - {name for name in changed if _is_log_or_manifest(name)}
        if MANIFEST_FILE in other.files:
            place = MANIFEST_FILE if other.top == self._output.top else _aside(other.top)
            if place in written:
                files.add(place)
        return replace(other, files=sorted(files))

    def _guard_users_files(self, before: Record, changed: set[str], stale: set[str]) -> None:
        for name in sorted(changed | stale):
            if name not in before.digests:
                self._refuse(name, "was not written by dtcnn", "replace it")
            elif not self._is_intact(name, before):
                action = "remove it" if name in stale else "replace it"
                self._refuse(name, "has been edited since dtcnn wrote it", action)

    def _notes(self, removed: list[Output], aside: Files) -> list[str]:
        """Warnings about anything but a command replacing its own earlier output."""
        notes = [
            f"removed what `{each.command}` wrote in {self._path} for the earlier {each.top}"
            for each in removed
            if (each.top, each.command) != (self._output.top, self._output.command)
        ]
        for folder in (Path(self._path, name).parent for name in aside):
            notes.append(
                f"--rtl {self._path} now checks {self._output.top}; "
                f"for {folder.name}, give --rtl {folder}"
            )
        return notes

    def _record(self) -> Record:
        if holds(self._path, record.NAME):
            with suppress(ValueError):
                return Record.read(self._path)
        if self._exists(record.NAME):
            self._refuse(record.NAME, "is not a record that this dtcnn can read", "replace it")
        return recognise(self._path)

    def _check_folder(self, files: Files) -> None:
        nearest = next(path for path in (self._path, *self._path.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, but the output must be a folder")
        tempfile.TemporaryFile(dir=nearest).close()
        for inner in {self._path / above for name in files for above in Path(name).parents[:-1]}:
            if inner.is_symlink() or (inner.exists() and not inner.is_dir()):
                raise InputError(f"{inner} is a file or a link, but dtcnn needs a folder there")

    def _exists(self, name: str) -> bool:
        return os.path.lexists(self._path / name)

    def _would_change(self, name: str, content: bytes | None) -> bool:
        path = self._path / name
        return self._exists(name) and not (path.is_file() and path.read_bytes() == content)

    def _is_intact(self, name: str, before: Record) -> bool:
        written = before.digests.get(name)
        return written is not None and written == digest((self._path / name).read_bytes())

    def _refuse(self, name: str, reason: str, action: str) -> None:
        """Raise an InputError, unless `overwrite` is set."""
        if not self._overwrite:
            mend = f"Choose another folder, or add --overwrite to {action}"
            raise InputError(f"{self._path / name} {reason}. {mend}")

    def _remove(self, name: str) -> None:
        (self._path / name).unlink()
        with suppress(OSError):  # a folder with something in it stays
            for above in Path(name).parents[:-1]:
                (self._path / above).rmdir()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write in {self._path}: {error.strerror or error}") from None


def _aside(top: str) -> str:
    return f"{top}/{MANIFEST_FILE}"


def _is_log_or_manifest(name: str) -> bool:
    """The latest design takes these over, since an earlier one's hardware does not need them."""
    return name == MANIFEST_FILE or name.endswith(".log")
