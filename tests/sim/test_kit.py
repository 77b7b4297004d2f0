"""The scoreboard and the drivers, in a user's own cocotb test."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cnn_model import InputError
from cnn_sim import MismatchError, Scoreboard
from support import DATA, ROOT, count_neighbours, life, random_cells


def make(source, tmp_path, *arguments):
    folder = shutil.copytree(source, tmp_path / "own", ignore=shutil.ignore_patterns("sim_build"))
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return subprocess.run(
        ["make", *arguments],
        cwd=folder,
        # Rewriting assertions would recompile everything that the test imports.
        env=os.environ | {"PATH": path, "MAKEFLAGS": "", "COCOTB_REWRITE_ASSERTION_FILES": ""},
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_the_example_passes(tmp_path):
    done = make(ROOT / "examples" / "own_rtl", tmp_path)
    assert (done.returncode, "PASS=1 FAIL=0" in done.stdout) == (0, True), done.stdout + done.stderr


def test_the_examples_bug_gives_the_report_in_the_manual(tmp_path):
    done = make(ROOT / "examples" / "own_rtl", tmp_path, "BUG=1")
    manual = (ROOT / "docs" / "your-flow.md").read_text()
    report = re.search(r"(?s)```\n(cnn_sim\S*MismatchError.*?)```", manual)[1]
    assert done.returncode != 0
    assert " ".join(report.split()) in " ".join(done.stdout.split())


def test_the_manual_shows_the_examples_test():
    manual = (ROOT / "docs" / "your-flow.md").read_text()
    assert (ROOT / "examples" / "own_rtl" / "test_life.py").read_text() in manual


def test_the_drivers_on_ports_with_handshakes(tmp_path):
    done = make(DATA / "handshakes", tmp_path)
    assert (done.returncode, "PASS=4 FAIL=0" in done.stdout) == (0, True), done.stdout + done.stderr


def test_the_scoreboard_follows_steps_and_generations():
    cells = random_cells(6, 5)
    scoreboard = Scoreboard(life(), cells)
    scoreboard.check(cells)
    scoreboard.advance()
    scoreboard.advance(generations=2)
    scoreboard.advance(steps=0)
    scoreboard.check(count_neighbours(cells, 3))
    scoreboard.advance(steps=1)
    scoreboard.check(life().run(cells, steps=7).levels)
    assert scoreboard.step == 7


@pytest.mark.parametrize(("planted", "got"), [(5, 5), (np.ma.masked, None)])
def test_a_wrong_or_unknown_cell_is_named(planted, got):
    scoreboard = Scoreboard(life(), random_cells(6, 5))
    picture = np.ma.array(scoreboard.y)
    picture[3, 4] = planted
    with pytest.raises(MismatchError) as caught:
        scoreboard.check(picture)
    first = caught.value.report.first_mismatch
    assert (first.row, first.col, first.got) == (3, 4, got)


@pytest.mark.parametrize(
    ("got", "cause"), [(np.ones((6, 5), bool), "rows"), (np.ones((5, 6)), "codes")]
)
def test_a_picture_that_cannot_be_compared(got, cause):
    with pytest.raises(InputError, match=cause):
        Scoreboard(life(), random_cells(6, 5)).check(got)
