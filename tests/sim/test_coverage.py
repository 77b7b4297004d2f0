"""Coverage counts what happened, and the built-in stimulus closes it."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

from cnn_hdl import Array, Frame, Stream
from cnn_hdl.designs.design import manifest_of
from cnn_model import InputError, Network, Template, load_template
from cnn_model.arithmetic import reference
from cnn_model.network import system_of
from cnn_sim import verify
from cnn_sim.checking.coverage import Tally
from cnn_sim.checking.lockstep import Lockstep
from cnn_sim.checking.stimulus import steps_of_a_picture, stimulus
from support import count_neighbours, edit, life, random_cells


def network(name, **options):
    return Network(load_template(name), **options)


def built_in(design):
    """The pictures, and their coverage by a tally of its own."""
    system, manifest = system_of(design.network), manifest_of(design)
    steps, tally = steps_of_a_picture(system, manifest), Tally(system, manifest)
    starts = stimulus(system, manifest, steps)
    for start in starts:
        model = Lockstep(system, start, manifest.steps_per_clock, tally)
        while model.step < steps:
            model.advance()
    return system, np.array([start["y"] for start in starts]), tally.coverage()


def test_the_neighbourhoods_are_those_that_were_stepped_from():
    cells = np.pad(random_cells(5, 4), ((0, 4), (0, 4)))
    goals = verify(Array(life(), width=9, height=8), cells, generations=2).coverage.goals
    seen = {
        int(board[row : row + 3, col : col + 3].ravel() @ (1 << np.arange(9)))
        for board in (count_neighbours(cells, n) for n in range(3))  # one more after reading back
        for row, col in product(range(6), range(7))
    }
    assert set(goals["neighbourhoods"].missing) == set(range(512)) - seen
    assert goals["edges"].missing == ["bottom", "right"]
    assert goals["corners"].missing == ["top right", "bottom left", "bottom right"]
    assert 2 < goals["y_values"].seen < goals["y_values"].total == 20


@pytest.mark.parametrize(
    ("kind", "name", "size", "options"),
    [
        (Array, "life", (1, 1), {}),
        (Array, "life", (2, 7), {}),
        (Array, "life", (3, 3), {"fuse": True}),
        (Array, "diffuse", (1, 1), {}),
        (Array, "recall", (4, 4), {}),
        (Stream, "edge", (5, 4), {}),
        (Stream, "diffuse", (9, 5), {"pixels": "grey8"}),
        (Frame, "life", (300, 200), {}),
    ],
)
def test_the_stimulus_closes_coverage(kind, name, size, options):
    _, starts, coverage = built_in(kind(network(name), width=size[0], height=size[1], **options))
    assert coverage.closed, coverage.gaps()
    assert len(starts) <= (4 if size[0] > 100 else 1024)


@pytest.mark.parametrize("size", [(4, 5), (8, 3)])
def test_each_cell_of_a_small_torus_sees_every_neighbourhood(size):
    _, starts, _ = built_in(Array(life(boundary="wrap"), width=size[0], height=size[1], fuse=True))
    alive = starts > 0
    shifts = enumerate(product((-1, 0, 1), repeat=2))
    numbers = sum(np.roll(alive, shift, (1, 2)).astype(int) << bit for bit, shift in shifts)
    assert {len(set(cell)) for cell in numbers.reshape(len(starts), -1).T} == {512}


def test_the_stimulus_is_seeded_and_holds_ties_that_chance_would_miss():
    design = Stream(network("diffuse", weight_frac=12), width=12, height=8)
    system, starts, _ = built_in(design)
    assert np.array_equal(starts, built_in(design)[1])
    sums = reference.total(system, system.updates[0], {"y": starts}) % (2 << 12)
    assert min(np.count_nonzero(sums == tie << 11) for tie in (1, 3)) >= 5


@pytest.mark.parametrize(
    "flags", ["--fuse --size 4x4", "--arch stream --lanes 20", "--arch frame --fuse --lanes 32"]
)
def test_verify_with_no_input(dtcnn, flags):
    result = dtcnn(f"verify life {flags} --json")
    coverage = result.json["coverage"]
    assert (result.code, coverage["closed"]) == (0, True)
    assert coverage["neighbourhoods"] == {"seen": 512, "total": 512, "missing": []}


def test_it_says_what_it_could_not_reach(dtcnn):
    result = dtcnn("verify life --arch stream --size 1x1")
    assert result.code == 0
    assert "Not reached: y values -51, -44" in result.out


def test_a_fault_in_one_neighbourhood_of_one_cell(dtcnn):
    dtcnn("generate life --fuse --size 4x4 -o rtl")
    crowded = "row == 1 && &{y_bit0[0][2:0], y_bit0[1][2:0], y_bit0[2][2:0]}"
    edit(Path("rtl/life_array.v"), ".step(step),", f".step(step), .stuck({crowded}),")
    edit(Path("rtl/life_row.v"), "module life_row (", "module life_row (input wire stuck,")
    edit(Path("rtl/life_row.v"), "y <= next_y;", "y <= next_y | {stuck, 1'b0};")
    assert dtcnn("verify life --random 0.3 --generations 20 --rtl rtl").code == 0
    result = dtcnn("verify life --rtl rtl --json")
    assert (result.code, result.json["first_mismatch"]["row"]) == (1, 1)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (
            "sender",
            "if (rst) begin\n            column_is_0",
            "if (rst && column_is_0 === 1'bx) begin column_is_0",
        ),
        ("receiver", "if (drops)", "if (0)"),
        (
            "receiver",
            "if (next_frame_waits ||",
            "if (!held) begin at_first_beat <= 1; end else if (next_frame_waits ||",
        ),
    ],
)
def test_faults_in_a_stream_that_a_picture_misses(dtcnn, file, old, new):
    dtcnn("generate diffuse --arch stream --stages 1 --size 6x5 -o rtl")
    edit(Path(f"rtl/diffuse_{file}.v"), old, new)
    assert dtcnn("verify diffuse --steps 1 --rtl rtl --random 0.5").code == 0
    assert dtcnn("verify diffuse --steps 1 --rtl rtl").code == 1


def test_an_initial_picture_alone_is_refused():
    with pytest.raises(InputError, match="needs an input picture"):
        verify(Array(network("recall"), width=3, height=3), initial=random_cells(3, 3))


@pytest.mark.parametrize("size", [(12, 8), (1, 1)])
def test_a_dense_7x7_template_closes_with_few_cells(size):
    a, b = (np.random.default_rng(0).integers(1, 60, (2, 7, 7)) / 256 - 0.12).tolist()
    _, starts, coverage = built_in(
        Array(Network(Template(A=a, B=b)), width=size[0], height=size[1])
    )
    assert coverage.closed, coverage.gaps()
    assert len(starts) * size[0] * size[1] < 2000


def test_a_very_long_generation_needs_a_picture(dtcnn):
    flags = "diffuse --steps-per-generation 10000 --size 2x2"
    result = dtcnn("verify", flags)
    assert result.code == 2
    assert "limit of 256" in result.err
    assert dtcnn("verify", flags, "--random 0.5 --steps 3").code == 0
