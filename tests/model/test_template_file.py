import re
from fractions import Fraction
from pathlib import Path

import pytest

from cnn_model.errors import InputError
from cnn_model.language.functions import Piece, Pieces, Points
from cnn_model.language.template import Template
from cnn_model.templates.catalogue import load_template, template_names

EVERY_KEY = """\
format = 1
name = "all"
description = "every key"
A = [[0, 0.1, 0],
     ["step", ["ramp", -2], 1e-3],
     [0, 0, 0]]
B = [[128]]
z = -0.30000000000000000001
input = "binary"
initial = 0.5
boundary = "zero-flux"
output = "step"
time_step = 0.25
steps_per_generation = 2
steps = 10
rule = "23/36"

[functions.step]
pieces = [
  { at = 1, value = 0.1 },
  { from = -0.275, to = 0.5, value = 1 },
  { to = -0.5, value = -1 },
  { from = 0.75, value = 3 },
]
otherwise = -2

[functions.ramp]
of = "difference"
points = [[-2, 0.7], [0.1, -1]]
"""

EVERY_FIELD = Template(
    name="all",
    description="every key",
    A=[[0, Fraction(1, 10), 0], ["step", ["ramp", -2], Fraction(1, 1000)], [0, 0, 0]],
    B=[[128]],
    z=Fraction(-30000000000000000001, 10**20),
    input="binary",
    initial=Fraction(1, 2),
    boundary="zero-flux",
    output="step",
    time_step=Fraction(1, 4),
    steps_per_generation=2,
    steps=10,
    rule="B36/S23",
    functions={
        "step": Pieces(
            (
                Piece(1, 1, Fraction(1, 10)),
                Piece(Fraction(-11, 40), Fraction(1, 2), 1),
                Piece(None, Fraction(-1, 2), -1),
                Piece(Fraction(3, 4), None, 3),
            ),
            otherwise=-2,
        ),
        "ramp": Points(((-2, Fraction(7, 10)), (Fraction(1, 10), -1)), of_difference=True),
    },
)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(content):
        Path("mine.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_template("mine.toml")

    return load


def test_every_key_is_read_exactly(load):
    template = load(EVERY_KEY)
    assert template == EVERY_FIELD
    assert template.rule == "B36/S23"


def test_the_name_defaults_to_the_stem(load):
    assert load("z = 1") == Template(name="mine", z=1)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(EVERY_KEY.encode("utf-8-sig"), id="bom"),
        pytest.param(EVERY_KEY.encode("utf-16"), id="utf-16"),
        pytest.param(("\ufeff" + EVERY_KEY).encode("utf-16-be"), id="utf-16-be"),
        pytest.param(EVERY_KEY.replace("\n", "\r\n"), id="crlf"),
        pytest.param(EVERY_KEY.replace("\n", "\r"), id="cr"),
        pytest.param(b"# R\xf3ska\x85 \x81\n" + EVERY_KEY.encode(), id="legacy-comment"),
    ],
)
def test_encodings_read_like_a_clean_file(load, content):
    assert load(content) == EVERY_FIELD


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("format = 1", "format = 3\nnovelty = 3", 1, "format 3.*upgrade"),
        ("format = 1", "format = true", 1, "whole number"),
        ('"all"', "3", 2, "text in quotes"),
        ("[0, 0, 0]]", "[0, 0]]", 4, "square.*row 3"),
        ('["step", [', '["stpe", [', 4, r"A\[1\]\[0\].*did you mean 'step'"),
        ("[0, 0, 0]]", "[0, true, 0]]", 4, r"A\[2\]\[1\] must be a number"),
        ("[0, 0, 0]]", "[0, 0 0]]", 6, "not valid TOML.*comma"),
        ("[[128]]", "[[128.5]]", 7, "between -128 and 128"),
        ("[[128]]", "[1, 2, 3]", 7, "list of rows"),
        ("[[128]]", "[[\u22121]]", 7, "retype the minus sign"),
        ("B = ", "B =\xa0", 7, "retype the no-break space"),
        ("B =", "b =", 7, "unknown key 'b'; did you mean 'B'"),
        ("-0.30000000000000000001", "false", 8, "must be a number"),
        ("-0.30000000000000000001", "nan", 8, "finite"),
        ("-0.30000000000000000001", "1e999999999", 8, "digits"),
        ("-0.30000000000000000001", "0,3", 8, "numbers like 0.5"),
        ("-0.30000000000000000001", "[0.3]", 8, r"not \[0.3\]"),
        ('"binary"', '"gray"', 9, "did you mean 'grey'"),
        ('"binary"', "binary", 9, "quotes"),
        ("initial = 0.5", "initial = 2", 10, "between -1 and 1"),
        ("initial = 0.5", "initial = true", 10, "or a number"),
        ("boundary =", "boundry =", 11, "did you mean 'boundary'"),
        ("boundary =", "qqq =", 11, "the keys here are format, name"),
        ("time_step = 0.25", "time_step = 0.3", 13, "time step"),
        ("steps = 10", "steps = true", 15, "whole number"),
        ("steps = 10", "z = 1", 15, "each key.*once"),
        ("23/36", "B3/S29", 16, "9 neighbours"),
        ("pieces =", "peices =", 19, "did you mean 'pieces'"),
        ("at = 1,", "at = 1, to = 2,", 20, "a point and a range"),
        ("at = 1,", "at = true,", 20, "must be a number"),
        ("from = -0.275", "form = -0.275", 21, "did you mean 'from'"),
        ("from = -0.275", "from = 0.6", 21, "backwards"),
        (", value = -1", "", 22, "no value"),
        ("value = 3", "value = 300", 23, "between -128 and 128"),
        ("{ from = 0.75, value = 3 }", "[0.75, 3]", 23, "a piece must look like"),
        ("otherwise = -2", "otherwise = true", 25, "must be a number"),
        ("otherwise = -2", "points = [[0, 0]]", 18, "both pieces and points"),
        ("points = [[-2, 0.7], [0.1, -1]]", "", 27, "neither pieces nor points"),
        ('"difference"', '"sum"', 28, "only be 'difference'"),
        ('of = "difference"', "otherwise = 1", 28, "never apply"),
        ('of = "difference"', "z = 1", 28, r"move it above the first \[functions"),
        ("[0.1, -1]]", "[-2, -1]]", 29, "must increase"),
        ("[0.1, -1]]", "\n[0.1, -1, 4]]", 30, r"pair \[x, y\]"),
        ("[0.1, -1]]", "[0.1, -1]", 29, "Unclosed"),
    ],
)
def test_a_fault_is_refused_with_its_line(load, old, new, line, words):
    assert EVERY_KEY.count(old) == 1
    with pytest.raises(InputError, match=rf"^mine\.toml:{line}: .*{words}"):
        load(EVERY_KEY.replace(old, new))


@pytest.mark.parametrize(
    "text",
    [
        pytest.param('description = """\nz = 1 " \\""" ["""""\nz = 999 # HERE', id="in-text"),
        pytest.param("name = '''\n''z = 1'''\n# z = [\n'z' = 999 # HERE", id="in-literal"),
        pytest.param(
            "[[functions.f.pieces]]\nvalue = 1\n[[functions.f.pieces]] # HERE\nvalue = 999",
            id="repeated-tables",
        ),
        pytest.param(
            'functions.f.pieces = []\nfunctions . "g.h".pieces = []\n'
            'functions."g.h".otherwise = 999 # HERE',
            id="dotted-keys",
        ),
        pytest.param(
            "[functions]\nf = { points = [\n[0, 0], # ]\n[1, 999], # HERE\n] }", id="inline-table"
        ),
    ],
)
def test_the_line_is_found_in_every_style_of_toml(load, text):
    line = text[: text.index("HERE")].count("\n") + 1
    with pytest.raises(InputError, match=rf"^mine\.toml:{line}: .*999"):
        load(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param("# nothing\n", "empty", id="empty"),
        pytest.param(b"\x89PNG\r\n\x1a\n\0\0", "binary data.*TOML", id="picture"),
        pytest.param("functions = 3", "functions.NAME", id="functions-not-a-table"),
        pytest.param("[functions]\npieces = []", "functions.NAME", id="nameless-function"),
        pytest.param("z = " + "9" * 5000, "digits", id="long-integer"),
        pytest.param("z = 0x" + "f" * 5000, "digits", id="long-hexadecimal"),
        pytest.param("z = 1e" + "9" * 30, "digits", id="long-exponent"),
        pytest.param("A = " + "[" * 5000, "nest", id="deep-brackets"),
    ],
)
def test_a_file_that_is_no_template_is_refused(load, text, words):
    with pytest.raises(InputError, match=rf"^mine\.toml:.*{words}"):
        load(text)


def test_a_file_past_the_text_limit_is_refused(tmp_path):
    path = tmp_path / "huge.toml"
    path.write_bytes(b"z = 1 #".ljust((256 << 20) + 1))
    with pytest.raises(InputError, match="256 MiB"):
        load_template(path)
    path.unlink()


def test_each_library_template_loads_under_its_own_name():
    assert "life" in template_names()
    assert [load_template(name).name for name in template_names()] == template_names()


def test_a_file_does_not_hide_a_library_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("life").write_text("z = 1")
    assert load_template("life").rule == "B3/S23"
    assert load_template("./life").z == load_template(Path("life")).z == 1


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(InputError, match=r"did you mean 'life'\? Run `dtcnn list`"):
        load_template("lfie")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.toml"):
        load_template(str(tmp_path / "absent.toml"))


def test_the_manuals_examples_load(load):
    manual = (Path(__file__).parents[2] / "docs" / "templates.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert [load(example).name for example in examples] == ["rim", "denoise", "trail"]
