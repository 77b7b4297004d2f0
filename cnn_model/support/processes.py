"""Child processes and scratch folders that do not outlive this process, however it ends.

No handler runs after SIGKILL, so the tidying is left to a guard: a shell that waits for the end of
a pipe which only we hold open.
"""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

# Icarus and Yosys hand these to a shell, which would misread a `$` or a quote in a full path.
_TEMPORARY_FILES_HERE = {"TMPDIR": ".", "TMP": ".", "TEMP": "."}
_POLL_SECONDS = 0.02


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, which is removed at the end of the block."""
    folder = Path(tempfile.mkdtemp(prefix="dtcnn-")).absolute()
    # A child that is being killed at the same moment may still add a file.
    with _guard('rm -rf "$1" || { sleep 1; rm -rf "$1"; }', str(folder)):
        yield folder


def run_supervised(
    command: Sequence[str],
    folder: Path,
    output: IO[bytes],
    environment: Mapping[str, str],
    *,
    timeout: float | None,
    is_progressing: Callable[[], bool],
) -> int:
    """Run a command in `folder`, and give its exit code. No process that it starts outlives it.

    `is_progressing` is polled while it runs, and restarts the timeout whenever it is true. After
    `timeout` seconds without that, the command is killed and TimeoutExpired is raised.

    Temporary files go in `folder` too, since a process that is killed cannot remove them.
    """
    with (
        _guard("kill -s KILL 0") as group,
        subprocess.Popen(
            command,
            cwd=folder,
            env={**environment, **_TEMPORARY_FILES_HERE},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=group,
        ) as process,
    ):
        try:
            last_progress = time.monotonic()
            while process.poll() is None:
                time.sleep(_POLL_SECONDS)
                if is_progressing():
                    last_progress = time.monotonic()
                elif timeout is not None and time.monotonic() - last_progress > timeout:
                    raise subprocess.TimeoutExpired(command, timeout)
        finally:
            os.killpg(group, signal.SIGKILL)
    return process.returncode


@contextmanager
def _guard(script: str, *arguments: str) -> Iterator[int]:
    """Run a shell script once the block or this process has ended. Gives its process group."""
    guard = subprocess.Popen(
        ["/bin/sh", "-c", f"read line; {script}", "dtcnn-guard", *arguments],
        env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,  # out of the reach of signals that are sent to our whole job
    )
    try:
        yield guard.pid
    finally:
        guard.communicate()
