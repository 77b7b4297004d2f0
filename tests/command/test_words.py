"""`dtcnn words`, and the example that loads its header into a Verilated machine."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cnn_hdl
from cnn_model import Network, load_program, load_template
from driven_core import STRICT
from support import ROOT, random_cells, read_cells, run_tool

GENERATE = "generate edge --arch stream --programmable --resizable --name my -o rtl --size"
PRINT_THE_WRITES = """\
#include <stdio.h>
#include "first.h"
#include "second_words.h"
static uint32_t get(void *file, uint32_t address) { (void)file; (void)address; return 0; }
static void put(void *file, uint32_t address, uint32_t value) {
    fprintf((FILE *)file, "%lu %lu\\n", (unsigned long)address, (unsigned long)value);
}
int main(void) {
    const my_stream_core core = my_stream_through(get, put, stdout);
    printf("%u %u\\n", FIRST_WORDS_WIDTH, FIRST_WORDS_HEIGHT);
    return my_stream_load(&core, first_words, FIRST_WORDS_COUNT)
        || my_stream_load(&core, second_words, SECOND_WORDS_COUNT);
}
"""
COMPILE = "cc", "-std=c99", *STRICT, "-Irtl/software", "main.c", "rtl/software/my_stream.c"


@pytest.fixture
def stream(dtcnn):
    assert dtcnn(GENERATE, "8x6").code == 0


def test_c_json_and_python_have_the_same_words(dtcnn, stream):
    first = cnn_hdl.register_words("rtl", Network(load_template("erode")), width=5, height=4)
    second = cnn_hdl.register_words("rtl", Network(load_template("dilate"), bias=-1))
    keys = dtcnn("words erode --rtl rtl --size 5x4 -o first.h --json").json
    assert keys == {
        **{"top": "my_stream", "template": "erode", "width": 5, "height": 4},
        **{"words": list(map(list, first)), "files": ["first.h"]},
    }
    for name in ("second_words.h", "second.json"):
        assert name in dtcnn("words dilate --bias -1 --rtl rtl -o", name).out
    assert json.loads(Path("second.json").read_text())["words"] == list(map(list, second))

    Path("main.c").write_text(PRINT_THE_WRITES)
    run_tool(*COMPILE)
    printed = [tuple(map(int, line.split())) for line in run_tool("./a.out").splitlines()]
    assert printed == [(5, 4), *first, *second]

    assert dtcnn(GENERATE, "8x6 --weight-bits 14").code == 0
    done = subprocess.run(COMPILE, capture_output=True, text=True)
    assert (done.returncode != 0, "for another my_stream" in done.stderr) == (True, True)


def test_set_gives_a_parameters_code(dtcnn):
    assert dtcnn("generate outline --size 8x6 -o rtl").code == 0
    at = json.loads(Path("rtl/manifest.json").read_text())["registers"]["PARAMETER_LEVEL"]
    assert [at, 64] in dtcnn("words outline --rtl rtl --set level=0.25 --json").json["words"]
    printed = dtcnn("words outline --rtl rtl --set level=0.25").out
    assert "{OUTLINE_STREAM_REG_PARAMETER_LEVEL, 0x00000040u}," in printed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("erode --rtl rtl -o out.txt", "end its name with .h"),
        ("erode --rtl rtl -o rtl/software/my_stream.h", "a file of the design"),
        ("erode --rtl rtl -o rtl/manifest.json", "a file of the design"),
        ("erode --rtl rtl --size 9x6 -o out.h", "9x6"),
        ("erode --rtl nowhere -o out.h", "dtcnn generate"),
        ("skeleton --rtl rtl -o out.h", "program"),
    ],
)
def test_a_refusal_writes_nothing(dtcnn, stream, words, cause):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = dtcnn("words", words)
    assert (result.code, cause in result.err) == (2, True), result.err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.parametrize("flags", ["", "--arch stream", "--arch frame"])
def test_a_design_with_nothing_to_set_is_refused(dtcnn, flags):
    assert dtcnn("generate edge --size 4x3 -o rtl", flags).code == 0
    result = dtcnn("words erode --rtl rtl")
    assert (result.code, "--programmable" in result.err) == (2, True), result.err


@pytest.mark.heavy
def test_the_example_runs_skeleton_on_a_machine_made_from_edge(tmp_path):
    folder = tmp_path / "driver"
    shutil.copytree(ROOT / "examples/driver", folder, ignore=shutil.ignore_patterns("build"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert "\nPASS" in run_tool("make", cwd=folder, env=os.environ | {"PATH": path})

    def thin(cells):
        text = "".join("".join(row) + "\n" for row in np.where(cells, "O", "."))
        return subprocess.run(folder / "build/thin", input=text, capture_output=True, text=True)

    for cells in (np.ones((5, 9), bool), random_cells(32, 24, density=0.8)):
        expected = load_program("skeleton").run(cells).alive
        assert 0 < expected.sum() < cells.sum()
        (tmp_path / "got.cells").write_text(thin(cells).stdout)
        assert np.array_equal(read_cells(tmp_path / "got.cells"), expected)
    done = thin(random_cells(33, 24))
    assert (done.returncode, done.stderr) == (1, "error: the core cannot take that size\n")
