"""Running programs: against the plain interpreter, on every engine, and when they never end."""

import pickle
import random

import numpy as np
import pytest

from cnn_model import DtcnnWarning, InputError, Network, Program, load_program, load_template
from cnn_model.programs import calling
from cnn_model.running import engine
from random_programs import random_program
from support import count_neighbours, random_cells

BINARY = {"picture": "binary"}
CELLS = random_cells(9, 7)


@pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_the_model_agrees_with_the_plain_interpreter(seed, stream):
    case = random_program(seed, stream=stream)
    engines = ["reference", "auto", *["fast"] * (seed == 1)]  # which compiles for each template
    runs = [case.program.run(case.picture, inputs=case.inputs, engine=each) for each in engines]
    for run in runs:
        assert run.levels.tolist() == case.expected, case.program.text
        assert {name: each.levels.tolist() for name, each in run.pictures.items()} == case.pictures
        assert run.steps == runs[0].steps


def outcome(program, cells, other, engine):
    try:
        run = program.run(cells, inputs={"other": other}, engine=engine)
    except InputError as error:
        return str(error)
    return run.levels.tolist(), run.steps


@pytest.mark.parametrize("seed", range(6))
def test_packed_calls_agree_with_the_reference(seed):
    """On whole weights, which mostly keep a picture binary, and now and then do not."""
    draw = random.Random(seed)

    def matrix():
        share = draw.choice([0, 0.2, 0.5])
        return [[draw.randint(-2, 2) * (draw.random() < share) for _ in "..."] for _ in "..."]

    for number in range(30):
        template = {"A": matrix(), "B": matrix(), "z": draw.randint(-2, 2)}
        template["output"] = draw.choice(["sign", "sign", "saturate"])
        template["input"] = draw.choice(["binary", "grey"])
        keywords = {
            "boundary": ['"wrap"', '"zero-flux"', -1, 1, 0],
            "initial": ["other", 0, 0.5, 1, -1, None],
            "mask": ["other", 1, None, None, None],
            "bias_map": ["other", 0.5, None, None, None],
            "steps": [1, 2, 3, 3, 3, None],
        }
        chosen = {key: draw.choice(values) for key, values in keywords.items()}
        call = ", ".join(f"{key}={value}" for key, value in chosen.items() if value is not None)
        program = Program(
            f"result = t({draw.choice(['picture'] * 5 + ['0.25'])}, {call})",
            inputs={"picture": "binary", "other": "binary"},
            templates={"t": template},
            signal_frac=draw.choice([1, 7, 14]),
        )
        size = draw.choice([1, 2, 5, 62, 63, 64, 65, 126, 127]), draw.choice([1, 2, 4])
        size = size if chosen["steps"] else (min(size[0], 5), size[1])
        pictures = random_cells(*size, number), random_cells(*size, number + 99)
        assert outcome(program, *pictures, "auto") == outcome(program, *pictures, "reference")


def test_a_board_of_several_strips_is_packed_rightly():
    cells = random_cells(1100, 1000, density=0.7)
    program = Program('result = edge(picture, steps=1, boundary="wrap")', inputs=BINARY)
    assert np.array_equal(program.run(cells).levels, program.run(cells, engine="reference").levels)


def test_binary_calls_stay_packed_and_the_reference_never_packs(monkeypatch):
    skeleton = load_program("skeleton")
    with monkeypatch.context() as patch:
        patch.delattr(calling, "EngineChoice")
        packed = skeleton.run(CELLS)
    monkeypatch.delattr(calling, "BitEngine")
    assert np.array_equal(skeleton.run(CELLS, engine="reference").levels, packed.levels)


@pytest.mark.parametrize("length", [", steps=1", ""])
def test_many_short_calls_move_to_a_kernel(monkeypatch, length):
    chosen, choose = [], engine.EngineChoice.for_generations

    def noting(choice, generations):
        chosen.append(choose(choice, generations))
        return chosen[-1]

    program = Program(f"for _ in range(40):\n    result = grey_edge(picture{length})")
    grey = np.random.default_rng(0).uniform(-1, 1, (6, 6))
    expected = program.run(grey, engine="reference")
    monkeypatch.setattr(engine, "_PLAIN_TERMS", 10**6)
    monkeypatch.setattr(engine, "_COMPILED", set())
    monkeypatch.setattr(engine.EngineChoice, "for_generations", noting)
    run = program.run(grey)
    assert (run.levels.tolist(), run.steps) == (expected.levels.tolist(), expected.steps)
    assert [isinstance(each, engine.ReferenceEngine) for each in (chosen[0], chosen[-1])] == [
        True,
        False,
    ]


@pytest.mark.parametrize("length", ["", ", steps=300"])
def test_a_long_wave_moves_from_bits_to_a_kernel(monkeypatch, length):
    line, marks = np.zeros((2, 9, 400), bool)
    line[4], marks[4, 0] = True, True
    monkeypatch.delattr(engine, "ReferenceEngine")
    monkeypatch.delattr(calling.BitEngine, "result")
    text, inputs = f"result = recall(picture, initial=marks{length})", BINARY | {"marks": "binary"}
    run = Program(text, inputs=inputs).run(line, inputs={"marks": marks}, engine="fast")
    assert (run.steps, run.alive.sum()) == ((300, 301) if length else (400, 400))


@pytest.mark.parametrize("name", ["life", "life-layers", "fill-holes", "diffuse", "turing"])
def test_one_call_is_a_run_of_the_network(name):
    template, steps = load_template(name), None if name == "fill-holes" else 5
    text = f"result = {name.replace('-', '_')}(picture{f', steps={steps}' if steps else ''})"
    run, expected = Program(text).run(CELLS), Network(template).run(CELLS, steps=steps)
    assert (run.levels.tolist(), run.steps) == (expected.levels.tolist(), expected.steps)


def test_the_programs_boundary_yields_to_a_calls():
    text = 'ring = life(picture, steps=2)\nresult = life(picture, steps=2, boundary="dead")'
    run = Program(text, inputs=BINARY, boundary="wrap").run(CELLS)
    assert np.array_equal(run.pictures["ring"].alive, count_neighbours(CELLS, 1, "wrap"))
    assert np.array_equal(run.alive, count_neighbours(CELLS, 1))


def test_frames_follow_the_assignments():
    program = Program("a = ~(picture & 1)\nfor _ in range(2):\n  a ^= 1\nresult = a", inputs=BINARY)
    frames = list(program.frames(CELLS))
    places = [("picture", None), ("a", 1), ("a", 3), ("a", 3), ("result", 4)]
    assert [(frame.name, frame.line) for frame in frames] == places
    assert np.array_equal([each.alive for each in frames], [CELLS, ~CELLS, CELLS, ~CELLS, ~CELLS])
    run = program.run(CELLS)
    assert (run.statements, run.steps, list(run.pictures)) == (4, 5, ["picture", "a", "result"])


GLIDER = np.pad(np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], bool), (0, 17))
ENDLESS = [
    ("result = flip(picture)", CELLS, "line 2: flip oscillates with period 2; give .* steps=N"),
    ('result = life(picture, boundary="wrap")', GLIDER, "line 2: life oscillates with period 80"),
    ("while changing(result):\n result = ~result", CELLS, "line 2: the loop never ends.*range"),
    ("while any(result):\n other = result", CELLS, "line 2: the loop never ends"),
    ("for _ in range(2):\n while any(1):\n  result = 0", CELLS, "line 3: the loop never ends"),
]


@pytest.mark.parametrize("how", ["reference", "auto"])
@pytest.mark.parametrize(("text", "cells", "message"), ENDLESS)
def test_what_never_ends_is_stopped_at_its_line(text, cells, message, how):
    program = Program(f"result = picture\n{text}", inputs=BINARY, templates={"flip": {"A": [[-1]]}})
    with pytest.raises(InputError, match=message):
        program.run(cells, engine=how)
    with pytest.raises(InputError, match=message):
        list(program.frames(cells, engine=how))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("result = drift(picture)", "line 1: drift has not settled after 1,000 generations"),
        (
            "result = picture\nwhile changing(result):\n result = drift(result, steps=1)",
            "line 2: the loop has not ended after 1,000 rounds",
        ),
    ],
)
def test_a_cycle_too_long_to_find_runs_out_of_patience(text, message):
    drift = {"A": [[1, 0, 0], [0, 0, 0], [0, 0, 0]], "boundary": "wrap"}  # a period of 31 * 32
    with pytest.raises(InputError, match=message):
        Program(text, inputs=BINARY, templates={"drift": drift}).run(random_cells(31, 32))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "takes the picture 'b': add --input b=FILE"),
        ({"inputs": {"b": CELLS, "c": CELLS}}, "no further input 'c'; it has a, b"),
        ({"inputs": {"a": CELLS, "b": CELLS}}, "it is the first"),
        ({"inputs": {"b": CELLS.T}}, "'b' is 7x9, but 'a' is 9x7"),
        ({"inputs": [CELLS]}, "must be a dict"),
        ({"inputs": {"b": CELLS}, "engine": "quick"}, "engine must be one of"),
        ({"inputs": {"b": CELLS}, "threads": 0}, "threads must be"),
        ({"inputs": {"b": CELLS}, "progress": 3}, "progress must be a function"),
    ],
)
def test_bad_arguments_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        Program("result = a & b", inputs={"a": "binary", "b": "binary"}).run(CELLS, **keywords)


def test_a_call_that_rounding_spoils_is_warned_of():
    with pytest.warns(DtcnnWarning, match="outline.toml:7: in diffuse, the weights of A add up"):
        load_program("outline", weight_frac=1).run(CELLS)


def test_a_program_goes_to_other_processes_and_to_notebooks():
    program = load_program("hysteresis", description="<b>")
    copy = pickle.loads(pickle.dumps(program))
    assert copy == program
    assert np.array_equal(copy.run(CELLS).levels, program.run(CELLS).levels)
    html = program._repr_html_()
    assert all(part in html for part in ("&lt;b&gt;", "picture &gt; low", "high = 0.5", "<table"))
    assert "9x7 cells" in program.run(CELLS)._repr_html_()
