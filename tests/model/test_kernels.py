"""Every fast kernel against the plain reference."""

import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cnn_model import InputError, Network, Template, load_template, template_names
from cnn_model.kernels import FastEngine
from cnn_model.kernels.packed import PackedEngine
from cnn_model.pictures import start_codes
from cnn_model.quantised import Quantised
from library_cases import library_case
from random_templates import random_case
from support import BOUNDARIES, count_neighbours, life, network_of, random_cells, run_tool

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")

WIDTHS = st.sampled_from([1, 2, 3, 61, 62, 63, 64, 65, 126, 127, 128, 129])
HEIGHTS = st.sampled_from([1, 2, 3, 7, 300])
quick = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def assert_same(network, picture, threads=None, **how):
    plain = network.run(picture, engine="reference", **how)
    fast = network.run(picture, engine="fast", threads=threads, **how)
    assert np.array_equal(fast.values, plain.values)
    for key in ("population", "steps", "settled", "period"):
        assert getattr(fast, key) == getattr(plain, key)


@cache
def library(name, boundary):
    return Network(load_template(name), boundary=boundary)


@pytest.mark.parametrize("name", ["life", "B0136/S2458", "fill-holes", "edge", "shadow", "diffuse"])
@quick
@given(
    WIDTHS,
    HEIGHTS,
    st.sampled_from(BOUNDARIES),
    st.sampled_from([1, 2, 3, 7, 71]),
    st.integers(1, 3),
)
def test_sizes_boundaries_lengths_and_threads(name, width, height, boundary, steps, threads):
    assert_same(library(name, boundary), random_cells(width, height), threads, steps=steps)


@pytest.mark.heavy
@pytest.mark.parametrize("name", template_names())
def test_the_library_until_it_settles(name):
    picture, second = library_case(name, 65, 20)
    assert_same(Network(load_template(name)), picture, initial=second)


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(n, marks=pytest.mark.heavy) for n in range(12, 30))]
)
def test_random_templates(seed):
    for size, threads in ((None, 1), ((63, 4), 2), ((65, 9), 3)):
        case = random_case(seed, size=size)
        assert_same(network_of(case), case.picture, threads, steps=5, initial=case.second)


@pytest.mark.parametrize(("frac", "weight"), [(14, 128), (14, 2), (7, 0.99609375), (7, 1.0039)])
def test_the_largest_sums_do_not_overflow(frac, weight):
    template = Template(
        A=[[weight]], B=np.full((3, 3), -weight if frac > 7 else 0), boundary="wrap"
    )
    network = Network(template, signal_frac=frac, weight_frac=16 if weight > 2 else 8)
    assert_same(network, np.repeat([[-1.0, 1.0, 0.3]], 4, axis=1), steps=3)


@pytest.mark.parametrize(
    ("name", "packed"),
    [("life", True), ("edge", True), ("recall", True), ("connected-components", False)],
)
def test_binary_generations_are_packed(name, packed):
    network = Network(load_template(name))
    q = Quantised(network.template, network.format)
    engine = FastEngine(q, *start_codes(q, *library_case(name, 30, 20)), None)
    engine.advance(1)
    assert isinstance(engine._engine, PackedEngine) == packed


def test_a_long_run_with_no_length_changes_engine_and_still_stops_on_time():
    cells = np.zeros((1080, 1920), bool)
    cells[5, -1] = True
    result = Network(load_template("shadow")).run(cells)
    assert (result.settled, result.steps, result.population[-1]) == (True, 1921, 1920)


def test_frames_are_not_overwritten_by_later_ones():
    cells = random_cells(70, 9)
    frames = list(life().frames(cells, generations=3, engine="fast"))
    assert np.array_equal([f.alive for f in frames], [count_neighbours(cells, n) for n in range(4)])


def test_an_unknown_engine():
    with pytest.raises(InputError, match="reference"):
        life().run([[True]], engine="gpu")


@pytest.mark.parametrize("arguments", ["--help", "run life --random 0.3 --size 40x30 --steps 100"])
def test_small_jobs_import_nothing_heavy(arguments):
    script = f"import sys, dtcnn.main; dtcnn.main.main({arguments.split()}); print(*sys.modules)"
    assert not {"numba", "matplotlib", "myhdl", "cocotb"} & set(
        run_tool(sys.executable, "-c", script).split()
    )


def test_kernels_are_cached_and_need_no_cache(tmp_path, monkeypatch):
    command = [
        sys.executable,
        "-m",
        "dtcnn",
        "run",
        "life",
        "--random=0.3",
        "--size=9x9",
        "--engine=fast",
    ]
    monkeypatch.setenv("DTCNN_CACHE", str(tmp_path))
    first = run_tool(*command)
    stamps = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nbc")}
    assert (run_tool(*command), bool(stamps)) == (first, True)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nbc")} == stamps
    monkeypatch.setenv("DTCNN_CACHE", str(next(iter(stamps))))  # a file, so nothing fits under it
    assert run_tool(*command) == first


def test_packed_codes_at_the_widest_format():
    assert_same(life(signal_frac=14, weight_frac=16), random_cells(65, 5), steps=4)
