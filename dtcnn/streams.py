"""Standard output and standard error, where they are closed, full, or no longer read.

Python and click would exit with 1, which is the code for a mismatch.
"""

import io
import os
import signal
import sys
from pathlib import Path
from typing import Any, TextIO

from cnn_model import ToolError

READER_LEFT = 128 + signal.SIGPIPE  # as a shell reports it for any other program


def guard_streams() -> None:
    sys.stdout = _reopened(sys.stdout, _Results)
    sys.stderr = _reopened(sys.stderr, _Messages)


class _Messages(io.FileIO):
    """Drops all that comes after a failed write, so that flushing at exit cannot fail again."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())
            self.failed(error)
            return len(data)

    def failed(self, error: OSError) -> None:
        """A lost warning is no reason to stop the work."""


class _Results(_Messages):
    def failed(self, error: OSError) -> None:
        if isinstance(error, BrokenPipeError):
            sys.exit(READER_LEFT)
        raise ToolError(f"cannot write to standard output: {error.strerror}")


def _reopened(stream: TextIO | None, kind: type[_Messages]) -> TextIO:
    if stream is None:  # it was closed when the process started
        return Path(os.devnull).open("w", errors="replace")
    file = io.BufferedWriter(kind(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, stream.errors, line_buffering=True)
