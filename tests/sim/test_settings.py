"""Designs with settings in RTL: any template, any size, and faults that the benches must catch."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from cnn_hdl import Frame, Stream, register_words
from cnn_hdl.designs.design import manifest_of
from cnn_model import (
    InputError,
    Network,
    Program,
    Template,
    load_program,
    load_template,
    program_names,
)
from cnn_sim import verify
from cnn_sim.checking.random_templates import random_template
from support import edit, random_cells

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
heavy = pytest.mark.heavy

NOT_LINEAR = {"outline": "it uses the function 'distance'"}
LEVEL = Program("result = dilate(picture > level)", parameters={"level": 0.25}, name="level")
SMALL_MACHINE = {"programmable": True, "memories": 4, "instructions": 16}


def network(name="diffuse", **options):
    return Network(load_template(name), **options)


def greys(width, height, seed=0):
    return np.random.default_rng(seed).integers(-8, 9, (height, width)) / 8


def sizes_in(report):
    return {each.rpartition(" at ")[2] for each in report.other_settings}


@heavy
@pytest.mark.parametrize("kind", [Stream, Frame])
def test_one_design_takes_20_random_templates_at_several_sizes_with_no_reset(kind):
    options = {"stages": 2, "resizable": True} if kind is Stream else {}
    report = verify(kind(network("edge"), width=12, height=8, programmable=True, **options))
    assert len({each for each in report.other_settings if "random template" in each}) >= 20
    assert len(sizes_in(report)) >= 5
    assert report.skipped == ()


@pytest.mark.parametrize("kind", [Stream, Frame])
def test_the_first_20_random_templates_reach_both_ends_of_every_weight(kind):
    manifest = manifest_of(kind(network(), width=6, height=5, programmable=True))
    shape = manifest.settings.programmable
    templates = [random_template(n, shape, manifest, False).network.template for n in range(20)]
    for key in "AB":
        codes = np.array([each.matrix(key) for each in templates]) * 256
        codes[:, 1, 1] = codes[:, 0, 0] if key == "A" else codes[:, 1, 1]  # the time step moves it
        assert (codes.min(axis=0) == -32768).all() and (codes.max(axis=0) == 32767).all()
    assert {each.output for each in templates} == {"sign", "saturate"}
    assert {each.input for each in templates} == {"binary", "grey"}
    assert "zero-flux" in {each.boundary for each in templates}


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    design = Frame(network("edge"), width=12, height=8, programmable=True)
    design.write(folder := tmp_path_factory.mktemp("machine"))
    return folder


@heavy
@pytest.mark.parametrize("name", [each for each in program_names() if each not in NOT_LINEAR])
def test_one_machine_runs_the_library(machine, dtcnn, name):
    program = load_program(name)
    picture = np.clip(3 * ndimage.gaussian_filter(greys(11, 7), 1) + 0.3, -1, 1)
    picture = picture > 0 if "binary" in program.inputs.values() else picture
    np.save("in.npy", picture)
    result = dtcnn("verify", name, "in.npy -o out.npy --rtl", machine)
    assert (result.code, "PASS edge_frame matches" in result.out) == (0, True), result
    assert np.array_equal(np.load("out.npy"), program.run(picture).values)


def test_which_programs_of_the_library_are_not_linear(machine):
    refused = {}
    for name in program_names():
        try:
            register_words(machine, load_program(name))
        except InputError as error:
            refused[name] = str(error)
    assert refused.keys() == NOT_LINEAR.keys(), refused
    assert all(cause in refused[name] for name, cause in NOT_LINEAR.items())


FIVE = Template(name="five", B=(np.arange(25).reshape(5, 5) - 12) / 64, z=0.125)
FORMS = {
    "a time step, zero-flux and floor": (
        network(time_step=0.25, boundary="zero-flux", rounding="floor"),
        {},
    ),
    "lanes, half-up, grey8 and axi": (
        network(rounding="half-up"),
        {"lanes": 2, "pixels": "grey8", "ports": "axi"},
    ),
    "5x5 and narrow weights": (Network(FIVE, signal_frac=4, weight_frac=6), {"weight_bits": 8}),
    "5x5 in two lanes": (
        Network(FIVE, signal_frac=4, weight_frac=6),
        {"weight_bits": 8, "lanes": 2},
    ),
}


@heavy
@pytest.mark.parametrize("kind", [Stream, Frame])
@pytest.mark.parametrize("form", FORMS)
def test_forms_of_a_programmable_design(kind, form):
    subject, options = FORMS[form]
    options = options | ({"stages": 2, "resizable": True} if kind is Stream else SMALL_MACHINE)
    design = kind(subject, width=8, height=6, **options | {"programmable": True})
    picture = random_cells(8, 6) if "pixels" in options else greys(8, 6)  # grey8 lacks some codes
    report = verify(design, picture, steps=2)
    assert np.array_equal(report.board.values, subject.run(picture, steps=2).values)
    assert len(report.other_settings) >= 6


@pytest.mark.parametrize("kind", [Stream, Frame])
@heavy
def test_a_template_with_every_further_picture(kind):
    subject = network(initial="second", bias_map=0.5, mask=True)
    options = {"stages": 2} if kind is Stream else {}
    maps = {"initial": greys(5, 4, 1), "bias_map": greys(5, 4, 2), "mask": random_cells(5, 4)}
    design = kind(subject, width=5, height=4, programmable=True, **options)
    report = verify(design, greys(5, 4), steps=2, **maps)
    assert np.array_equal(report.board.values, subject.run(greys(5, 4), steps=2, **maps).values)


@heavy
def test_the_machine_wraps_at_a_size_that_it_was_not_made_for(machine):
    board = np.zeros((5, 7), bool)
    board[0, 6] = True
    design = Frame(network("dilate", boundary="wrap"), width=7, height=5)
    report = verify(design, board, steps=1, rtl=machine)
    assert np.argwhere(report.board.alive).tolist() == [[0, 0], [0, 5], [0, 6], [1, 6], [4, 6]]


@heavy
def test_the_machine_takes_several_inputs(machine):
    program = Program("result = dilate(a) ^ (b > 0.25)", inputs={"a": "binary", "b": "grey"})
    a, b = random_cells(7, 5, density=0.2), greys(7, 5)
    report = verify(Frame(program, width=7, height=5), a, inputs={"b": b}, rtl=machine)
    assert np.array_equal(report.board.alive, ndimage.binary_dilation(a) ^ (b > 0.25))


@pytest.mark.parametrize(
    ("kind", "subject", "options"),
    [
        (Stream, network(), {"stages": 2, "lanes": 2}),
        pytest.param(Frame, network("life", boundary="wrap"), {"stages": 2}, marks=heavy),
        (Stream, LEVEL, {}),
        pytest.param(Frame, LEVEL, {"lanes": 2}, marks=heavy),
        pytest.param(Frame, network(), {"lanes": 4}, marks=heavy),
        pytest.param(Frame, load_program("hysteresis"), {}, marks=heavy),
    ],
)
def test_resizable_designs_of_fixed_weights(kind, subject, options):
    design = kind(subject, width=16, height=5, resizable=True, **options)
    length = {"steps": 2} if isinstance(subject, Network) else {}
    is_binary = isinstance(subject, Network) and subject.template.input == "binary"
    report = verify(design, greys(16, 5) > 0 if is_binary else greys(16, 5), **length)
    assert len(sizes_in(report)) >= 4


def test_another_template_runs_at_its_pictures_size_under_the_stored_name(dtcnn):
    dtcnn("generate", STREAM, "--size 200x101 -o rtl")
    np.save("in.npy", board := random_cells(7, 5, density=0.8))
    result = dtcnn("verify erode in.npy --rtl rtl -o out.npy")
    assert "PASS diffuse_stream matches the model over 1 step: 35 cells" in result.out
    assert "a reset leaves (200x101 has over 4,096 cells)" in result.out
    assert np.array_equal(np.load("out.npy") > 0, ndimage.binary_erosion(board))


@pytest.mark.parametrize(
    ("flags", "other", "cause"),
    [
        ("--programmable", "erode --boundary wrap", "'erode': a stream cannot wrap"),
        ("--programmable", "life", "'life': it uses the function"),
        ("--programmable", "life-layers", "'life-layers': it has layers"),
        ("--programmable", "skeleton", "'skeleton': a programmable stream holds one template"),
        ("--programmable", "erode --size 5x4", "'erode': its size is 6x5, and not 5x4"),
        ("--resizable", "erode", "'erode': it computes 'diffuse' alone"),
        ("--resizable", "diffuse --size 7x5", "'diffuse': its size goes from"),
    ],
)
def test_what_stored_verilog_cannot_take_is_refused_with_the_reason(dtcnn, flags, other, cause):
    dtcnn("generate diffuse --size 6x5 --arch stream -o rtl", flags)
    result = dtcnn("verify", other, "--random 0.5 --rtl rtl")
    assert (result.code, f"diffuse_stream cannot take {cause}" in result.err) == (2, True), result


STREAM = "diffuse --arch stream --stages 1 --programmable --resizable"
MACHINE = "edge --arch frame --programmable --instructions 4"
SIZED = "diffuse --arch frame --resizable"


def slow(*case):
    return pytest.param(*case, marks=heavy)


@pytest.mark.parametrize(
    ("design", "module", "old", "new", "cause"),
    [
        (STREAM, "stream", "hold_register || bad_size", "bad_size", "misplaced"),
        slow(STREAM, "stream", "hold_register || bad_size", "hold_register", "misplaced"),
        slow(STREAM, "stream", "between_frames && may_take", "may_take", "FAIL"),
        slow(STREAM, "stream", "= mode_register[1]", "= 1'b1", "random template"),
        slow(STREAM, "stream", "initial_register[8] ? 9'd0", "initial_register[8] ? 9'd9", "INIT"),
        slow(STREAM, "size_check", "[31:3] == 29'd0", "[30:3] == 28'd0", "bad_size is low"),
        slow(STREAM, "registers", "if (s_axil_wstrb[0])", "if (1'b1)", "byte strobes"),
        slow(SIZED, "size_check", "else if (legal)", "else if (1'b1)", "FAIL"),
        slow(MACHINE, "program", " && !in_run", "", "stayed busy"),
        slow(MACHINE, "program", "!stored_is_last && ", "", "a word too many"),
        slow(MACHINE, "program", "|| skips_back", "", "stayed busy"),
    ],
)
def test_faults_that_only_other_settings_show(dtcnn, design, module, old, new, cause):
    name = design.split()[0]
    assert dtcnn("generate", design, "--size 6x5 -o rtl").code == 0
    edit(Path(f"rtl/{name}_{module}.v"), old, new)
    result = dtcnn("verify", name, "--random 0.5 --steps 1 --rtl rtl")
    assert (result.code, cause in result.out) == (1, True), result


@heavy
def test_a_size_that_reaches_the_receiver_a_clock_late_is_caught(dtcnn):
    """It shows only if HOLD falls in the very clock before a frame begins."""
    dtcnn("generate", STREAM, "--size 6x5 -o rtl")
    edit(Path("rtl/diffuse_stream.v"), "takes_settings ? asked_rows : frame_rows", "frame_rows")
    edit(Path("rtl/diffuse_stream.v"), "takes_settings ? asked_beats : frame_beats", "frame_beats")
    assert dtcnn("verify diffuse --rtl rtl").code == 1
