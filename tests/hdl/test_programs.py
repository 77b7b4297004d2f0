"""What a program compiles to, and what is refused."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import plain_bench
from cnn_hdl import Array, Frame, Stream, prove
from cnn_model import InputError, Network, Program, Template, load_program, program_names
from cnn_model.analysis.settling import settling
from cnn_model.network import system_of
from random_programs import random_program
from random_templates import random_case
from support import edit, network_of, run_tool

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")

SIZE = {"width": 64, "height": 8}
BINARY = {"p": "binary"}


def memories(text, inputs=BINARY):
    return Frame(Program(text, inputs=inputs), **SIZE).manifest["program"]["memories"]


def line_buffers(design):
    """The bits in a word of each RAM that holds lines."""
    texts = (
        text for name, text in design.verilog.items() if re.search(r"_(lines|delay\d+)\.v", name)
    )
    return sorted(int(re.search(r"words of (\d+) bits", text)[1]) for text in texts)


@pytest.mark.parametrize(
    ("text", "inputs", "expected"),
    [
        ("a = erode(p)\nb = dilate(a)\nresult = edge(b)", BINARY, [1]),
        ("a = erode(p)\nb = dilate(p)\nresult = a ^ b", BINARY, [1, 1]),
        ("a = erode(p) & dilate(p)\nb = erode(a) | edge(a)\nresult = b", BINARY, [1, 1]),
        ("p = p > 0\nfor _ in range(9):\n  p = erode(p)\nresult = p", {"p": "grey"}, [9, 1]),
        ("a = p\nfor _ in range(9):\n  a = dilate(a) & p\nresult = a", BINARY, [1, 1]),
        ("result = diffuse(p, steps=5)", {"p": "grey", "q": "grey"}, [9]),
    ],
)
def test_pictures_share_memories_and_a_binary_one_takes_a_bit(text, inputs, expected):
    assert memories(text, inputs) == expected


def test_a_skeletons_eight_templates_share_one_set_of_line_buffers():
    design = Frame(load_program("skeleton"), **SIZE)
    assert (line_buffers(design), design.manifest["program"]["memories"]) == ([2], [1, 1])


def test_in_a_stream_logic_has_no_line_buffer_and_a_binary_picture_is_a_bit():
    def buffers(text):
        return line_buffers(Stream(Program(text), **SIZE))

    assert buffers("result = (picture > 0.5) ^ ~(picture < -0.5)") == []
    assert buffers("result = erode(picture > 0)") == [2]
    assert buffers("a = picture > 0\nresult = erode(a) | dilate(a)") == [2, 2]
    assert buffers("a = picture > 0\nresult = erode(a) ^ a") == [1, 2]
    assert line_buffers(Stream(load_program("outline"), **SIZE)) == [2, 18, 18]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a = p\nwhile any(a):\n  a = erode(a)\nresult = a", 2, "a stream cannot loop"),
        ("a = p\nresult = fill_holes(a)", 2, "a stream must know how long fill_holes runs"),
        ("result = erode(p, boundary='wrap')", 1, "erode wraps"),
        ("result = diffuse(p, steps=257)", 1, "by here the program unrolls to 257 stages"),
        (
            "for _ in range(3000):\n for _ in range(3000):\n  p = erode(p)\nresult = p",
            3,
            "by here the program unrolls to 9,000,000 stages",
        ),
        ("for _ in range(9999999):\n p = p\nresult = p", 2, "by here .* 9,999,999 calls"),
    ],
)
def test_what_cannot_be_a_stream_becomes_a_frame(dtcnn, text, line, cause):
    Path("mine.toml").write_text(f'inputs = {{ p = "binary" }}\nprogram = """\n{text}\n"""')
    refused = dtcnn("generate mine.toml --size 8x4 -o rtl --arch stream")
    assert refused.code == 2
    assert re.search(f"mine.toml:{line + 2}: {cause}.*; use --arch frame", refused.err)
    assert dtcnn("generate mine.toml --size 8x4 -o rtl --json").json["top"] == "mine_frame"


def test_turns_of_turns_are_refused_before_they_are_written_out():
    loops = "".join(f"{' ' * n}for i{n} in range(7):\n" for n in range(8))
    calls = "".join(f"{' ' * 8}p = shift_east(p, turn=i{n})\n" for n in range(8))
    with pytest.raises(InputError, match="past the limit of 1,024 calls in hardware"):
        Frame(Program(f"{loops}{calls}result = p", inputs=BINARY), **SIZE)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("outline --arch array", "is a program, and an array holds one template"),
        ("outline --stages 3", "takes no --stages"),
        ("skeleton --fuse", "takes no --fuse"),
        ("outline --pixels bit", 'but the input "picture" can be grey'),
        ("distance --pixels bit", "but the result can be grey"),
        ("skeleton --pixels bit --lanes 4", "--lanes 4 must be 8, 16"),
    ],
)
def test_refusals(dtcnn, flags, message):
    result = dtcnn("generate --size 16x4 -o rtl", flags)
    assert (result.code, message in result.err) == (2, True), result.err


def test_python_refuses_an_array():
    with pytest.raises(InputError, match="use --arch stream or --arch frame"):
        Array(load_program("outline"), **SIZE)


@pytest.mark.parametrize("name", ["outline", "hysteresis"])
def test_the_header_holds_the_text_and_its_command_remakes_the_design(dtcnn, name, monkeypatch):
    parameter = next(iter(load_program(name).parameters))
    flags = f"--set {parameter}=-0.25 --signal-frac 6 --rounding floor"
    top = dtcnn("generate --size 9x5 -o rtl --json", name, flags).json["top"]
    before = {path: path.read_bytes() for path in Path("rtl").resolve().glob("*.v")}
    header = Path(f"rtl/{top}.v").read_text()
    assert all(line.strip() in header for line in load_program(name).text.splitlines())
    assert f"{parameter} = -0.25" in header
    monkeypatch.chdir("rtl")
    assert dtcnn(re.search(r"//   dtcnn (generate .*)", header)[1]).code == 0
    assert {path: path.read_bytes() for path in before} == before


def test_the_id_tells_designs_apart():
    def identity(width=8, **changes):
        design = Frame(load_program("hysteresis", **changes), width=width, height=4)
        return design.manifest["program"]["id"]

    others = identity(width=9), identity(parameters={"low": -0.9}), identity(signal_frac=6)
    assert len({identity(), *others}) == 4
    assert identity() == identity(description="another")


def test_the_cores_bench_is_short_at_any_size_and_can_fail(tmp_path):
    Frame(load_program("skeleton"), width=130, height=20, lanes=32).write_core(tmp_path)
    assert len((tmp_path / "bench/skeleton_frame_expected.hex").read_text().split()) < 130 * 20
    for file in tmp_path.glob("*.v"):
        file.rename(tmp_path / "bench" / file.name)
    plain_bench.passes(tmp_path / "bench")
    edit(tmp_path / "bench/skeleton_sequencer.v", "changed <= 1;", "changed <= 0;")
    assert "row" in plain_bench.failure(tmp_path / "bench")


@pytest.mark.parametrize("loop", ["for _ in range(9999999):", "while changing(p):"])
def test_the_cores_bench_says_if_the_program_was_too_long_to_run(loop, tmp_path):
    program = Program(f"{loop}\n p = ~p\nresult = p", inputs=BINARY)
    Frame(program, width=8, height=4).write_core(tmp_path)
    for file in tmp_path.glob("*.v"):
        file.rename(tmp_path / "bench" / file.name)
    assert "skipped the whole program" in plain_bench.passes(tmp_path / "bench")


def test_a_streams_handshakes_are_proved():
    assert prove(Stream(load_program("outline"), width=16, height=4, pixels="grey8")).proved


@pytest.mark.heavy
@pytest.mark.parametrize("seed", range(8))
def test_programs_are_clean_under_verilator(seed, tmp_path):
    for number, kind in enumerate((Stream, Frame)):
        program = random_program(seed, stream=kind is Stream).program
        if kind is Frame and seed % 2:
            program = load_program(program_names()[seed])
        design = kind(program, width=12, height=5, lanes=1 + seed % 3)
        files = design.write(tmp_path / str(number))
        command = "verilator", "--lint-only", "-Wall", "--top-module", design.top, *files
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")


def test_users_text_stays_text(tmp_path):
    text = """
    wire = erode(module)  # */ `include
    größe = wire
    verilator = ~größe
    result = verilator ^ größe
    """
    program = Program(text, inputs={"module": "binary"}, description="*/ `define\nx")
    for kind in (Stream, Frame):
        run_tool(
            "iverilog",
            "-g2005",
            *kind(program, **SIZE).write(tmp_path / kind.__name__),
            cwd=tmp_path,
        )


@pytest.mark.parametrize(
    ("keys", "steps"),
    [
        ({"B": np.ones((3, 3)) / 9}, 1),
        ({"A": [[1]], "B": [[0.25]], "input": "binary", "initial": 0}, 4),
        ({"A": [[2]], "initial": "input"}, 7),  # the smallest code, doubled up to 1
        ({"A": [[-1]]}, None),
        ({"A": [[0, 0, 0], [1, 0, 0], [0, 0, 0]]}, None),
    ],
)
def test_how_many_steps_an_uncoupled_template_needs(keys, steps):
    known = settling(system_of(Network(Template(**keys))))
    assert (known and known.steps) == steps


def test_no_random_template_moves_after_the_steps_that_it_is_said_to_need():
    proved = 0
    for seed in range(150):
        case = random_case(seed, size=(9, 8))
        if known := settling(system_of(network := network_of(case))):
            y = network.trace(case.picture, steps=known.steps + 1, **case.pictures).y["y"]
            assert np.array_equal(y[-1], y[-2])
            assert np.isin(y[-1] * 2**case.signal_frac, known.codes).all()
            proved += 1
    assert proved >= 10


def test_a_plain_stream_gets_the_stages_that_it_needs(dtcnn):
    Path("slow.toml").write_text('A = [[1]]\nB = [[0.25]]\ninput = "binary"\ninitial = 0')
    for name, steps in (("edge", 1), ("slow.toml", 4)):
        result = dtcnn("verify --arch stream --random 0.5 --size 4x3 --json", name)
        assert (result.json["steps"], result.err) == (steps, "")
