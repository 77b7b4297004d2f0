"""Programs in RTL."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import plain_bench
from cnn_hdl import Frame, Stream
from cnn_model import Network, Program, load_program, load_template, program_names
from cnn_sim import verify
from random_programs import random_program
from support import count_neighbours, edit, random_cells

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")

CLEAN = '''\
inputs = { picture = "binary" }
program = """
# Open, and then fill.
thin = erode(picture)
thick = dilate(thin)
unused = edge(picture)
result = thick & picture
"""
'''
SPREAD = '''\
inputs = { picture = "binary" }
program = """
result = erode(picture)
while changing(result):
    result = dilate(result) & picture
"""
'''


def seeds(quick, last):
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.heavy) for n in range(quick, last))]


def blobs(width, height, seed=0):
    noise = np.random.default_rng(seed).normal(size=(height, width))
    return np.clip(3 * ndimage.gaussian_filter(noise, 1) + 0.2, -1, 1)


def design_for(kind, case, seed):
    height, width = case.picture.shape
    lanes = [n for n in (1, 2, 3, 4, 12) if n <= width]
    return kind(case.program, width=width, height=height, lanes=lanes[seed % len(lanes)])


@pytest.mark.parametrize("kind", [Stream, Frame])
@pytest.mark.parametrize("seed", seeds(4, 24))
def test_random_programs_agree_with_the_plain_interpreter(kind, seed):
    case = random_program(seed, stream=kind is Stream)
    report = verify(design_for(kind, case, seed), case.picture, inputs=case.inputs)
    assert (report.board.values * case.program.format.one).tolist() == case.expected
    assert report.compared_at == "taps"


@pytest.mark.parametrize("kind", [Stream, Frame])
@pytest.mark.parametrize("seed", seeds(1, 6))
def test_the_plain_bench_passes_random_programs(kind, seed, tmp_path):
    case = random_program(seed + 30, stream=kind is Stream)
    design_for(kind, case, seed).write_vectors(tmp_path, case.picture, inputs=case.inputs)
    assert "skipped the pictures before the result" in plain_bench.passes(tmp_path)


@pytest.mark.parametrize("name", program_names())
def test_the_library(name):
    program = load_program(name)
    picture = blobs(14, 9)
    picture = picture > 0 if "binary" in program.inputs.values() else picture
    report = verify(Frame(program, width=14, height=9, lanes=4), picture)
    assert np.array_equal(report.board.values, program.run(picture).values)
    assert report.cells_compared >= 2 * picture.size


@pytest.mark.parametrize("lanes", [2, 5])
def test_calls_of_several_layers_and_steps_settle_in_a_frame(lanes):
    text = "result = life(picture, boundary='wrap') & life_layers(picture, boundary='wrap')"
    board = np.zeros((6, 6), bool)
    board[0, [0, 5]] = board[5, 0] = True  # becomes a block, across the corners
    program = Program(text, inputs={"picture": "binary"})
    report = verify(Frame(program, width=6, height=6, lanes=lanes), board)
    assert np.array_equal(report.board.alive, count_neighbours(board, 2, "wrap"))


def test_branches_of_unequal_length_meet_in_a_stream():
    text = "result = dilate(dilate(erode(a))) ^ (b > 0.25) ^ a"
    program = Program(text, inputs={"a": "binary", "b": "grey"})
    a, b = random_cells(21, 7, density=0.8), np.rint(blobs(21, 7) * 128) / 128
    report = verify(Stream(program, width=21, height=7, lanes=2), a, inputs={"b": b})
    opened = ndimage.binary_dilation(ndimage.binary_erosion(a), iterations=2)
    assert np.array_equal(report.board.alive, opened ^ (b > 0.25) ^ a)


@pytest.mark.parametrize("arch", ["stream", "frame"])
def test_a_fault_in_an_early_statement_is_reported_at_its_line(dtcnn, arch):
    Path("clean.toml").write_text(CLEAN)
    assert dtcnn("generate clean.toml --size 9x7 -o rtl --arch", arch).code == 0
    command = "verify clean.toml --random 0.8 --rtl rtl"
    assert "line 6 (the result does not need it" in dtcnn(command).out
    (step,) = Path("rtl").glob("*erode*_step.v")
    edit(step, "== 3'd5", ">= 3'd4")
    result = dtcnn(command, "--json")
    assert (result.code, result.json["first_mismatch"]["line"]) == (1, 4)
    assert "FAIL at clean.toml:4 (thin = erode(picture)), row " in dtcnn(command).out


@pytest.mark.parametrize(
    ("module", "old", "new", "cause"),
    [
        ("sequencer", "changed <= 1;", "changed <= 0;", "this was due, but the sequencer ended"),
        ("sequencer", "gave_up <= 1;", "gave_up <= 0;", "with a LIMIT of 1"),
        ("sequencer", "else if (acknowledge)", "else if (1'b0)", "acknowledged"),
        ("sequencer", "clocks + 1", "clocks + 2", "CLOCKS"),
        ("sequencer", "statement <= {", "statement <= 16'd3 ^ {", "STATUS"),
        ("frame", "assign irq = done", "assign irq = 1'b0", "the run did not end"),
    ],
)
def test_faults_in_the_sequencer(dtcnn, module, old, new, cause):
    Path("spread.toml").write_text(SPREAD)
    dtcnn("generate spread.toml --size 8x5 -o rtl")
    edit(Path(f"rtl/spread_{module}.v"), old, new)
    result = dtcnn("verify spread.toml --random 0.75 --rtl rtl")
    assert (result.code, cause in result.out) == (1, True), result.out


@pytest.mark.parametrize(("text", "top"), [(CLEAN, "mine_stream"), (SPREAD, "mine_frame")])
def test_without_taps_the_result_is_still_compared(dtcnn, text, top):
    Path("mine.toml").write_text(text)
    assert dtcnn("generate mine.toml --size 8x5 -o rtl --json").json["top"] == top
    file = Path(f"rtl/{top}.v")
    file.write_text(re.sub(r"\b(memory1_written|s1_erode_result_1)\b", "renamed", file.read_text()))
    result = dtcnn("verify mine.toml --random 0.75 --rtl rtl --json").json
    assert (result["match"], result["compared_at"]) == (True, "ports")
    assert "the pictures before the result (the design has no taps)" in result["skipped"]


@pytest.mark.parametrize("name", ["outline", pytest.param("holes", marks=pytest.mark.heavy)])
def test_the_built_in_stimulus_closes_coverage(dtcnn, name):
    coverage = dtcnn("verify --json", name).json["coverage"]
    assert (coverage["closed"], coverage["calls"]["missing"]) == (True, [])


def test_a_program_that_never_ends_is_refused_before_it_is_simulated(dtcnn):
    Path("flip.toml").write_text(SPREAD.replace("dilate(result) & picture", "~result"))
    result = dtcnn("verify flip.toml --random 0.5 --size 4x4")
    assert (result.code, "flip.toml:4: the loop never ends" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("subject", "kind", "width", "lanes"),
    [
        ("holes", Frame, 19, 16),
        ("edge", Stream, 19, 8),
        ("edge", Stream, 5, 8),
        ("and", Frame, 8, 8),
    ],
)
def test_eight_pixels_to_a_byte(subject, kind, width, lanes, tmp_path):
    board, second = random_cells(width, 4, density=0.7), random_cells(width, 4, seed=1)
    how = (
        {} if subject == "holes" else {"steps": 1, "initial": second if subject == "and" else None}
    )
    model = load_program(subject) if subject == "holes" else Network(load_template(subject))
    design = kind(model, width=width, height=4, lanes=lanes, pixels="bit")
    widths = {port["name"]: port["width"] for port in design.manifest["ports"]}
    assert (widths["s_axis_tdata"], widths["m_axis_tdata"]) == (
        lanes * (1 + (subject == "and")),
        lanes,
    )
    expected = {
        "holes": ndimage.binary_fill_holes(board) ^ board,
        "edge": board & ~ndimage.binary_erosion(board, np.ones((3, 3))),
        "and": board & second,
    }
    assert np.array_equal(verify(design, board, **how).board.alive, expected[subject])
    design.write_vectors(tmp_path, board, **how)
    plain_bench.passes(tmp_path)
