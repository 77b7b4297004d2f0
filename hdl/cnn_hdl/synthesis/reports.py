"""Reading the tools' JSON reports. A figure that is not there is an error."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cnn_model import ToolError


@contextmanager
def report(tool: str, path: Path) -> Iterator[Any]:
    """Yield the parsed report. A KeyError inside the block becomes a ToolError."""
    try:
        yield json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise ToolError(f"{tool} left no usable report in {path.name}") from None
    except KeyError as error:
        raise ToolError(f"{tool} left {error} out of its report, {path.name}") from None
