"""What the benchmarks share."""

import platform
import time
from collections.abc import Callable, Mapping
from pathlib import Path

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "data" / "reference"


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best_times(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The jobs take turns, so that a busy machine slows them alike."""
    times = [{name: seconds(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in jobs}


def print_machine() -> None:
    print(f"{platform.platform()}, Python {platform.python_version()}")
