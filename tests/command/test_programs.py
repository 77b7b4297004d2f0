"""Programs in `run`, `show`, `list` and `check`, and in the manual."""

import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cnn_model import load_program, program_names, read_board, template_names, write_board
from support import DATA, ROOT, count_neighbours, random_cells

CELLS = random_cells(12, 10, density=0.7)
RANDOM = "--random 0.5 --size 8x8"


def write_program(text, keys='inputs = { picture = "binary" }', tables=""):
    Path("p.toml").write_text(f'{keys}\nprogram = """\n{text}\n"""\n{tables}')
    write_board("in.png", CELLS)


def test_list_has_both_kinds(dtcnn):
    assert dtcnn("list --json").json == {"templates": template_names(), "programs": program_names()}
    assert all(name in dtcnn("list").out for name in program_names())


def test_run_writes_the_result_and_any_named_picture(dtcnn):
    write_board("in.png", CELLS)
    report = dtcnn("run holes in.png -o out.png --save filled=filled.npy --json").json
    expected = load_program("holes").run(CELLS)
    assert np.array_equal(read_board("out.png").alive, expected.alive)
    assert np.array_equal(read_board("filled.npy").alive, CELLS | expected.alive)
    assert report == {
        "steps": expected.steps,
        "statements": 2,
        "grey_cells": 0,
        "population": [CELLS.sum(), expected.alive.sum()],
        "width": 12,
        "height": 10,
        "files": ["out.png", "filled.npy"],
    }
    assert "12x10 after 2 statements" in dtcnn("run holes in.png --engine reference").out


def test_a_picture_that_no_round_set_is_not_saved(dtcnn):
    write_program("result = -1\nwhile any(result):\n    inner = result")
    done = dtcnn("run p.toml in.png --save inner=inner.png")
    assert (done.code, Path("inner.png").exists()) == (0, False)
    assert "the loop that sets 'inner' did not run" in done.err


def test_flags_give_inputs_parameters_and_the_boundary(dtcnn):
    keys = 'inputs = { picture = "binary", shade = "grey" }\nparameters = { level = 0 }'
    write_program("result = life(picture, steps=2) & (shade > level)", keys)
    np.save("shade.npy", shade := np.tile(np.linspace(-1, 1, 12), (10, 1)))
    dtcnn("run p.toml in.png --input shade=shade.npy --set level=0.5 --boundary wrap -o out.rle")
    result = read_board("out.rle")
    assert np.array_equal(result.alive, count_neighbours(CELLS, 1, "wrap") & (shade > 0.5))
    assert result.boundary == "wrap"


def test_a_program_comes_through_a_pipe(dtcnn):
    out, into = os.pipe()
    with os.fdopen(into, "w") as pipe:
        pipe.write("program = 'result = 1'")
    with os.fdopen(out):
        assert dtcnn(f"run /dev/fd/{out} {RANDOM} --json").json["population"][-1] == 64


@pytest.mark.parametrize(("rounds", "frames"), [(3, 6), (2000, 502)])
def test_a_gif_shows_each_statement_within_a_limit_and_ends_on_the_result(dtcnn, rounds, frames):
    write_program(f"result = ~picture\nfor _ in range({rounds}):\n    other = 1")
    done = dtcnn("run p.toml --random 0.5 --size 330x2 -o run.gif --save result=result.png")
    assert ("shows one statement in 4" in done.err) == (rounds > 600)
    with Image.open("run.gif") as gif:
        assert gif.n_frames == frames
        gif.seek(gif.n_frames - 1)
        assert np.array_equal(np.array(gif.convert("L")) < 128, read_board("result.png").alive)


def test_watch_names_the_statement(dtcnn, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "line 7: result = filled ^ picture" in dtcnn(f"run holes {RANDOM} --watch").out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run outline --steps 3", "write steps= there"),
        ("run outline --generations 0", "write steps= there"),
        ("check outline --steps 3", "write steps= there"),
        ("run outline --bias 0", "--set NAME=VALUE"),
        ("run outline --mask m.png", "--input NAME=FILE"),
        ("run outline --time-step 0.5", "[templates.NAME]"),
        ("run outline --start 0", "initial="),
        ("run outline --set levl=1", "did you mean 'level'?"),
        ("run outline --set level", "--set takes NAME=VALUE"),
        ("run outline --set level=x", "must be a number"),
        ("run outline --set level=1 --set level=2", "twice"),
        ("run holes --set level=1", "it has none"),
        ("run outline --input m.png", "--input takes NAME=FILE"),
        ("run outline --save edge=e.png", "did you mean 'edges'?"),
        ("run outline --save edges=e.xyz", "names no format"),
        ("run outlin", "did you mean 'outline'?"),
        ("run edge --set level=1", "--bias"),
        ("run edge --input a=a.png", "--initial"),
        ("run edge --save a=a.png", "-o"),
        ("study skeleton", "works on one template"),
        ("check outline --continuous --search", "search each by itself"),
    ],
)
def test_what_cannot_work_is_refused_with_the_way_out(dtcnn, command, words):
    done = dtcnn(command, RANDOM)
    assert (done.code, done.out) == (2, "")
    assert words in done.err


def test_an_endless_loop_exits_2_with_the_files_line(dtcnn):
    write_program("result = picture\nwhile changing(result):\n    result = ~result")
    done = dtcnn("run p.toml in.png -o out.png")
    assert (done.code, Path("out.png").exists()) == (2, False)
    assert "p.toml:4: the loop never ends" in done.err


def test_show_writes_the_flags_in(dtcnn):
    flags = "--set low=0.25 --boundary wrap --signal-frac 5"
    report = dtcnn("show hysteresis", flags, "-o own.toml --json").json
    changes = {"parameters": {"low": 0.25}, "boundary": "wrap", "signal_frac": 5}
    assert load_program("own.toml") == load_program("hysteresis", **changes)
    assert dtcnn("show own.toml").out == report["toml"]
    assert [(call["template"], call["codes"]["z"]) for call in report["calls"]] == [
        ("spread", -256)
    ]
    assert dtcnn("show outline --plot f.png").code == 2


@pytest.mark.parametrize("name", program_names())
def test_the_library_passes_its_checks(dtcnn, name):
    for picture in ("", RANDOM):
        done = dtcnn("check", name, picture)
        assert (done.code, done.err) == (0, "")


def test_check_takes_each_template_as_it_is_called(dtcnn):
    write_program(
        "a = keep(picture)\nb = keep(a)\nresult = keep(~b, bias=0.999)",
        tables='[templates.keep]\ninput = "binary"\noutput = "sign"\nB = [[1]]',
    )
    done = dtcnn("check p.toml --json")
    calls = [(call["template"], call["line"], call["ok"]) for call in done.json["calls"]]
    assert (done.code, calls) == (1, [("keep", 3, True), ("keep", 5, False)])
    assert "FAIL Line 5: keep differs from exact arithmetic" in dtcnn("check p.toml").out
    assert dtcnn("check p.toml --weight-frac 10").code == 0
    cheapest = dtcnn("check p.toml --search --json").json["cheapest"]
    assert (cheapest["signal_frac"], cheapest["weight_frac"]) == (1, 9)


def test_check_measures_a_call_on_the_picture_that_it_gets(dtcnn):
    write_program("flat = 0\nresult = scale(flat)", tables="[templates.scale]\nB = [[0.3]]")
    assert dtcnn("check p.toml --json").json["mean_error"] > 0
    assert dtcnn("check p.toml in.png --json").json["mean_error"] == 0


def test_a_broken_rule_needs_force(dtcnn):
    path = DATA / "templates/life-tight-window.toml"
    write_program("result = own(picture, steps=2)", tables=f"[templates.own]\nfile = '{path}'")
    assert "--force" in dtcnn("run p.toml in.png").err
    assert dtcnn("run p.toml in.png --force").code == 0


def test_every_snippet_of_the_manual_runs(dtcnn):
    page = (ROOT / "docs/programs.md").read_text()
    Path("examples").symlink_to(ROOT / "examples")
    names = {}
    for name, kind, text in re.findall(
        r"(?s)(?:Save this as `(\S+)`:\n\n)?```(\w*)\n(.*?)```", page
    ):
        if kind == "toml":
            Path(name).write_text(text)
        elif kind == "python":
            exec(text, names)
        elif kind == "sh":
            for line in text.splitlines():
                assert dtcnn(*shlex.split(line)[1:]).code == 0, line
        else:
            command, shown = text.removeprefix("$ dtcnn ").split("\n", 1)
            done = dtcnn(command)
            assert (done.out + done.err).strip() == shown.strip()
