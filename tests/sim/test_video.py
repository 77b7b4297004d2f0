"""The stream and the frame engine in Icarus."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cnn_hdl import Frame, Stream
from cnn_model import InputError, Network, load_template, read_board, template_names
from cnn_sim import verify
from exact import exact_run
from library_cases import library_case
from random_templates import random_case
from support import (
    DATA,
    border_populations,
    count_neighbours,
    edit,
    life,
    network_of,
    random_cells,
    run_tool,
)

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")


def some_heavy(values, quick):
    return [v if v in quick else pytest.param(v, marks=pytest.mark.heavy) for v in values]


def awkward(kind, seed):
    """A random case, and a design for it with a random shape."""
    draw = random.Random(seed)
    width, height = draw.choice([(1, 5), (7, 1), (1, 1), (2, 3), (7, 4), (6, 5), (13, 3), (12, 4)])
    case = random_case(seed, size=(width, height))
    if kind is Stream and case.template.boundary == "wrap":
        case = replace(case, template=replace(case.template, boundary="zero-flux"))
    lanes = min(draw.choice([1, 2, 3, 5, 11, width]), width)
    while case.template.boundary == "wrap" and width % lanes:
        lanes -= 1
    return case, kind(
        network_of(case), width=width, height=height, stages=draw.randint(1, 3), lanes=lanes
    )


@pytest.mark.parametrize("seed", some_heavy(range(12), range(4)))
@pytest.mark.parametrize("kind", [Stream, Frame])
def test_random_templates_at_awkward_sizes(kind, seed):
    case, design = awkward(kind, seed)
    steps = design.stages if kind is Stream else 4
    report = verify(design, case.picture, steps=steps, initial=case.second)
    assert (report.board.values * 2**case.signal_frac).tolist() == exact_run(case, steps)[-1]
    assert report.compared_at == "taps"


@pytest.mark.heavy
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", [Stream, Frame])
def test_clean_under_verilator(kind, seed, tmp_path):
    files = awkward(kind, seed)[1].write(tmp_path)
    run_tool("verilator", "--lint-only", "-Wall", "--default-language", "1364-2005", *files)


@pytest.mark.parametrize("kind", [Stream, Frame])
def test_no_register_tests_a_constant(kind, tmp_path):
    for file in kind(life(), width=16, height=8, stages=2).write(tmp_path):
        assert "if (1'" not in file.read_text(), file.name


@pytest.mark.parametrize("name", some_heavy(template_names(), ["recall"]))
@pytest.mark.parametrize("kind", [Stream, Frame])
def test_the_library(kind, name):
    """A stream takes two steps, and a frame engine runs until the picture settles."""
    picture, others = library_case(name, 5, 3)
    network = Network(load_template(name))
    report = verify(kind(network, width=5, height=3, stages=2), picture, **others)
    assert np.array_equal(
        report.board.values, network.run(picture, steps=report.steps, **others).values
    )


@pytest.mark.parametrize(
    ("boundary", "size", "stages", "lanes", "fuse"),
    [
        ("wrap", (10, 6), 3, 10, True),
        ("wrap", (12, 2), 3, 4, True),
        ("wrap", (9, 5), 3, 3, False),
        ("dead", (23, 4), 2, 16, True),
        (0, (7, 5), 2, 3, True),
        (1, (7, 5), 1, 7, False),
    ],
)
def test_life_in_a_frame_for_any_number_of_generations(boundary, size, stages, lanes, fuse):
    cells = random_cells(*size)
    shape = {"width": size[0], "height": size[1], "stages": stages, "lanes": lanes, "fuse": fuse}
    report = verify(Frame(life(boundary=boundary), **shape), cells, generations=7)
    assert report.population == [count_neighbours(cells, n, boundary).sum() for n in range(8)]
    assert np.array_equal(report.board.alive, count_neighbours(cells, 7, boundary))


@pytest.mark.parametrize("fuse", [False, True])
def test_life_in_a_stream(fuse):
    cells = random_cells(11, 6)
    design = Stream(life(), width=11, height=6, stages=2 if fuse else 4, lanes=4, fuse=fuse)
    assert np.array_equal(verify(design, cells).board.alive, count_neighbours(cells, 2))


def test_a_streams_progress_moves_while_its_picture_flows():
    reached = []
    design = Stream(life(), width=240, height=90, stages=4, fuse=True)
    verify(design, random_cells(240, 90), progress=lambda done, _: reached.append(done))
    assert reached == sorted(reached)
    assert set(reached) & {1, 3, 5, 7}  # the bench itself compares only whole generations


def test_neighbouring_lanes_share_their_columns():
    verilog = Frame(life(), width=16, height=4, lanes=8, fuse=True).verilog
    assert verilog["life_columns.v"].count("life_add3 ") == 1
    assert (
        verilog["life_step.v"].count("life_add3 "),
        verilog["life_step.v"].count("life_pair "),
    ) == (0, 4)


def test_a_frame_engine_is_as_fast_as_it_claims():
    design = Frame(life(boundary="wrap"), width=8, height=9, stages=2, lanes=4, fuse=True)
    clocks = [verify(design, random_cells(8, 9), generations=n).clocks for n in (2, 12)]
    assert design.generations_per_clock == pytest.approx(8 * 9 * 10 / (clocks[1] - clocks[0]))


@pytest.mark.heavy
@pytest.mark.parametrize("boundary", ["wrap", "dead"])
def test_the_border_experiment_in_verilator(boundary):
    start = read_board(DATA / "reference/start-100.cells", size=(100, 100))
    design = Frame(life(boundary=boundary), width=100, height=100, stages=3, lanes=100, fuse=True)
    report = verify(design, start, generations=1000, simulator="verilator")
    final = read_board(DATA / f"reference/final-100-{boundary}.cells", size=(100, 100))
    assert report.population == border_populations(f"{boundary}100")
    assert np.array_equal(report.board.alive, final.alive)


def test_plain_8_bit_video_carries_every_grey(dtcnn):
    greys = np.arange(256, dtype=np.uint8).reshape(8, 32)
    np.save("greys.npy", greys)
    Path("keep.toml").write_text("A = [[1]]")
    result = dtcnn("verify keep.toml greys.npy --arch stream --pixels grey8 --lanes 4 -o out.npy")
    assert result.code == 0
    assert np.array_equal(np.round((1 - np.load("out.npy")) * 127.5), greys)


@pytest.mark.parametrize(
    ("arch", "module", "old", "new", "cause"),
    [
        ("stream", "stage", "row_is_0 ?", "1'b0 ?", "row 0"),
        ("stream", "sender", "(m_axis_tready || !head_valid)", "1'b1", "FAIL"),
        (
            "stream",
            "sender",
            "(m_axis_tready || !head_valid)",
            "m_axis_tready",
            "while tready is low",
        ),
        (
            "frame",
            "sender",
            "(m_axis_tready || !head_valid)",
            "m_axis_tready",
            "while tready is low",
        ),
        (
            "stream",
            "sender",
            "assign m_axis_tuser = head[17]",
            "assign m_axis_tuser = 1'b0",
            "tuser",
        ),
        (
            "stream",
            "sender",
            "assign m_axis_tdata = head[15:0]",
            "assign m_axis_tdata = {head[15:1], 1'bx}",
            "X, Z",
        ),
        ("stream", "receiver", "error <= 1", "error <= 1'bx", "FAIL"),
        ("frame", "tally", "population + ", "population - ", "POPULATION"),
        ("frame", "control", "ends_if_settled && ", "1'b0 && ", "settled"),
    ],
)
def test_planted_faults(dtcnn, arch, module, old, new, cause):
    name = "diffuse" if arch == "stream" else "erode"
    dtcnn(f"generate {name} --size 9x6 --arch {arch} --stages 2 -o rtl")
    edit(Path(f"rtl/{name}_{module}.v"), old, new)
    result = dtcnn(f"verify {name} --random 0.7 --steps 2 --rtl rtl")
    assert result.code == 1
    assert cause in result.out


def test_a_stream_without_taps_is_compared_at_its_ports(dtcnn):
    dtcnn("generate life --size 6x4 --arch stream --stages 4 -o rtl")
    top = Path("rtl/life_stream.v")
    top.write_text(top.read_text().replace("y_1", "renamed"))
    keys = dtcnn("verify life --random 0.4 --rtl rtl --json").json
    populations = [int(count_neighbours(random_cells(6, 4), n).sum()) for n in (0, 2)]
    assert (keys["compared_at"], keys["population"]) == (
        "ports",
        [populations[0], None, populations[1]],
    )


def test_steps_set_a_streams_stages(dtcnn):
    assert (
        dtcnn("verify diffuse --random 0.5 --size 4x3 --arch stream --steps 3 --json").json["steps"]
        == 3
    )
    assert (
        dtcnn("verify diffuse --random 0.5 --size 4x3 --arch stream --steps 3 --stages 2").code == 2
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Stream(life(boundary="wrap"), width=8, height=8), "--arch frame"),
        (
            lambda: Frame(life(boundary="wrap"), width=8, height=8, lanes=3),
            "must divide.*--lanes 2",
        ),
        (lambda: Frame(life(), width=8, height=8, lanes=9), "1 to 8"),
        (lambda: Stream(life(), width=8, height=8, stages=0), "stages"),
        (lambda: Stream(life(), width=8, height=8, pixels="rgb"), "grey8"),
    ],
)
def test_what_is_not_supported_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_a_tall_picture_has_time_to_drop_the_rest_of_a_broken_frame(dtcnn):
    result = dtcnn("verify not --arch stream --random 0.5 --size 4x700 --json").json
    assert (result["match"], result["skipped"]) == (True, [])
