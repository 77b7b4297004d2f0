"""How much memory a process may have."""

import os
import resource
from collections.abc import Iterator
from pathlib import Path

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The limit's file for each cgroup controller, which also names its folder. cgroup v2 uses "".
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def memory_limit() -> int:
    """In bytes: the least of the machine's memory, `ulimit -v`, `ulimit -d` and our cgroups'."""
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([installed, *_ulimits(), *_cgroup_limits()])


def _ulimits() -> Iterator[int]:
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        limit, _ = resource.getrlimit(kind)
        if limit != resource.RLIM_INFINITY:
            yield limit


def _cgroup_limits() -> Iterator[int]:
    """A group is also bound by each group above it."""
    if not _MEMBERSHIP.exists():
        return
    for line in _MEMBERSHIP.read_text().splitlines():
        _, controller, path = line.split(":", 2)
        if controller not in _LIMIT_FILES:
            continue
        group = Path(path.lstrip("/"))
        for each in (group, *group.parents):
            file = _CGROUPS / controller / each / _LIMIT_FILES[controller]
            if os.access(file, os.R_OK) and (limit := file.read_text().strip()) != "max":
                yield int(limit)
