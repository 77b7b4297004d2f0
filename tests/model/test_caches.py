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


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DTCNN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_kernels_need_no_cache_and_no_room(cache):
    assert_runs(full_beyond(0))
    assert not cache.exists()


def test_the_lut_search_needs_no_room(cache):
    search = """
from cnn_hdl.datapath.lut_search import network_for
from cnn_model.language.rule import Rule
print(network_for(Rule.parse("B3/S23")).searched)
"""
    assert run_tool(sys.executable, "-B", "-c", full_beyond(0) + search).strip() == "True"
    assert not list((cache / "luts").iterdir())
