"""Frame engines and the universal machine on a board, through its serial pins."""

from pathlib import Path

import numpy as np
import pytest

from cnn_hdl import Frame
from cnn_model import InputError, Network, Program, ToolError, load_program, load_template
from cnn_sim import MismatchError, run_on_board, verify_on_board
from simulated_board import Noisy, framed, simulated_board
from support import count_neighbours, edit, life, random_cells

heavy = pytest.mark.heavy
ON_BOARD = "--port port -o end.npy --json"


def greys(width, height, seed=0):
    """Eighths, which every format here holds exactly."""
    return np.random.default_rng(seed).integers(-8, 9, (height, width)) / 8


def flooded(picture, low=0, high=0.5):
    """Hysteresis, by growing the strong pixels through the weak ones."""
    reached = picture > high
    for _ in range(picture.size):
        around = np.pad(reached, 1)
        beside = around[:-2, 1:-1] | around[2:, 1:-1] | around[1:-1, :-2] | around[1:-1, 2:]
        reached, before = (reached | beside) & (picture > low), reached
        if np.array_equal(reached, before):
            break
    return reached


def bars(width, height):
    """Thick enough for `skeleton` to have work to do."""
    rows, columns = np.mgrid[:height, :width]
    return (rows % 9 < 4) | (columns % 13 < 3)


def board_with(design, folder, **options):
    return simulated_board(design, folder, "ulx3s-85f", poll_bits=800, **options)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """One for many tests. It was generated for none of their programs."""
    design = Frame(Network(load_template("edge")), width=8, height=6, programmable=True)
    with board_with(design, tmp_path_factory.mktemp("machine"), simulator="verilator") as port:
        yield port


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    design = Frame(life(boundary="wrap"), width=6, height=5, fuse=True)
    with board_with(design, tmp_path_factory.mktemp("engine")) as port:
        yield port


def test_one_machine_runs_two_programs_at_two_sizes(plug, tmp_path):
    """Few bits and short programs keep Icarus quick."""
    differing = Program("result = a ^ b", inputs={"a": "binary", "b": "binary"}, signal_frac=3)
    dark = Program("result = picture > 0.25", inputs={"picture": "grey"}, signal_frac=3)
    generated = Network(load_template("edge"), signal_frac=3)
    design = Frame(generated, width=4, height=3, programmable=True, memories=3)
    first, second = (random_cells(3, 2, seed) for seed in (1, 2))
    with board_with(design, tmp_path) as port:
        plug(port)
        result = run_on_board(dark, greys(4, 3), "port")
        report = verify_on_board(differing, first, "port", inputs={"b": second})
    assert np.array_equal(result.alive, greys(4, 3) > 0.25)
    assert np.array_equal(report.board.alive, first ^ second)


@heavy
def test_the_commands_load_one_program_after_another(dtcnn, machine, plug):
    plug(machine)
    np.save("bars.npy", np.where(bars(8, 6), 1.0, -1.0))
    np.save("greys.npy", greys(7, 5))
    thinned = load_program("skeleton").run(bars(8, 6)).alive
    assert 0 < thinned.sum() < bars(8, 6).sum()
    for command in ("run", "verify"):
        assert dtcnn(command, "skeleton bars.npy", ON_BOARD).code == 0
        assert np.array_equal(np.load("end.npy") > 0, thinned)
        assert dtcnn(command, "hysteresis greys.npy --set high=0.75", ON_BOARD).code == 0
        assert np.array_equal(np.load("end.npy") > 0, flooded(greys(7, 5), high=0.75))


@heavy
def test_the_machine_runs_a_template_for_a_length(dtcnn, machine, plug):
    plug(machine)
    Path("left.toml").write_text(
        'input = "binary"\ninitial = "input"\noutput = "sign"\nboundary = "wrap"\n'
        "A = [[0, 0, 0], [0, 0, 1], [0, 0, 0]]\n"
    )
    for command, steps in (("run", 4), ("verify", 1), ("run", 0)):
        result = dtcnn(command, f"left.toml --random 0.4 --size 6x5 --steps {steps}", ON_BOARD)
        assert (result.code, result.json.get("steps")) == (0, steps), result.out
        assert np.array_equal(np.load("end.npy") > 0, np.roll(random_cells(6, 5), -steps, 1))


@heavy
def test_the_machine_takes_a_second_picture_and_settles(machine, plug):
    plug(machine)
    shapes, seed = np.zeros((2, 4, 7), bool)
    shapes[:, :2] = shapes[1:, 4:] = seed[3, 6] = True
    result = run_on_board(Network(load_template("recall")), shapes, "port", initial=seed)
    assert np.array_equal(result.alive, shapes & (np.arange(7) > 3))
    assert (result.settled, result.steps) == (True, None)


@heavy
def test_a_loop_that_never_ends_is_named(machine, plug):
    plug(machine)
    text = "result = picture\nwhile changing(result):\n    result = ~result"
    with pytest.raises(InputError, match=r"(?s)line 2.*the board gave up"):
        run_on_board(Program(text, inputs={"picture": "binary"}), bars(3, 3), "port")


@heavy
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run skeleton --random 0.4 --size 9x6", "to 8x6, and the picture is 9x6"),
        ("run median --random 0.4 --size 4x4", "cannot take 'median'"),
        ("run skeleton --random 0.4 --size 4x4 --signal-frac 3", "add --signal-frac"),
        ("verify skeleton --size 4x4 --arch frame", "leave out --arch"),
        ("verify edge --size 4x4 -o end.gif", "write a still picture"),
    ],
)
def test_what_the_machine_cannot_take(command, message, dtcnn, machine, plug):
    plug(machine)
    result = dtcnn(command, "--port port")
    assert (result.code, message in result.err) == (2, True), result.err


@heavy
@pytest.mark.parametrize(("place", "lost"), [(60, False), (60, True), (600, False)])
def test_a_damaged_load_is_named_and_the_machine_recovers(place, lost, machine, plug):
    program, picture = load_program("hysteresis"), greys(8, 6)
    plug(Noisy(machine, "to", place, lambda byte: [] if lost else [byte ^ 16]))
    with pytest.raises(ToolError, match="reached the board damaged"):
        run_on_board(program, picture, "port")
    plug(machine)
    assert np.array_equal(run_on_board(program, picture, "port").alive, flooded(picture))


@heavy
def test_the_built_in_pictures_on_the_machine(dtcnn, machine, plug):
    plug(machine)
    result = dtcnn("verify hysteresis --port port")
    assert (result.code, "built-in pictures of 8x6" in result.out) == (0, True)


@heavy
def test_a_machine_of_128x128_runs_two_programs(plug, tmp_path):
    skeleton, thick, picture = load_program("skeleton"), bars(128, 128), greys(128, 128)
    design = Frame(skeleton, width=128, height=128, programmable=True)
    with board_with(design, tmp_path, simulator="verilator") as port:
        plug(port)
        first = verify_on_board(load_program("hysteresis"), picture, "port")
        second = verify_on_board(skeleton, thick, "port")
    assert np.array_equal(first.board.alive, flooded(picture))
    assert np.array_equal(second.board.alive, skeleton.run(thick).alive)


def test_the_frames_are_as_the_manual_gives_them(engine):
    def ask(request, size=0):
        engine.write(framed(request))
        reply = engine.read(12 + size)
        assert (reply, reply[:3], reply[-3]) == (framed(reply[:-2]), b"\x06\xff\xff", 0)
        return reply[9:-3]

    ask(b"X")
    ask(b"W\x78\x56\x34\x12\x08\x00")  # STEPS
    assert ask(b"Q\x08\x00", 4) == b"\x78\x56\x34\x12"
    pixels = np.where(random_cells(6, 5), 128, -128).astype("<i2").tobytes()
    ask(b"F\x05\x00")
    ask(b"P" + pixels.ljust(128, b"\0") + bytes([len(pixels)]))
    ask(b"F\x05\x00")
    ask(b"W\x04\x00\x00\x00\x00\x00")  # CONTROL: send
    assert ask(b"G" + bytes([len(pixels), 0]), len(pixels)) == pixels


@heavy
def test_a_fixed_engine_runs_its_own_template(dtcnn, engine, plug):
    plug(engine)
    result = dtcnn("verify life --random 0.4 --size 6x5 --boundary wrap --generations 2", ON_BOARD)
    expected = [count_neighbours(random_cells(6, 5), n, "wrap") for n in range(3)]
    assert (result.code, result.json["population"]) == (0, [cells.sum() for cells in expected])
    assert np.array_equal(np.load("end.npy") > 0, expected[-1])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run life --random 0.4 --size 6x5 --boundary dead", "runs only 'life' as it was built"),
        ("verify life --size 5x5 --boundary wrap", "Give --size 6x5"),
    ],
)
def test_what_a_fixed_engine_cannot_take(command, message, dtcnn, engine, plug):
    plug(engine)
    result = dtcnn(command, "--port port")
    assert (result.code, message in result.err) == (2, True), result.err


@heavy
@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"stages": 2}, [(32, 6), (5, 3)]),
        ({"fuse": True, "lanes": 8, "pixels": "bit"}, [(24, 4), (32, 6)]),
        ({"lanes": 2, "pixels": "grey8"}, [(6, 5)]),
    ],
)
def test_a_resizable_engine(options, sizes, plug, tmp_path):
    design = Frame(life(), width=32, height=6, resizable=True, **options)
    with board_with(design, tmp_path, simulator="verilator") as port:
        plug(port)
        for cells in (random_cells(*size) for size in sizes):
            expected = count_neighbours(cells, 3)
            result = run_on_board(life(), cells, "port", generations=3)
            report = verify_on_board(design, cells, "port", generations=3)
            assert np.array_equal(result.alive, expected)
            assert np.array_equal(report.board.alive, expected)


@heavy
@pytest.mark.parametrize("fixed", [False, True])
def test_a_parameter_is_loaded_or_else_refused(fixed, dtcnn, plug, tmp_path):
    design = Frame(load_program("hysteresis"), width=7, height=5, fix_parameters=fixed)
    np.save("greys.npy", greys(7, 5))
    with board_with(design, tmp_path, simulator="verilator") as port:
        plug(port)
        changed = dtcnn("run hysteresis greys.npy --set low=-0.5", ON_BOARD)
        assert changed.code == (2 if fixed else 0)
        assert fixed or np.array_equal(np.load("end.npy") > 0, flooded(greys(7, 5), low=-0.5))
        assert dtcnn("verify hysteresis greys.npy", ON_BOARD).code == 0
    assert np.array_equal(np.load("end.npy") > 0, flooded(greys(7, 5)))


@heavy
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".s_axis_tlast(s_axis_tlast)", ".s_axis_tlast(1'b0)", "malformed|stalled"),
        (".s_axis_tdata(s_axis_tdata)", ".s_axis_tdata(~s_axis_tdata)", "row 0"),
    ],
)
def test_an_engine_that_misbehaves(old, new, message, plug, tmp_path):
    def fault(sources):
        edit(sources[-1], old, new)
        return sources

    design = Frame(life(), width=4, height=3, fuse=True)
    with board_with(design, tmp_path, alter=fault) as port:
        plug(port)
        with pytest.raises(MismatchError, match=message):
            verify_on_board(design, random_cells(4, 3), "port", generations=1)
