"""Every fast kernel against the plain reference."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cnn_model import InputError, Network, Template, load_template, template_names
from cnn_model.network import first_state, system_of
from cnn_model.running import engine as engines
from cnn_model.running.kernels import FastEngine, processor, stepper, sweeps
from cnn_model.running.kernels.packed import PackedEngine
from cnn_model.running.start import Pictures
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
    picture, others = library_case(name, 65, 20)
    assert_same(Network(load_template(name)), picture, **others)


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
    picture, others = library_case(name, 30, 20)
    start = first_state(network, Pictures(picture, others.get("initial")))
    engine = FastEngine(system_of(network), start, None)
    engine.advance(1)
    assert isinstance(engine._engine, PackedEngine) == packed


def test_a_long_run_with_no_length_changes_engine_and_still_stops_on_time():
    cells = np.zeros((1080, 1920), bool)
    cells[5, -1] = True
    result = Network(load_template("shadow")).run(cells)
    assert (result.settled, result.steps, result.population[-1]) == (True, 1921, 1920)


def test_auto_takes_no_reference_step_before_a_wave_on_a_large_board(monkeypatch):
    monkeypatch.delattr(engines, "ReferenceEngine")
    monkeypatch.setattr(engines, "_COMPILED", set())
    result = Network(load_template("fill-holes")).run(np.zeros((600, 600), bool))
    assert (result.steps, result.population[-1]) == (301, 0)


def test_auto_prefers_a_kernel_that_it_has_but_not_for_the_smallest_jobs(monkeypatch):
    monkeypatch.setattr(engines, "_COMPILED", set())
    system, start = system_of(life()), first_state(life(), Pictures(random_cells(100, 100)))

    def chosen(generations):
        return type(engines.EngineChoice(system, start, "auto", 1).for_generations(generations))

    plain = engines.ReferenceEngine
    assert [chosen(n) for n in (100, 1000, 100, 5)] == [plain, FastEngine, FastEngine, plain]


@pytest.mark.parametrize("name", ["life", "shadow", "diffuse"])
def test_a_processor_with_only_the_oldest_vectors(monkeypatch, name):
    monkeypatch.setattr(processor, "name", lambda: "generic")
    monkeypatch.setattr(processor, "features", lambda: "")
    monkeypatch.setattr(stepper, "compiled_sweeps", cache(sweeps.compiled_sweeps.__wrapped__))
    assert_same(library(name, "wrap"), random_cells(130, 19), steps=6)


def test_a_large_picture_gets_the_codes_that_its_rows_get():
    picture = np.random.default_rng(0).integers(0, 256, (400, 400), np.uint8)
    network = Network(load_template("diffuse"))
    rows = [network.run(picture[n : n + 50], steps=0).levels for n in range(0, 400, 50)]
    assert np.array_equal(network.run(picture, steps=0).levels, np.vstack(rows))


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
    assert not {"llvmlite", "matplotlib", "myhdl", "cocotb"} & set(
        run_tool(sys.executable, "-c", script).split()
    )


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("steps_per_generation", [1, 3, 5, 12])
def test_generations_may_straddle_calls_of_a_kernel(monkeypatch, steps_per_generation, threads):
    monkeypatch.setattr(stepper, "_MOST_SWEEPS_IN_A_CALL", 5)
    network = Network(load_template("diffuse"), steps_per_generation=steps_per_generation)
    assert_same(network, random_cells(30, 20), threads, generations=23)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_is_heard_within_a_generation(threads):
    # The signal comes after some CPU time, and so from inside the kernel however busy the machine.
    script = f"""
import signal, sys
from dtcnn.main import main
run = "run diffuse --random .3 --size 1000x1000 --engine fast --threads {threads} --generations 1"
main([*run.split(), "--json"])
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_VIRTUAL, 1)
sys.exit(main([*run.split(), "--steps-per-generation", "20000000"]))
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (ended.returncode, ended.stderr.strip()) == (130, b"error: interrupted")


def test_packed_codes_at_the_widest_format():
    assert_same(life(signal_frac=14, weight_frac=16), random_cells(65, 5), steps=4)
