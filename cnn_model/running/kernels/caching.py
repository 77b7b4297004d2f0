"""Numba's cache on disk, made so that it can save time and do nothing else.

With `cache=True`, a damaged entry or a full disk raises an error on every run, and damage inside
the machine code is run.
"""

# mypy: allow-untyped-calls

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core import serialize
from numba.core.caching import CompileResultCacheImpl, FunctionCache


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on the first call, to code that lets other threads run."""
    dispatcher: Any = njit(nogil=True)(function)
    with suppress(Exception):  # Numba has found no source file, or no folder that it can write
        dispatcher._cache = _OptionalCache(function)
    return dispatcher


class _CheckedEntries(CompileResultCacheImpl):
    def reduce(self, result: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(result)))  # which adds a checksum

    def rebuild(self, context: Any, entry: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(entry)))


class _OptionalCache(FunctionCache):
    _impl_class = _CheckedEntries

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()  # or a damaged index would stop the new code from being saved
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)
