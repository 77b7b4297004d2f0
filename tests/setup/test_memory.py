"""A simulation that does not fit in memory says so, and names the way out."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cnn_model.support import memory
from cnn_sim.runner import simulator

VERIFY = "verify diffuse --random 0.3 --steps 2 --size"


@pytest.fixture
def wrap(tmp_path, monkeypatch):
    """Run a line of shell before each start of a program, and note the start in `starts`."""

    def install(name, line):
        real, starts = shlex.quote(shutil.which(name)), shlex.quote(str(tmp_path / "starts"))
        (tmp_path / name).write_text(f'#!/bin/sh\necho >> {starts}\n{line}\nexec {real} "$@"\n')
        (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    return install


@pytest.mark.parametrize(
    ("program", "line", "size"),
    [
        ("iverilog", "ulimit -v 50000", "40x40"),
        ("iverilog", "kill -KILL $$", "4x4"),  # as the kernel does when a cgroup is full
        ("vvp", "kill -KILL $$", "4x4"),
    ],
)
def test_running_out_is_named_and_not_tried_again(dtcnn, wrap, program, line, size):
    wrap(program, line)
    result = dtcnn(VERIFY, size)
    assert result.code == 3
    assert "out of memory" in result.err
    assert "--arch frame" in result.err
    assert Path("starts").read_text() == "\n"


def test_a_hopeless_array_is_refused_before_it_is_compiled(wrap, tmp_path):
    wrap("iverilog", "exit 1")
    script = f'ulimit -d 750000; "$0" -m dtcnn {VERIFY} 256x256'
    done = subprocess.run(
        ["sh", "-c", script, sys.executable],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each has buffers of its own
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2, done.stderr
    assert "limit here is 768 MB" in done.stderr
    assert "--arch frame" in done.stderr
    assert not (tmp_path / "starts").exists()


def test_an_array_of_rows_is_not_refused_for_its_cells(dtcnn, monkeypatch):
    monkeypatch.setattr(simulator, "memory_limit", lambda: 1_000_000)
    command = "verify life --random 0.3 --steps 2 --size"
    assert (dtcnn(command, "100x2").code, dtcnn(command, "2x100").code) == (0, 2)


@pytest.mark.parametrize(("keys", "size"), [("", "64x64"), ('input = "binary"', "1x4096")])
def test_no_array_that_would_fit_is_refused(dtcnn, keys, size):
    """Even the simplest cell, or row, does not compile in the memory that a refusal assumes."""
    Path("same.toml").write_text(f"A = [[1]]\n{keys}")
    dtcnn("generate same.toml -o rtl --size", size)
    kilobytes = 4096 * simulator._LEAST_BYTES_AN_INSTANCE // 1024
    script = f"ulimit -d {kilobytes}; iverilog rtl/*.v"
    said = subprocess.run(script, shell=True, capture_output=True, text=True).stderr
    assert "bad_alloc" in said or "out of memory" in said


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "5000", "c/memory.max": "1"}),
        ("0::/", {"memory.max": "5000"}),
        ("5:cpu:/c\n4:memory:/a\n0::/", {"memory/a/memory.limit_in_bytes": "5000"}),
    ],
)
def test_the_limit_of_a_cgroup(tmp_path, monkeypatch, membership, files):
    for name, text in {"cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.memory_limit() == 5000
