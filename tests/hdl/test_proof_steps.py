"""The steps of streams, frame engines and programs. Most of these plant a fault."""

import json
import re

import pytest

from cnn_hdl import Frame, Stream
from cnn_hdl.proof import prove
from cnn_model import InputError, Network, load_program, load_template
from faults import dense, narrow_wire, off_by_one, replayed, rewrite, wrong_tie
from support import edit, life

heavy = pytest.mark.heavy
SIZE = {"width": 16, "height": 6}


def library(name, **options):
    return Network(load_template(name), **options)


def failure_of(design, folder, part, fault):
    design.write(folder)
    fault(min(folder.glob(f"*{part}.v")))
    return prove(design, rtl=folder, timeout=120).counter_example


def wrong_neighbour(step):
    """A word of the east column is taken from the west one."""

    def west(found):
        return f"{found[1]}[{int(found[2]) - int(found[3])}:0]"

    rewrite(step, r"(assign \w+_e = \w+_row)\[(\d+):(\d+)\]", west)


def test_a_frame_engine_is_proved_and_says_what_is_left():
    proof = prove(Frame(dense(), **SIZE, stages=2, lanes=2))
    assert (proof.proved, proof.templates) == (True, 1)
    assert "bypassed" in " ".join(proof.claims)
    assert all(part in " ".join(proof.unproved) for part in ("line buffers", "edges", "the store"))


@heavy
@pytest.mark.parametrize(
    ("network", "options"),
    [
        (life(), {"lanes": 2, "stages": 2}),
        (life(boundary="wrap"), {"lanes": 4, "fuse": True}),
        (life(boundary=0), {"lanes": 2, "fuse": True}),
        (library("edge", boundary=0.25), {}),  # for which u has no word, so a flag stands in
        (library("masked-wave"), {}),
        (library("turing"), {}),
        (library("gradient"), {"lanes": 16}),  # a whole row in one beat
    ],
)
def test_other_steps_are_proved(network, options):
    assert prove(Frame(network, **SIZE, **options), timeout=120).proved


@pytest.mark.parametrize(
    ("part", "fault"),
    [
        ("_columns", off_by_one),
        ("_step", wrong_neighbour),
        pytest.param("_step", wrong_tie, marks=heavy),
        pytest.param("_step", narrow_wire, marks=heavy),
        pytest.param("_columns", narrow_wire, marks=heavy),
    ],
)
def test_a_planted_fault_has_a_true_counter_example(tmp_path, part, fault):
    failure = failure_of(Stream(dense(), **SIZE), tmp_path, part, fault)
    assert (failure.claim, failure.lane) == ("step", 0)
    assert failure.got != failure.expected == replayed(dense(), failure)
    assert f"in lane 0 of {failure.module}: expected" in str(failure)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (r"(assign \w+ = [^;]*?)_t1\b", r"\1", r"a path from \w+ to y_out has \d+ register"),
        pytest.param(r"if \(advance\)", "if (1)", "not enabled by advance alone", marks=heavy),
        pytest.param(r"(\w+_t1) <= ", r"\1 <= \1 ^ ", "depends on its own past", marks=heavy),
        pytest.param(r"y_out <= ", "y_out <= advance ^ ", "worked out from advance", marks=heavy),
    ],
)
def test_a_pipeline_that_is_out_of_step(tmp_path, old, new, words):
    design = Stream(dense(), **SIZE)
    failure = failure_of(design, tmp_path, "_step", lambda path: rewrite(path, old, new))
    assert failure.claim == "pipeline"
    assert re.search(words, str(failure))


@heavy
@pytest.mark.parametrize(
    ("claim", "plane", "old", "new"),
    [
        ("bypass", "y", r"= bypass \?", "= 1'b0 ?"),
        ("carry", "u", r"u_out <= ", "u_out <= ~"),
    ],
)
def test_a_fault_beside_the_step(tmp_path, claim, plane, old, new):
    design = Frame(library("edge"), **SIZE, stages=2)
    failure = failure_of(design, tmp_path, "_step", lambda path: rewrite(path, old, new))
    assert (failure.claim, failure.plane) == (claim, plane)


def test_each_template_of_a_program_is_proved_for_every_parameter():
    proof = prove(Frame(load_program("hysteresis"), **SIZE))
    assert (proof.proved, proof.templates) == (True, 3)
    assert "every value of parameter_high and parameter_low" in " ".join(proof.claims)
    assert "their order" in " ".join(proof.unproved)


@heavy
def test_a_fault_in_one_mode_at_values_that_a_reset_does_not_give(tmp_path):
    def fault(step):
        edit(step, "!parameter_high[15]", "1'b1")

    design = Frame(load_program("hysteresis"), **SIZE)
    failure = failure_of(design, tmp_path, "unit1_step", fault)
    level, ((pixel,),) = failure.settings["parameter_high"], failure.neighbourhoods["u"]
    assert (failure.settings["mode"], level < 0) == (1, True)
    assert failure.got != failure.expected == (128 if pixel / 128 > level / 256 else -128)


@heavy
def test_weights_that_are_settings_are_said_to_be_unproved():
    proof = prove(Stream(library("edge"), **SIZE, programmable=True))
    assert (proof.proved, proof.templates) == (True, 0)
    assert "any step, as its weights are settings" in " ".join(proof.unproved)


def test_a_frame_engine_with_nothing_to_prove_is_refused():
    with pytest.raises(InputError, match="can be proved, as its weights are settings"):
        prove(Frame(library("edge"), **SIZE, programmable=True))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda kinds: kinds.clear(), "stages are not this run's"),
        (lambda kinds: kinds[0]["carried"].clear(), "carries nothing"),
        (lambda kinds: kinds[0]["step"].update(module="a; b"), "not a Verilog name"),
        (lambda kinds: kinds[0].pop("lanes"), "'lanes' is missing"),
        pytest.param(lambda kinds: kinds[0]["step"].update(module="a"), "no part of", marks=heavy),
        pytest.param(lambda kinds: kinds[0].update(radius=0), "has nothing for", marks=heavy),
    ],
)
def test_a_manifest_cannot_talk_a_step_out_of_its_proof(tmp_path, change, words):
    design, path = Stream(library("edge"), **SIZE), tmp_path / "manifest.json"
    design.write(tmp_path)
    manifest = json.loads(path.read_text())
    change(manifest["arithmetic"])
    path.write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=words):
        prove(design, rtl=tmp_path)
