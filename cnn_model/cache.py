"""Where results that are slow to make, and safe to delete, are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(kind: str) -> Path:
    return Path(os.environ.get("DTCNN_CACHE") or user_cache_path("dtcnn")) / kind
