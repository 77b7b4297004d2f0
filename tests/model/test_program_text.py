"""A program's text and file: what is refused, at which line, and what loads back."""

import re
import shutil
import time
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cnn_model import (
    InputError,
    Network,
    Program,
    load_program,
    load_template,
    program_names,
    save_template,
)
from cnn_model.programs.files import parse_program, program_toml
from cnn_model.templates.toml_writer import multiline
from random_programs import random_program
from support import DATA, random_cells

HEAD = "parameters = { level = 0.1 }\n# a comment\n"
QUICK = settings(max_examples=300, deadline=None, derandomize=True, database=None)


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse_program(text, Path("p.toml"))
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("result = erod(picture)", 1, "no template is called 'erod'; did you mean 'erode'?"),
        ("result = zzz(picture)", 1, "define it in [templates.zzz]"),
        ("result = skeleton(picture)", 1, "that is a program, so copy its lines"),
        ("a = 1\nresult = pictur", 2, "no picture is called 'pictur'; did you mean 'picture'?"),
        ("result = a\na = picture", 1, "'a' is used before it is set; set it on an earlier line"),
        ("while any(picture):\n a = 1\nresult = a", 3, "only in a loop that may not run; set it"),
        ("a = 1\nresult = recall(picture)", 2, "add initial=PICTURE"),
        ("result = masked_wave(picture)", 1, "add mask=PICTURE"),
        ("result = poisson(picture)", 1, "add bias_map=PICTURE"),
        ("a = 1\nb = a", 2, "result is never set; end the program with result = PICTURE"),
        ("while any(picture):\n result = 1", 2, "result may not be set"),
        ("result = erode(\n picture,\n step=1)", 3, "did you mean 'steps'?"),
        ("result = erode(picture, 1)", 1, "takes one picture"),
        ("result = erode(picture, steps=1.5)", 1, "steps must be a whole number"),
        ("result = erode(picture, turn=level)", 1, "turn must be a whole number"),
        ("result = erode(picture, boundary=wrap)", 1, "in quotes"),
        ("result = erode(picture, bias=levl)", 1, "did you mean 'level'?"),
        ("result = level", 1, "may stand only as bias= or in a comparison"),
        ("level = picture", 1, "cannot hold a picture"),
        ("result = 2", 1, "between -1 and 1"),
        ("result = picture and picture", 1, "write &, | and ~"),
        ("result = picture >= 0", 1, "by > or <"),
        ("result = picture > 0 & picture", 1, "write (a > 0) & b"),
        ("erode(picture)", 1, "goes nowhere"),
        ("a = 1\nif a:\n result = 1", 2, "is not a program's statement"),
        ("for i in range(1, 3):\n result = 1", 1, "range(N)"),
        ("for i in range(2):\n result = i", 2, "only as turn="),
        ("while any(picture):\n for _ in range(0):\n  a = 1", 1, "the loop does nothing"),
        ("a = 1\nresult = (a", 2, "never closed"),
        ("a = 1\n  result = a", 2, "unexpected indent"),
    ],
)
def test_a_fault_in_the_text_gives_the_file_the_line_and_the_mend(text, line, words):
    message = refusal(f'{HEAD}program = """\n{text}\n"""\n')
    assert message.startswith(f"p.toml:{line + 3}: ")
    assert words in message


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("written", "line"),
    [
        ('"""\na = 1\n\nresult = bad\n"""', 6),
        ('"""a = 1\nresult = bad"""', 4),
        ("'''\na = 1  # \\n\nresult = bad\n'''", 5),
        ("'result = bad'", 3),
        ('"a = 1\\nb = 1\\nresult = bad"', 3),
        ('"""\na = 1\\nb = 1\\u000Ac = 1\\r\\nd = 1\nresult = bad\n"""', 5),
        ('"""\\\n  a = \\\n\n  1\nresult = bad\n"""', 7),
        ('"""\na = 1\n\\\n\nresult = bad\n"""', 7),
        ('"""\na = 1  # \\\\n ""\nresult = bad\n"""', 5),
        ('"""\n    a = 1\n    result = bad\n    """', 5),
    ],
)
def test_the_line_is_the_files_however_the_text_is_quoted(written, line, end):
    text = f"{HEAD}program = {written}\n".replace("\n", end)
    assert refusal(text).startswith(f"p.toml:{line}: no picture is called 'bad'")


@pytest.mark.parametrize(
    ("keys", "line", "words"),
    [
        ("input = 'grey'", 2, "move it below [templates.NAME]"),
        ("paramters = {}", 2, "did you mean 'parameters'?"),
        ("format = 3", 2, "upgrade dtcnn"),
        ("inputs = ['picture']", 2, "must be a table"),
        ("inputs = {}", 2, "1 to 8 inputs, not 0"),
        ("[inputs]\npicture = 'grey'\nb = 'gray'", 4, "did you mean 'grey'?"),
        ("[inputs]\n'a b' = 'grey'", 3, "use letters, digits and _"),
        ("[parameters]\npicture = 1", 3, "is an input too"),
        ("[parameters]\nlevel = 'high'", 3, "must be a number"),
        ("signal_frac = 20", 2, "from 1 to 14"),
        ("boundary = 'round'", 2, "boundary must be"),
        ("templates = 3", 2, "must be a table"),
        ("templates = { t = 'x.tem' }", 2, 'file = "NAME.tem"'),
        ("[templates.t]\nz = 1\nB = [[1, 2]]", 4, "B must be square"),
        ("[templates.t]\nz = 1\n[templates.t.functions.f]\npoints = 3", 5, "points"),
        ("[templates.t]\nfile = 'absent.toml'", 3, "absent.toml: No such file"),
        ("[templates.t]\nfile = 'a.tem'\nz = 1", 4, "cannot stand beside file"),
        ("[templates.t]\nfile = 3", 3, "file must be a path"),
    ],
)
def test_a_bad_key_gives_its_line(keys, line, words):
    message = refusal(f"program = 'result = picture'\n{keys}\n")
    assert message.startswith(f"p.toml:{line}: ")
    assert words in message


@pytest.mark.parametrize("table", ["inputs", "parameters", "templates.t"])
def test_text_that_fell_into_a_table_is_pointed_out(table, tmp_path):
    (path := tmp_path / "p.toml").write_text(f"[{table}]\nprogram = 'result = picture'\n")
    for load in (load_template, load_program):
        with pytest.raises(InputError, match=r"p.toml:\d: .* above the first \[table\]"):
            load(path)


def test_a_result_that_is_only_an_input_is_not_set():
    with pytest.raises(InputError, match="result is never set"):
        Program("", inputs={"result": "grey"})


def test_the_order_of_the_inputs_tells_programs_apart():
    one, other = (Program("result = a", inputs=dict.fromkeys(o, "grey")) for o in ("ab", "ba"))
    assert one != other


def nested(depth, count=1):
    heads = "".join(f"{' ' * n}for _ in range({count}):\n" for n in range(depth))
    return f"{heads}{' ' * depth}result = picture\n"


LIMITS = {
    "1,000 statements": "result = erode(picture, bias=1, initial=0, boundary=0)\n" * 1001,
    "8 deep": nested(9),
    "10^8 rounds": nested(3, 1000),
    "4,000 calls": "result = ~~~~~~~~picture\n" * 600,
    "200,000 characters": "#" * 200_001,
    "too deeply": f"result = {'~' * 5000}picture",
    "too many digits": f"result = picture > 0x{'f' * 9000}",
}


@pytest.mark.parametrize("words", LIMITS)
def test_a_limit_is_met_at_once(words):
    start = time.process_time()
    with pytest.raises(InputError, match=re.escape(words)):
        Program(LIMITS[words])
    assert time.process_time() - start < 2


def test_the_limits_themselves_are_allowed():
    Program("result = picture\n" * 1000)
    Program(nested(8, 10))
    inputs = dict.fromkeys("abcdefgh", "grey")
    Program("result = a", inputs=inputs)
    with pytest.raises(InputError, match="1 to 8 inputs, not 9"):
        Program("result = a", inputs=inputs | {"i": "grey"})


@pytest.mark.parametrize(
    "place",
    ["{}", "result = {}", "result = erode(picture, bias={})", "for _ in range({}):\n result = 1"],
)
def test_text_is_never_executed(place, tmp_path):
    with pytest.raises(InputError):
        Program(place.format(f"open({str(tmp_path / 'ran')!r}, 'w').write('')"))
    assert not list(tmp_path.iterdir())


ODD = [
    "i",
    "_",
    "level",
    "result",
    "nothing",
    "1e999",
    "2j",
    "True",
    "None",
    "...",
    "'wrap'",
    "b''",
    "f'{picture}'",
    "()",
    "[1]",
    "{}",
    "-0.0",
    "--1",
    "1_0",
    "é",
    "picture.x",
    "picture[0]",
    "(a:=1)",
    "*picture",
    "**picture",
    "99999999999999999999999",
    "range",
    "any",
]
ATOMS = st.sampled_from(["picture"] * 30 + ["0", "1", "-1", "0.5", "2"] * 3 + ODD)
KEYWORDS = st.sampled_from(["initial", "mask", "bias_map", "steps", "boundary", "bias", "turn"])
CALLEES = st.sampled_from(["erode", "recall", "life_layers", "poisson", "range", "eval", "not "])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from([*"&|^<>+", "==", "or"]), inner),
        st.builds("~{}".format, inner),
        st.builds("{}({})".format, CALLEES, inner),
        st.builds("{}({}, {}={})".format, CALLEES, inner, KEYWORDS, inner),
    ),
    max_leaves=4,
)
FORMS = ["result = {}"] * 8 + ["picture ^= {}", "a = b = {}", "a: {}", "{}", "{} = 1", "del {}"]
HEADS = ["for i in range({}):", "while any({}):", "while changing({}):", "while {}:", "if {}:"]
STATEMENTS = st.recursive(
    st.builds(str.format, st.sampled_from(FORMS), EXPRESSIONS),
    lambda inner: st.one_of(
        st.builds("{}\n{}".format, inner, inner),
        st.builds(
            lambda head, test, body: f"{head.format(test)}\n{body}".replace("\n", "\n "),
            st.sampled_from(HEADS),
            EXPRESSIONS,
            inner,
        ),
    ),
    max_leaves=3,
)


@QUICK
@given(st.one_of(STATEMENTS, STATEMENTS, st.text(st.characters(), max_size=30)))
def test_any_text_gives_a_program_or_the_projects_error(text):
    try:
        program = Program(text, parameters={"level": 0.1})
    except InputError as error:
        assert re.match(r"line \d+: ", str(error))
    else:
        assert parse_program(program_toml(program), Path("p.toml")) == program


@QUICK
@given(st.sampled_from(program_names()), st.data())
def test_any_slip_in_a_file_gives_a_program_or_the_projects_error(name, data):
    text = program_toml(load_program(name))
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
    text = text[:at] + data.draw(st.text("\"'\\\n\r\0 =[]{},.#-1aé", max_size=3)) + text[at + cut :]
    try:
        parse_program(text, Path("p.toml"))
    except InputError as error:
        assert str(error).startswith("p.toml:")


@QUICK
@given(st.text('"\\\n\r\t\0 a\u2028'))
def test_any_text_is_written_so_that_it_reads_back(text):
    assert tomllib.loads(f"key = {multiline(text)}") == {"key": text}


def test_a_saved_program_loads_back_equal(tmp_path):
    own = {name: load_template(name) for name in ("life", "life-layers", "anisotropic", "poisson")}
    programs = [
        *map(load_program, program_names()),
        load_program("outline", parameters={"level": "-0.3"}, boundary="dead", signal_frac=5),
        Program("result = life_layers(picture)", templates=own, weight_frac=9, boundary=0.25),
    ]
    for program in programs:
        save_template(tmp_path / "saved.toml", program)
        assert load_program(tmp_path / "saved.toml") == program


@pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
@pytest.mark.parametrize("seed", range(4))
def test_a_saved_random_program_gives_the_same_picture(seed, tmp_path):
    case = random_program(seed, stream=True, size=(4, 3))
    save_template(tmp_path / "saved.toml", case.program)
    program = load_program(tmp_path / "saved.toml", rounding=case.program.rounding)
    assert program.run(case.picture, inputs=case.inputs).levels.tolist() == case.expected


@pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
def test_files_are_found_beside_the_program_and_saved_inline(tmp_path):
    (folder := tmp_path / "own").mkdir()
    (folder / "old.tem").write_text("NEIGHBORHOOD 0\nFEEDBACK\n2\nCURRENT -0.5\n")
    save_template(folder / "grow.toml", load_template("dilate"))
    (folder / "p.toml").write_text(
        "program = 'result = erode(picture)'\n"
        "templates = { erode.file = 'grow.toml', old.file = 'old.tem' }"
    )
    program, cells = load_program(folder / "p.toml"), random_cells(8, 6, density=0.1)
    assert (program.run(cells).alive == Network(load_template("dilate")).run(cells).alive).all()
    shutil.rmtree(folder)
    save_template(tmp_path / "whole.toml", program)
    assert load_program(tmp_path / "whole.toml") == program


def test_the_word_lengths_are_the_largest_that_the_calls_ask_for():
    assert Program("result = poisson(picture, bias_map=0)").format.signal_frac == 14
    assert Program("result = picture", templates={"t": {"signal_frac": 12}}).format.signal_frac == 7


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: load_template("skeleton"), "use load_program"),
        (lambda: load_program("life"), "use load_template"),
        (lambda: load_program("B3/S23"), "use load_template"),
        (lambda: load_program(DATA / "templates/life-tight-window.toml"), "load_template"),
        (lambda: load_program("skelton"), "did you mean 'skeleton'"),
        (lambda: load_program("absent.toml"), "check the program's path"),
        (lambda: load_program(None), "must be a path"),
        (lambda: load_program("outline", level=1), r"give parameters=\{'level': VALUE\}"),
        (lambda: load_program("outline", parameters={"levl": 1}), "did you mean 'level'"),
        (lambda: Network(load_program("skeleton")), r"program.run\(board\)"),
        (lambda: save_template("p.tem", load_program("holes")), "must end in .toml"),
    ],
)
def test_a_mistake_in_python_names_the_way_out(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
