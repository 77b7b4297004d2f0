"""What a design with settings takes and refuses, and the words that load it."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from cnn_hdl import Frame, Stream, register_words
from cnn_model import InputError, Network, Program, Template, load_program, load_template
from plain_bench import failure, passes
from support import ROOT, run_tool

SIZE = {"width": 12, "height": 6}
DESIGNS = {
    "stream": "diffuse --arch stream --stages 2 --programmable --resizable --pixels grey8",
    "maps": "masked-wave --arch stream --stages 2 --programmable --lanes 5 --ports axi",
    "torus": "life --arch frame --resizable --fuse --boundary wrap --stages 2 --lanes 4",
    "pipeline": "outline --arch stream --resizable",
    "engine": "hysteresis --arch frame --resizable",
    "machine": "recall --arch frame --programmable --lanes 2",
}


def library(name, **options):
    return Network(load_template(name), **options)


def linear(**keys):
    return Network(Template(**{"name": "mine", "initial": 0, **keys}))


def by_name(design, subject=None, **size):
    names = {at: name for name, at in design.manifest["registers"].items()}
    return [(names[at], value) for at, value in register_words(design, subject, **size)]


@pytest.fixture(scope="module")
def stream():
    return Stream(library("edge"), **SIZE, lanes=2, programmable=True, resizable=True)


@pytest.fixture(scope="module")
def machine():
    return Frame(library("edge"), **SIZE, programmable=True, memories=2, instructions=4)


def test_a_templates_words_are_its_numbers(stream):
    one = 1 << stream.manifest["weight_frac"]
    subject = linear(A=[[0, 0.5, 0], [0, 0, 0], [0, 0, -2]], B=[[3]], z=-0.25, boundary=0.5)
    first, *words, last = by_name(stream, subject, width=8, height=3)
    assert (first, last) == (("HOLD", 1), ("HOLD", 0))
    assert {name: value for name, value in words if value} == {
        "WIDTH": 8,
        "HEIGHT": 3,
        "BOUNDARY": 64,
        "Z": 2**32 - one // 4,
        "A_N": one // 2,
        "A_SE": 2**32 - 2 * one,
        "B_CENTRE": 3 * one,
    }


def test_with_no_subject_the_words_are_the_reset_values(stream, tmp_path):
    stream.write(tmp_path)
    stored = json.loads((tmp_path / "manifest.json").read_text())["settings"]["registers"]
    assert dict(by_name(stream)[1:-1]) == {n: each["reset"] % 2**32 for n, each in stored.items()}
    assert register_words(tmp_path) == register_words(stream)


def test_a_parameter_is_a_register_unless_it_is_fixed():
    program = load_program("hysteresis")
    other = replace(program, parameters={"low": Fraction(-1, 4), "high": 1}, name="renamed")
    one, words = 1 << program.format.weight_frac, dict(by_name(Frame(program, **SIZE), other))
    assert (words["PARAMETER_LOW"], words["PARAMETER_HIGH"]) == (2**32 - one // 4, one)
    with pytest.raises(InputError, match="has nothing to load"):
        register_words(Frame(program, **SIZE, fix_parameters=True), other)
    with pytest.raises(InputError, match="without --fix-parameters"):
        register_words(Frame(program, **SIZE, fix_parameters=True, resizable=True), other)


@pytest.mark.parametrize(
    ("subject", "size", "reason"),
    [
        (library("life"), {}, "uses the function"),
        (library("life-layers"), {}, "has layers"),
        (library("recall"), {}, "no room for --initial"),
        (library("edge", boundary="wrap"), {}, "cannot wrap"),
        (library("edge", signal_frac=5), {}, "add --signal-frac 7"),
        (library("edge", rounding="floor"), {}, "add --rounding nearest"),
        (linear(B=[[1] * 5] * 5), {}, "a matrix is 5x5, and it holds 3x3"),
        (linear(B=[[128]]), {}, "--weight-bits 17"),
        (linear(B=[[1 / 256]], time_step=0.5), {}, "--weight-frac 9"),
        (load_program("outline"), {}, "holds one template"),
        (None, {"width": 14}, "from 6x1 to 12x6, and the picture is 14x6"),
        (None, {"width": 4}, "from 6x1 to 12x6"),
        (None, {"height": 7}, "from 6x1 to 12x6"),
        (None, {"width": 7}, "no multiple of its 2 lanes"),
        (None, {"steps": 3}, "only a template on the universal machine"),
    ],
)
def test_a_stream_says_why_it_cannot_take_something(stream, subject, size, reason):
    with pytest.raises(InputError, match=reason):
        register_words(stream, subject, **size)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a = erode(p)\nb = dilate(p)\nresult = a & b & p", "--memories 3"),
        ("p = erode(p)\n" * 3 + "result = erode(p)", "--instructions 5"),
        ("p = erode(p)\nresult = median(p, steps=1)", "line 2: in median, it uses the function"),
    ],
)
def test_a_machine_says_why_it_cannot_take_a_program(machine, text, reason):
    with pytest.raises(InputError, match=reason):
        register_words(machine, Program(text, inputs={"p": "binary"}))


def test_a_fixed_design_takes_only_its_own_arithmetic():
    design = Stream(library("edge"), **SIZE, resizable=True)
    renamed = Network(replace(load_template("edge"), name="outline"))
    assert by_name(design, renamed, width=5)[1] == ("WIDTH", 5)
    with pytest.raises(InputError, match="it computes 'edge' alone"):
        register_words(design, library("corner"))
    with pytest.raises(InputError, match="generate it with --resizable"):
        register_words(Stream(library("edge"), **SIZE, programmable=True), width=5)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("edge --resizable", "--resizable needs --arch stream"),
        ("edge --arch stream --weight-bits 8", "--weight-bits needs --programmable"),
        ("edge --arch stream --programmable --memories 2", "--memories needs --arch frame"),
        ("edge --arch frame --instructions 9", "--instructions needs --arch frame --programmable"),
        ("edge --arch stream --fix-parameters", "--fix-parameters needs a program"),
        ("edge --arch stream --programmable --weight-bits 25", "weight_bits"),
        ("edge --arch stream --programmable --pixels bit", "--pixels bit is for binary"),
        ("edge --arch frame --programmable --fuse", "--fuse is for binary"),
        ("edge --arch frame --programmable --stages 2", "has one stage"),
        ("edge --arch frame --programmable --memories 0", "memories"),
        ("edge --arch stream --resizable --lanes 3", "power of two"),
        ("edge --arch stream --resizable --lanes 8", "power of two that divides"),
        ("life --arch stream --programmable", "'life' does not suit --programmable"),
        ("outline --arch stream --programmable", "use --arch frame"),
    ],
)
def test_options_that_cannot_be_met(dtcnn, arguments, reason):
    done = dtcnn(f"generate {arguments} --size 12x6 -o out")
    assert (done.code, reason in done.err, Path("out").exists()) == (2, True, False)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_cores_bench_passes_and_the_header_makes_the_design_again(dtcnn, design, monkeypatch):
    top = dtcnn(f"generate {DESIGNS[design]} --size 12x6 -o core --json").json["top"]
    sources = {path: path.read_text() for path in Path("core").absolute().glob("*.v")}
    for path, text in sources.items():
        Path("core/bench", path.name).write_text(text)
    assert "other settings than those of a reset" in passes("core/bench")
    monkeypatch.chdir("core")
    again = re.search(r"dtcnn (generate .*) -o \.", Path(f"{top}.v").read_text())[1]
    assert dtcnn(f"{again} -o ../again").code == 0
    assert {path: Path("../again", path.name).read_text() for path in sources} == sources


def test_the_plain_bench_checks_the_reset_values(dtcnn):
    dtcnn("vectors edge --random 0.5 --size 8x6 --arch stream --programmable -o out")
    registers = Path("out/edge_registers.v")
    text, planted = re.subn(r"(z_register_kept <= 32'd)\d+", r"\g<1>5", registers.read_text())
    assert planted == 1
    registers.write_text(text)
    assert "register Z: expected" in failure("out")


def test_a_resized_design_keeps_its_options(stream, machine):
    for design in (stream, machine):
        settings = design.resized(16, 4).manifest["settings"]
        for key in ("programmable", "resizing"):
            assert settings[key] == design.manifest["settings"][key]


@pytest.mark.parametrize(
    ("options", "for_a_matrix"),
    [({}, 9), ({"lanes": 2}, 12), ({"lanes": 3}, 21), ({"lanes": 2, "weight_bits": 17}, 18)],
)
def test_multipliers_are_plain_and_later_stages_have_half(options, for_a_matrix):
    design = Stream(library("diffuse"), **SIZE, stages=3, programmable=True, **options)
    counts = {name: text.count(") * $signed(") for name, text in design.verilog.items()}
    assert {name: n for name, n in counts.items() if n} == {
        "diffuse_first_step.v": 2 * for_a_matrix,
        "diffuse_step.v": for_a_matrix,
    }


@pytest.mark.heavy
@pytest.mark.parametrize("design", DESIGNS)
def test_verilator_has_no_warning(dtcnn, design):
    dtcnn(f"generate {DESIGNS[design]} --size 12x6 -o core")
    run_tool("verilator", "--lint-only", "-Wall", *Path("core").glob("*.v"))


def test_the_manuals_example(capsys):
    exec(re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/settings.md").read_text())[1], {})
    assert "0x08 0x00000140" in capsys.readouterr().out  # WIDTH is 320
