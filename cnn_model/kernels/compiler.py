"""Turns a kernel's source into a module. It goes through a file, so that Numba can cache it."""

import atexit
import hashlib
import importlib.util
import shutil
import sys
import tempfile
import threading
from functools import cache
from importlib import resources
from pathlib import Path
from types import ModuleType

from cnn_model.atomic import replacing
from cnn_model.errors import InputError
from cnn_model.machine import cache_folder

_LOADING = threading.Lock()


@cache
def load_kernel(frame: str, arithmetic: str) -> ModuleType:
    source = (resources.files(__package__) / f"{frame}.py").read_text() + "\n\n" + arithmetic
    name = f"dtcnn_{frame}_{hashlib.sha256(source.encode()).hexdigest()[:20]}"
    with _LOADING:
        try:
            path = _stored(cache_folder("kernels"), name, source)
        except InputError:  # no cache can be written, so this process compiles for itself
            folder = tempfile.mkdtemp(prefix="dtcnn-")
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            path = _stored(Path(folder), name, source)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module


def _stored(folder: Path, name: str, source: str) -> Path:
    """Numba drops its cache when the file is touched, so a good file is left alone."""
    path = folder / f"{name}.py"
    if not path.is_file() or path.read_bytes() != source.encode():
        with replacing(path) as scratch:
            scratch.write_bytes(source.encode())
    return path


def function_source(name: str, parameters: str, lines: list[str]) -> str:
    body = "".join(f"    {line}\n" for line in lines)
    return f"@njit(nogil=True, cache=True)\ndef {name}({parameters}):\n{body}\n\n"
