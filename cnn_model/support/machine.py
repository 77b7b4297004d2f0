"""What this machine offers: its cores, and a place for caches."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cache_folder(kind: str) -> Path:
    """For results that are slow to make, and safe to delete."""
    return Path(os.environ.get("DTCNN_CACHE") or user_cache_path("dtcnn")) / kind
