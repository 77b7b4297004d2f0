"""The one way in which `generate`, `vectors`, `synth` and `build` put files in a folder."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cnn_hdl import manifest
from cnn_hdl.output import record
from cnn_hdl.output.record import Output, Record, design_digest, digest, holds
from cnn_hdl.output.unrecorded import recognise
from cnn_model.atomic import PathLike, check_replaceable, replacing
from cnn_model.errors import InputError, warn

Files = Mapping[str, bytes | None]  # None for contents that are not known yet


@dataclass(frozen=True)
class _Plan:
    before: Record
    staying: list[Output]  # earlier outputs, less the files that they give up
    write: list[str]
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
        self._path, self._overwrite = Path(path), overwrite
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
            outputs = [*plan.staying, replace(self._output, files=sorted(plan.write))]
            digests = plan.before.digests | {name: digest(files[name]) for name in plan.write}
            after = Record(outputs, {name: digests[name] for o in outputs for name in o.files})
            contents = {record.NAME: after.to_bytes()} | {name: files[name] for name in plan.write}
            with ExitStack() as all_or_none:
                for name, content in contents.items():
                    scratch = replacing(self._path / name, follow_link=False)
                    all_or_none.enter_context(scratch).write_bytes(content)
            for name in plan.remove:
                self._remove(name)
        for note in plan.notes:
            warn(note)

    def _plan(self, files: Files) -> _Plan:
        self._check_folder(files)
        before = self._record()
        changed = {name for name, content in files.items() if self._would_change(name, content)}
        replaced = [each for each in before.outputs if self._replaces(each, files)]
        others = [each for each in before.outputs if each not in replaced]
        broken = [each for each in others if self._breaks(each, files, changed)]
        staying = [each for each in others if each not in broken]

        needed = {name for each in staying for name in each.files} | set(files)
        stale = {name for each in replaced for name in each.files} - needed
        for name in sorted(changed | stale):
            if name not in before.digests:
                self._object(name, "was not written by dtcnn", "replace it")
            elif not self._is_intact(name, before):
                action = "remove it" if name in stale else "replace it"
                self._object(name, "has been edited since dtcnn wrote it", action)
        orphans = {name for each in broken for name in each.files} - needed
        stale |= {name for name in orphans if self._is_intact(name, before)}

        notes = [
            f"removed what `{each.command}` wrote in {self._path} for the earlier {each.top}"
            for each in replaced + broken
            if stale & set(each.files)
            and (each.top, each.command) != (self._output.top, self._output.command)
        ]
        if manifest.NAME in changed:
            notes += self._claim_manifest(before, staying)
        # A file of the user's that happens to be right stays theirs.
        write = [
            name
            for name in files
            if name in changed or not self._exists(name) or self._is_intact(name, before)
        ]
        for name in (*write, *stale, record.NAME):
            if not (self._path / name).is_symlink():
                check_replaceable(self._path / name)
        return _Plan(before, [self._less(o, changed) for o in staying], write, sorted(stale), notes)

    def _replaces(self, earlier: Output, files: Files) -> bool:
        """A design is the one that its manifest describes: the rest of an older one is stale."""
        if earlier.top != self._output.top:
            return False
        if earlier.command == self._output.command:
            return True
        return manifest.NAME in files and earlier.design != self._output.design

    def _breaks(self, other: Output, files: Files, changed: set[str]) -> bool:
        if other.top == self._output.top and manifest.NAME in files:
            return False  # the same design, or it would be replaced
        lost = [name for name in other.files if name in changed and not _goes_to_the_latest(name)]
        if lost:
            reason = f"is part of what `{other.command}` wrote for an earlier {other.top}"
            self._object(lost[0], reason, "replace all that")
        return bool(lost)

    def _claim_manifest(self, before: Record, staying: list[Output]) -> list[str]:
        """A folder has one manifest. Only a design that is there already may take it unasked."""
        top = self._output.top
        owners = [o.top for o in staying if o.top != top and manifest.NAME in o.files]
        if not owners:
            return []
        if f"{top}.v" not in before.digests:
            reason = f"describes {owners[0]}, and --rtl needs it to check that design"
            self._object(manifest.NAME, reason, f"give it to {top}")
        return [f"--rtl {self._path} now checks {top}, and no longer {owners[0]}"]

    def _less(self, other: Output, changed: set[str]) -> Output:
        """The output without the files that now belong to ours alone."""
        lost = set(filter(_goes_to_the_latest, changed))
        if other.top == self._output.top:
            lost.discard(manifest.NAME)
        return replace(other, files=[name for name in other.files if name not in lost])

    def _record(self) -> Record:
        if holds(self._path, record.NAME):
            with suppress(ValueError):
                return Record.read(self._path)
        if self._exists(record.NAME):
            self._object(record.NAME, "is not a record that this dtcnn can read", "replace it")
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

    def _object(self, name: str, reason: str, action: str) -> None:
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


def _goes_to_the_latest(name: str) -> bool:
    """Whether an earlier design's hardware is whole without this file."""
    return name == manifest.NAME or name.endswith(".log")
