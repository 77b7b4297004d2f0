"""A cache only saves time: whatever state it is in, the result is the same."""

import json
import sys

import pytest

from support import count_neighbours, random_cells, run_tool

RUN = """
from dtcnn.main import main
main("run life --random 0.4 --size 9x9 --generations 3 --engine fast --json".split())
"""
POPULATION = [int(count_neighbours(random_cells(9, 9), n).sum()) for n in range(4)]


def full_beyond(size):
    """Writes fail as on a full disk, and for root too."""
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"


def assert_runs(preamble=""):
    assert (
        json.loads(run_tool(sys.executable, "-B", "-c", preamble + RUN))["population"] == POPULATION
    )


def stamps(cache):
    return {path: path.stat().st_mtime_ns for path in cache.rglob("*.nb[ic]")}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DTCNN_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return tmp_path / "cache"


def with_a_flipped_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.nbi", lambda content: b""),
        pytest.param("*.nbc", lambda content: content[:100], marks=pytest.mark.heavy),
        ("*.nbc", with_a_flipped_bit),
    ],
    ids=["emptied index", "truncated code", "changed code"],
)
def test_a_damaged_kernel_is_compiled_again_and_kept(cache, pattern, damage):
    assert_runs()
    damaged = {path: damage(path.read_bytes()) for path in cache.rglob(pattern)}
    for path, content in damaged.items():
        path.write_bytes(content)
    assert_runs()
    assert damaged
    assert all(path.read_bytes() != content for path, content in damaged.items())
    mended = stamps(cache)
    assert_runs()
    assert stamps(cache) == mended


def test_kernels_need_no_cache_folder(cache):
    cache.write_text("a file, so nothing fits under it")
    assert_runs()


@pytest.mark.parametrize(
    ("room", "sources"), [pytest.param(0, 0, marks=pytest.mark.heavy), (8000, 1)]
)
def test_kernels_need_no_room(cache, room, sources):
    assert_runs(full_beyond(room))
    assert len(list(cache.rglob("*.py"))) == sources
    assert not list(cache.rglob("*sweeps*.nbc"))


def test_kernels_run_where_numba_can_write_nothing(cache, monkeypatch):
    (cache / "kernels").mkdir(parents=True)
    blocked = cache / "kernels" / "__pycache__"
    blocked.touch()
    for variable in ("HOME", "XDG_CACHE_HOME"):  # where Numba turns next
        monkeypatch.setenv(variable, str(blocked))
    assert_runs()
    assert not stamps(cache)


def test_the_lut_search_needs_no_room(cache):
    search = """
from cnn_hdl.datapath.lut_search import network_for
from cnn_model.language.rule import Rule
print(network_for(Rule.parse("B3/S23")).searched)
"""
    assert run_tool(sys.executable, "-B", "-c", full_beyond(0) + search).strip() == "True"
    assert not list((cache / "luts").iterdir())
