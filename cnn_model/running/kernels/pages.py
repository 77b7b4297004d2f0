"""Memory for a kernel to sweep."""

import mmap
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

_CACHE_LINE, _HUGE_PAGE = 64, 1 << 21


def zeroed(size: int) -> NDArray[np.uint8]:
    """Aligned bytes. Many get huge pages if there are any: a sweep is up to half as fast again."""
    if size < _HUGE_PAGE or not hasattr(mmap, "MADV_HUGEPAGE"):
        room, alignment = np.zeros(size + _CACHE_LINE, np.uint8), _CACHE_LINE
    else:
        try:  # NumPy would reuse small pages that it has freed
            pages = mmap.mmap(-1, size + 2 * _HUGE_PAGE, mmap.MAP_PRIVATE)
        except OSError as error:
            raise MemoryError from error
        with suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
        room, alignment = np.frombuffer(pages, np.uint8), _HUGE_PAGE
    return room[-room.ctypes.data % alignment :][:size]
