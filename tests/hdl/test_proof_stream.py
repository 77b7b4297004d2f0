"""The handshake proofs. Most faults go into a stored stream, whose text never changes."""

import json
import re
import shutil

import pytest

from cnn_hdl import Stream
from cnn_hdl.proof import ProofTimeoutError, handshakes, prove
from cnn_hdl.proof.abc import Answer
from cnn_model import InputError, Network, ToolError, load_template
from support import DATA, edit, life

IGNORES_THE_SINK = ("stream", ".tready(m_axis_tready)", ".tready(1'b1)")
IGNORES_THE_LEVEL = ("stream", ".room(room)", ".room(1'b1)")
SKIPS_A_WORD = ("sender", "written <= (written + 1)", "written <= (written + 2)")


@pytest.fixture
def stored(tmp_path):
    """Proves the stored stream after some edits, each to the file that ends in `part`."""
    folder = shutil.copytree(DATA / "release" / "designs" / "stream", tmp_path / "stream")
    manifest = json.loads((folder / "manifest.json").read_text())
    shape = {key: manifest[key] for key in ("width", "height", "stages", "lanes")}
    design = Stream(Network(load_template(folder / "edge_stream.toml")), **shape)

    def proof(*edits):
        for part, old, new in edits:
            edit(folder / f"edge_{part}.v", old, new)
        return prove(design, rtl=folder)

    return proof


def full_hd():
    network = Network(load_template("diffuse"))
    return Stream(network, width=1920, height=1080, stages=8, pixels="grey8")


def test_full_hd_with_eight_stages_is_proved():
    proof = prove(full_hd())
    assert proof.proved
    assert "cannot overflow" in proof.claims[-1]
    assert "diffuse_step give 1 step of the plain arithmetic" in proof.claims[0]
    assert "the line buffers" in proof.unproved[0]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("hold", ("stream", ".m_axis_tready(m_axis_tready)", ".m_axis_tready(1'b1)")),
        ("overflow", IGNORES_THE_LEVEL),
    ],
)
def test_a_fault_is_found_behind_the_line_buffers_of_full_hd(tmp_path, claim, fault):
    design, (part, old, new) = full_hd(), fault
    design.write(tmp_path)
    edit(tmp_path / f"diffuse_{part}.v", old, new)
    violation = prove(design, rtl=tmp_path).counter_example
    assert violation.claim == claim
    assert violation.clock > 8 * 1920


@pytest.mark.heavy
@pytest.mark.parametrize(
    "shape",
    [
        {"width": 1, "height": 1},
        {"width": 7, "height": 2, "lanes": 3, "stages": 2},
        {"width": 8, "height": 3, "lanes": 8, "fuse": True},
    ],
)
def test_other_shapes_are_proved(shape):
    assert prove(Stream(life(), **shape)).proved


def test_a_stored_stream_is_proved_whatever_its_names(stored):
    renamed = [("sender", "_fifo fifo (", "_fifo queue ("), ("stream", " sender (", " outlet (")]
    proof = stored(*renamed)
    assert (proof.proved, proof.templates) == (True, 0)
    assert proof.unproved[0] == "the pixels' values"
    assert "its manifest is too old" in proof.unproved[1]


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("hold", ("sender", "(pop || (tvalid && (!tready)))", "pop")),
        ("overflow", IGNORES_THE_LEVEL),
        *(
            pytest.param(*case, marks=pytest.mark.heavy)
            for case in [
                ("hold", IGNORES_THE_SINK),
                ("hold", ("sender_fifo", "if (read)", "if (1)")),
                ("hold", ("sender", "tlast = ", "tlast = tready ^ ")),
                ("hold", ("sender", "tuser = ", "tuser = push ? 1'bx : ")),
                ("overflow", ("sender", "below_half = ", "below_half = !(&level) || ")),
                ("ring", SKIPS_A_WORD),
                ("ring", ("sender", "read <= 0;", "")),
            ]
        ),
    ],
)
def test_a_planted_fault_breaks_its_claim(stored, claim, fault):
    proof = stored(fault)
    assert not proof.proved
    assert proof.counter_example.claim == claim


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("hold", IGNORES_THE_SINK),
        pytest.param("overflow", IGNORES_THE_LEVEL, marks=pytest.mark.heavy),
        pytest.param("ring", SKIPS_A_WORD, marks=pytest.mark.heavy),
    ],
)
def test_pdr_refutes_each_claim_without_the_simulation(stored, monkeypatch, claim, fault):
    monkeypatch.setattr(handshakes, "_simulate", lambda *_: None)
    assert stored(fault).counter_example.claim == claim


@pytest.mark.parametrize(
    "fault",
    [
        ("sender", "(pop || (tvalid && (!tready)))", "0"),
        pytest.param(("stream", ".room(room)", ".room(1'b0)"), marks=pytest.mark.heavy),
    ],
)
def test_a_stream_that_sends_nothing_is_not_proved(stored, fault):
    violation = stored(fault).counter_example
    assert violation.claim == "output"
    assert "claims would be empty" in str(violation)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (("sender_fifo", "words[read_at]", "0"), "cannot find the output's FIFO"),
        (("sender", "posedge", "negedge"), "rising edge of clk"),
        (("stream", ".clk(clk)", ".clk(clk && room)"), "rising edge of clk"),
        (("sender", "read <= 0", "read = 0"), "blocking assignment"),
    ],
)
def test_a_stream_beyond_the_proof_is_refused(stored, fault, words):
    with pytest.raises(InputError, match=re.escape(words)):
        stored(fault)


def test_a_model_checker_that_gives_up_is_no_proof(stored, monkeypatch):
    def undecided(engine, circuit, folder, timeout):
        return Answer(output="exercised" if circuit == "exercised" else None)

    monkeypatch.setattr(handshakes, "ask", undecided)
    with pytest.raises(ToolError, match="without an answer"):
        stored()


def test_a_time_out_is_no_proof():
    with pytest.raises(ProofTimeoutError, match="neither proved nor refuted"):
        prove(Stream(life(), width=8, height=8), timeout=0.01)
