import csv
import hashlib
import os
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from cnn_hdl import Array
from support import ROOT, border_populations, count_neighbours, life, random_cells, run_tool

SMALL = "study life --size 6x5 --random 0.4 --generations 4"


def counted(seed, boundary):
    return [count_neighbours(random_cells(6, 5, seed), g, boundary).sum() for g in range(5)]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def running(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(alive, processes))


@contextmanager
def started(arguments, **environment):
    with subprocess.Popen(
        [sys.executable, "-m", "dtcnn", *arguments.split()],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
        start_new_session=True,
    ) as process:
        try:
            yield process, lambda: psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()


def test_the_border_experiment_is_rs(dtcnn):
    result = dtcnn(
        "study life --size 100x100 --size 1000x1000 --random 0.2 --generations 1000",
        "--seed 1 --rng r -o out --json",
    )
    rows = list(csv.DictReader(Path("out/populations.csv").read_text().splitlines()))
    runs = {(run["size"], run["boundary"], run["seed"]): run for run in result.json["runs"]}
    assert (result.code, len(runs), len(rows)) == (0, 4, 4004)
    for side in (100, 1000):
        for boundary in ("dead", "wrap"):
            size, expected = f"{side}x{side}", border_populations(f"{boundary}{side}")
            own = [row for row in rows if (row["size"], row["boundary"]) == (size, boundary)]
            assert [int(row["population"]) for row in own] == expected
            assert runs[size, boundary, 1]["population"] == expected
    with Image.open("out/density.png") as plot:
        assert plot.format == "PNG"


@pytest.mark.parametrize(
    ("boundary", "generations", "digest"),
    [
        ("dead", 0, "7be24ef8bb32aaa0b446c9e49c1e4b9bbb60cce34c10866ab1cfba5b822e9e3d"),
        ("wrap", 1000, "a76e9a89ab6a872ab1c6861e1558a8745b48874de6d7f374e7c8e0537ed0022c"),
        ("dead", 1000, "77a218a85d8c38ea0b43e4a6876f6777e270a102896e2fbe13ee52dd76676976"),
    ],
)
def test_run_gives_rs_boards(dtcnn, boundary, generations, digest):
    dtcnn(
        "run life --size 1000x1000 --random 0.2 --seed 1 --rng r -o board.npy",
        f"--boundary {boundary} --generations {generations}",
    )
    assert hashlib.sha256((np.load("board.npy") > 0).tobytes()).hexdigest() == digest


def test_any_workers_write_the_same_bytes(dtcnn):
    from distributed import LocalCluster

    with LocalCluster(
        host="127.0.0.1",
        n_workers=1,
        threads_per_worker=2,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        ways = ["--workers 1", "--workers 2", f"--scheduler {cluster.scheduler_address}"]
        results = [dtcnn(SMALL, f"--runs 5 --json -o {n} {way}") for n, way in enumerate(ways)]
    assert len({Path(f"{n}/populations.csv").read_bytes() for n in range(3)}) == 1
    for result in results:
        assert [run["population"] for run in result.json["runs"]] == [
            counted(seed, boundary) for boundary in ("dead", "wrap") for seed in range(5)
        ]


def test_without_dask(dtcnn, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = dtcnn(SMALL, "--scheduler unused")
    assert (result.code, "dtcnn[cluster]" in result.err) == (3, True)


def test_a_scheduler_that_does_not_answer(dtcnn):
    import dask

    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        result = dtcnn(SMALL, f"--scheduler 127.0.0.1:{deaf.getsockname()[1]}")
    assert (result.code, "no Dask scheduler answers" in result.err) == (3, True)


def test_populations_from_the_rtl(dtcnn):
    result = dtcnn(SMALL, "--engine rtl --json")
    populations = [run["population"] for run in result.json["runs"]]
    assert populations == [counted(0, "dead"), counted(0, "wrap")]


def test_wrong_rtl_fails_even_after_a_study_by_the_model(dtcnn, monkeypatch):
    def always_a_torus(flags, network, size, steps=None):
        design = Array(network, width=size[0], height=size[1])
        design.verilog = Array(life(boundary="wrap"), width=size[0], height=size[1]).verilog
        return design

    monkeypatch.setattr("dtcnn.hardware.Flags.design", always_a_torus)
    monkeypatch.setattr("dtcnn.commands.study._executor", lambda *_: ThreadPoolExecutor(1))
    command = f"{SMALL} --boundary dead -o out"
    assert dtcnn(command).code == 0
    result = dtcnn(command, "--engine rtl")
    assert result.code == 1
    assert re.match(r"(?s)FAIL the RTL differs .* step 1.*6x5, boundary dead, seed 0", result.out)


def test_ctrl_c_stops_the_workers_and_the_study_resumes(dtcnn):
    # The large board would take many minutes, so the interrupt is sure to find a worker busy.
    common = "study life --random 0.4 --generations 300 --engine reference -o out --size 6x5"
    with started(f"{common} --size 3000x3000 --workers 1") as (process, children):
        wait_until(lambda: len(list(Path().glob("out/runs/*.json"))) == 2)
        workers = children()
        os.killpg(process.pid, signal.SIGINT)
        assert (process.wait(), process.stderr.read().strip()) == (130, "error: interrupted")
    wait_until(lambda: not running(workers))
    finished = {path: path.stat().st_ino for path in Path("out/runs").iterdir()}
    runs = dtcnn(common, "--runs 2 --json").json["runs"]
    assert {path: path.stat().st_ino for path in finished} == finished
    assert [run["population"][:5] for run in runs] == [
        counted(seed, boundary) for boundary in ("dead", "wrap") for seed in range(2)
    ]


@pytest.mark.parametrize(
    "how", [signal.SIGTERM, pytest.param(signal.SIGKILL, marks=pytest.mark.heavy)]
)
def test_no_simulator_or_scratch_outlives_the_command(tmp_path, how):
    command = "study life --size 8x8 --random 0.4 --generations 1000000 --engine rtl --workers 1"
    with started(command, TMPDIR=str(tmp_path)) as (process, children):
        wait_until(lambda: list(tmp_path.glob("dtcnn-*/compile.log")))
        workers = children()
        process.send_signal(how)
        process.wait()
    wait_until(lambda: not running(workers))
    assert list(tmp_path.glob("dtcnn-*")) == []


def test_a_worker_that_dies():
    command = "study life --size 2000x2000 --random 0.4 --engine reference --workers 1 --runs 9"
    with started(command) as (process, children):

        def workers():
            return [child for child in children() if "spawn_main" in " ".join(child.cmdline())]

        wait_until(workers)
        workers()[0].kill()
        assert process.wait() == 3
        assert re.fullmatch(r"error: a worker died.*\n", process.stderr.read())


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--runs 0", "runs must be"),
        ("--runs 1000000000000000000000", "limit"),
        ("--generations 1000000000", "limit"),
        ("--random 1.5", "between 0 and 1"),
        ("--size 0x4", "width"),
        ("--size 20000x20000", "2^28"),
        ("--size 300x300 --engine rtl", "65,536"),
        ("--boundary warp", "did you mean 'wrap'"),
        ("--rng r --seed 2147483647 --runs 2", "seed for R"),
        ("--workers 0", "workers must be"),
        ("--workers 1 --scheduler unused", "not both"),
        ("--scheduler nonsense://", "not a scheduler's address"),
        ("--steps 8", "not both"),
        ("--signal-frac 2", "--force"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(dtcnn, flags, words):
    result = dtcnn(SMALL, "-o out --json", flags)
    assert (result.code, Path("out").exists()) == (2, False)
    assert words in result.json["error"]


def test_other_refusals(dtcnn):
    Path("file").touch()
    assert "cannot write in file" in dtcnn(SMALL, "-o file").err
    assert "two pictures" in dtcnn(SMALL.replace("life", "and")).err


def test_force_and_a_length_in_steps(dtcnn):
    result = dtcnn("study life --size 6x5 --random 0.4 --signal-frac 2 --force --steps 7")
    assert (result.code, "density at 3" in result.out) == (0, True)


@pytest.mark.heavy
def test_the_manuals_example(tmp_path):
    example = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/study.md").read_text())[1]
    (tmp_path / "example.py").write_text(example)
    assert run_tool(sys.executable, "example.py", cwd=tmp_path) == "(20, 1001)\n"
