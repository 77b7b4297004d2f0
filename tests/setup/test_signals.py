"""However the command ends, its children end too and its scratch folders go."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from support import edit

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL]
DTCNN = [sys.executable, "-m", "dtcnn"]
SYNTH = [*DTCNN, "synth", "life", "--size", "3x3", "--device", "ice40-hx8k"]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def endless_yosys(tmp_path, monkeypatch):
    """Like Yosys, it makes a temporary folder and waits for a child of its own."""
    program = tmp_path / "yosys"
    program.write_text(
        '#!/bin/sh\necho "Yosys 0.71"\n[ "$1" = --version ] && exit\n'
        'mkdir "$TMPDIR/abc"\nsleep 600 &\nwait\n'
    )
    program.chmod(0o755)
    for variable in ("YOSYS", "NEXTPNR_ICE40"):
        monkeypatch.setenv(variable, str(program))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def living(processes):
    """Their names."""
    names = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                names.append(process.name())
    return names


def has_reached(process, descendant):
    assert process.poll() is None
    return descendant in living(process.children(recursive=True))


@contextmanager
def job(command, reaches):
    """A job as a shell starts it, once it has the descendant `reaches`. None may outlive it."""
    with psutil.Popen(command, process_group=0, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: has_reached(process, reaches))
            descendants = process.children(recursive=True)
            yield process
            process.wait(120)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    wait_until(lambda: not living(descendants))


def exit_code_after(how):
    return -how if how == signal.SIGKILL else 130


@pytest.mark.parametrize("how", SIGNALS, ids=lambda how: how.name)
def test_an_interrupted_run_leaves_no_simulator(dtcnn, scratch, how):
    dtcnn("generate life --size 3x3 -o rtl")
    top = Path("rtl/life_array.v")
    edit(top, "endmodule", "reg spin = 0; initial #100 while (1) spin = !spin;\nendmodule")
    verify = [*DTCNN, "verify", "life", "--random", "0.4", "--steps", "2", "--rtl", "rtl"]
    with job(verify, reaches="vvp") as process:
        os.killpg(process.pid, how)
    assert process.wait() == exit_code_after(how)
    assert list(scratch.iterdir()) == []
    assert top.exists()


@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGKILL], ids=lambda how: how.name)
def test_an_interrupted_synthesis_leaves_no_yosys(endless_yosys, scratch, how):
    with job(SYNTH, reaches="sleep") as process:
        process.send_signal(how)
    assert process.wait() == exit_code_after(how)
    if how != signal.SIGKILL:
        assert list(scratch.iterdir()) == []


def test_nohup_is_respected(dtcnn):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        dtcnn("list")
        assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, before)
