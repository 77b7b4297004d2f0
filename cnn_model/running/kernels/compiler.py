"""Turns a kernel's source into a module."""

import hashlib
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import resources
from pathlib import Path
from types import ModuleType

from cnn_model.errors import InputError
from cnn_model.support.atomic import replacing
from cnn_model.support.machine import cache_folder

_LOADING = threading.Lock()


@cache
def load_kernel(loop: str, arithmetic: str) -> ModuleType:
    source = (resources.files(__package__) / f"{loop}.py").read_text() + "\n\n" + arithmetic
    name = f"dtcnn_{loop}_{hashlib.sha256(source.encode()).hexdigest()[:20]}"
    path = cache_folder("kernels") / f"{name}.py"
    with _LOADING:
        # Numba caches only what has a file. The code itself never comes from there.
        with suppress(InputError, OSError):
            _store(path, source)
        module = sys.modules[name] = ModuleType(name)
        exec(compile(source, path, "exec"), vars(module))
    return module


def _store(path: Path, source: str) -> None:
    """Numba drops its cache when the file is touched, so a good file is left alone."""
    if not path.is_file() or path.read_bytes() != source.encode():
        with replacing(path) as scratch:
            scratch.write_bytes(source.encode())


def function_source(name: str, parameters: str, lines: list[str]) -> str:
    return "\n".join(["@compiled", f"def {name}({parameters}):", *indented(lines), "\n\n"])


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
