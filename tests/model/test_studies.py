import csv
import json
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from cnn_model import InputError, Network, Study, load_template, study
from cnn_model.studies import statistics
from cnn_model.studies.plot import study_figure
from cnn_model.studies.summary import summarise, summary_text
from support import count_neighbours, life, random_cells

SIZE = (9, 7)
SETTINGS = {"sizes": [SIZE], "density": 0.4, "generations": 5, "seed": 3, "runs": 2}


class Recorder:
    """An engine that tells how many runs were really done."""

    def __init__(self, name="recorder"):
        self.name, self.calls = name, 0

    def __call__(self, network, board, generations):
        self.calls += 1
        return network.run(board, generations=generations).population


def runs_done(store, network=None, name="recorder", **changes):
    engine = Recorder(name)
    study(network or life(), **SETTINGS | changes, engine=engine, store=store)
    return engine.calls


def made_up(**populations):
    return Study(
        name="made up",
        density=0.5,
        sizes=[(10, 10)],
        boundaries=list(populations),
        seeds=range(len(populations["dead"])),
        populations={
            ((10, 10), key): np.array(runs, np.int32) for key, runs in populations.items()
        },
    )


def settling_at(time, length=300):
    """A population that falls until `time`, and then has period 3."""
    return [100 + time - g if g < time else g % 3 for g in range(length + 1)]


def test_each_boundary_gets_the_same_boards():
    sizes, boundaries = [SIZE, (4, 11), SIZE], ["wrap", "dead", 1, "-1"]
    with ThreadPoolExecutor(3) as pool:
        found = study(life(), **SETTINGS | {"sizes": sizes}, boundaries=boundaries, executor=pool)
    assert (found.sizes, found.boundaries) == ([SIZE, (4, 11)], ["wrap", "dead", "1"])
    for size in sizes:
        for boundary in boundaries[:3]:
            assert found.populations[size, str(boundary)].tolist() == [
                [count_neighbours(random_cells(*size, seed), g, boundary).sum() for g in range(6)]
                for seed in (3, 4)
            ]


def test_only_missing_runs_are_done(tmp_path):
    assert runs_done(tmp_path) == 4
    assert runs_done(tmp_path) == 0
    assert runs_done(tmp_path, runs=3) == 2
    assert runs_done(tmp_path, boundaries=["zero-flux", "wrap"]) == 2
    assert runs_done(tmp_path, Network(replace(life().template, name="other"))) == 0


@pytest.mark.parametrize(
    "change",
    [
        {"sizes": [(7, 9)]},
        {"density": 0.4000001},
        {"generations": 4},
        {"seed": 30},
        {"rng": "r"},
        {"name": "another engine"},
        {"network": life(signal_frac=8)},
        {"network": life(weight_frac=9)},
        {"network": life(rounding="floor")},
        {"network": life(bias="0.01")},
        {"network": life(steps_per_generation=4)},
        {"network": Network(replace(load_template("B36/S23"), name="life", rule="B3/S23"))},
    ],
    ids=lambda change: next(iter(change)),
)
def test_other_settings_neither_use_nor_harm_stored_runs(tmp_path, change):
    done = [runs_done(tmp_path), runs_done(tmp_path, **change), runs_done(tmp_path)]
    assert done == [4, 4, 0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-9],
        lambda text: "\0" * len(text),
        lambda text: "[]",
        lambda text: json.dumps(json.loads(text) | {"format": 2}),
        lambda text: json.dumps(json.loads(text) | {"population": [1, 2]}),
    ],
)
def test_a_damaged_run_is_done_again(tmp_path, damage):
    runs_done(tmp_path)
    path = min(tmp_path.iterdir())
    whole = path.read_text()
    path.write_text(damage(whole))
    assert (runs_done(tmp_path), path.read_text()) == (1, whole)


def test_the_reference_does_not_take_the_kernels_word(tmp_path):
    for engine in ("auto", "reference"):
        study(life(), **SETTINGS, engine=engine, store=tmp_path)
    assert len(list(tmp_path.iterdir())) == 8


@pytest.mark.parametrize(("runs", "engine"), [(1, "auto"), (100, "fast")])
def test_many_short_runs_are_compiled_and_share_networks(monkeypatch, runs, engine):
    calls, real = set(), Network.run

    def spy(network, board, *, generations, engine, threads):
        calls.add((id(network), engine, threads))
        return replace(real(network, board, generations=0), population=[0] * (generations + 1))

    monkeypatch.setattr(Network, "run", spy)
    for _ in range(2):
        study(life(), **SETTINGS | {"runs": runs, "generations": 100}, boundaries=["wrap"])
    assert [call[1:] for call in calls] == [(engine, 1)]


@pytest.mark.parametrize(
    ("change", "words"),
    [({"sizes": []}, "at least one"), ({"engine": "rtl"}, "auto, fast"), ({"seed": 1.5}, "whole")],
)
def test_refusals(change, words):
    with pytest.raises(InputError, match=words):
        study(life(), **SETTINGS | change)


@pytest.mark.parametrize("runs", [2, 3, 30, 5000])
def test_intervals_are_scipys(runs):
    dead, wrap = np.random.default_rng(runs).integers(0, 100, (2, runs, 4))
    found = made_up(dead=dead, wrap=wrap)
    for ours, theirs in (
        (statistics.density(found, (10, 10), "wrap"), stats.ttest_1samp(wrap / 100, 0)),
        (
            statistics.paired_difference(found, (10, 10), "wrap"),
            stats.ttest_rel(wrap / 100, dead / 100),
        ),
    ):
        ends = [ours.mean - ours.margin, ours.mean + ours.margin]
        np.testing.assert_allclose(ends, theirs.confidence_interval(0.95), atol=1e-6)


def test_settling_needs_one_whole_repeat():
    runs = [settling_at(time) for time in (0, 1, 77, 181, 182, 300)]
    runs += [[g % 7 for g in range(301)], [5] * 150 + [6] + [5] * 150]
    times = statistics.settling_times(np.array(runs))
    assert times.tolist() == [0, 1, 77, 181, math.inf, math.inf, math.inf, 151]
    assert statistics.settling_times(np.zeros((1, 50), int)).tolist() == [math.inf]


def test_censored_runs_count_as_late():
    dead, wrap = (10, 20, 30, 250, 250), (5, 250, 250, 250, 250)
    found = made_up(dead=list(map(settling_at, dead)), wrap=list(map(settling_at, wrap)))
    first, second = summarise(found)
    assert (first.settled_runs, first.median_settling_time, first.paired) == (3, 30, None)
    assert (second.settled_runs, second.median_settling_time) == (1, None)
    assert (second.paired.settled_sooner, second.paired.settled_later) == (1, 2)
    assert "over 181" in summary_text(found)
    density, difference, settling = study_figure(found).axes
    assert [line.get_ydata()[-1] for line in settling.lines] == [0.6, 0.2]
    assert (len(density.collections), len(difference.collections)) == (2, 1)


@pytest.mark.parametrize(
    ("name", "field"), [('=1+1,"a"\nb', '\'=1+1,"a" b'), (r"$\nonsense{$", r"$\nonsense{$")]
)
def test_a_name_stays_text(tmp_path, name, field):
    table, _ = replace(made_up(dead=[[7, 25]]), name=name).write(tmp_path)
    assert list(csv.reader(table.read_text().splitlines())) == [
        ["template", "size", "boundary", "seed", "generation", "population", "density"],
        [field, "10x10", "dead", "0", "0", "7", "0.07"],
        [field, "10x10", "dead", "0", "1", "25", "0.25"],
    ]
