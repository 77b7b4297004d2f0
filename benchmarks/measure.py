"""What the benchmarks share."""

import os
import platform
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "data" / "reference"


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def cpu_so_far() -> float:
    """Seconds, with those of child processes. Other work on the machine hardly moves it."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cpu_seconds(job: Callable[[], object]) -> float:
    start = cpu_so_far()
    job()
    return cpu_so_far() - start


def best_times(
    jobs: Mapping[str, Callable[[], object]], rounds: int, timer: Callable[..., float] = seconds
) -> dict[str, float]:
    """The jobs take turns, so that a busy machine slows them alike."""
    times = [{name: timer(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in jobs}


def check_out(revision: str, folder: str | Path) -> Path:
    """The sources of a git revision, in a new folder inside this one."""
    tree = Path(tempfile.mkdtemp(dir=folder))
    archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=tree, check=True)
    return tree


def python_path(tree: Path) -> str:
    return os.pathsep.join(str(tree / root) for root in ("", "hdl", "sim"))


def print_machine() -> None:
    print(f"{platform.platform()}, Python {platform.python_version()}")
