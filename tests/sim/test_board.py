"""The host's own code against a board's top module, through its serial pins."""

import numpy as np
import pytest
import serial
from PIL import Image

from cnn_hdl import Array
from cnn_model import InputError, Network, Template, ToolError, load_template
from cnn_sim import verify_on_board
from cnn_sim.devboard import remote
from cnn_sim.runner.netlist import netlist_sources
from library_cases import library_case
from simulated_board import FakePort, Noisy, framed, simulated_board, terminal
from support import count_neighbours, edit, life, random_cells

GLIDER = np.zeros((5, 6), bool)
GLIDER[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = True
SMALL = "life --random 0.4 --size 6x5 --boundary wrap --fuse --generations 2"


def torus(width=6, height=5):
    return Array(life(boundary="wrap"), width=width, height=height, fuse=True)


@pytest.fixture(scope="module")
def design():
    return torus()


@pytest.fixture(scope="module")
def board(design, tmp_path_factory):
    """One board for many tests, each of which finds it as the last one left it."""
    with simulated_board(design, tmp_path_factory.mktemp("board")) as port:
        yield port


def test_a_glider_goes_round_the_torus(plug, tmp_path):
    """It moves a cell down and a cell right in four generations."""
    glider = np.pad(GLIDER, ((0, 1), (0, 0)))
    design = torus(6, 6)
    with simulated_board(design, tmp_path, poll_bits=200) as port:
        plug(port)
        half = verify_on_board(design, glider, "port", generations=12, output=tmp_path / "a.gif")
        whole = verify_on_board(design, glider, "port", generations=24)
    assert np.array_equal(half.board.alive, np.roll(glider, (3, 3), (0, 1)))
    assert np.array_equal(whole.board.alive, glider)
    assert (whole.population, whole.steps, whole.cells_compared) == ([5] * 25, 48, 25 * 36)
    assert Image.open(tmp_path / "a.gif").n_frames == 13


def test_the_built_in_stimulus_closes_its_coverage(plug, tmp_path):
    design = Array(Network(Template(A=[[0.5]]), signal_frac=2), width=3, height=2)
    with simulated_board(design, tmp_path, poll_bits=200) as port:
        plug(port)
        report = verify_on_board(design, None, "port")
    assert report.coverage.closed
    assert report.coverage.pictures > 1


def test_the_command_over_a_real_serial_port(dtcnn, tmp_path):
    """Two-step Life, whose rows end within a byte."""
    with (
        simulated_board(Array(life(), width=5, height=3), tmp_path, poll_bits=100) as port,
        terminal(port) as device,
    ):
        result = dtcnn(
            "verify life --random 0.4 --size 5x3 --generations 2 --timeout 60 -o end.npy --json",
            f"--port {device}",
        )
    expected = [count_neighbours(random_cells(5, 3), n) for n in range(3)]
    assert (result.code, result.json["compared_at"]) == (0, "board")
    assert result.json["population"] == [cells.sum() for cells in expected]
    assert np.array_equal(np.load("end.npy") > 0, expected[-1])


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("recall", (9, 2)),
        pytest.param("grey-edge", (3, 3), marks=pytest.mark.heavy),
        pytest.param("diffuse", (1, 1), marks=pytest.mark.heavy),
    ],
)
def test_other_templates(name, size, plug, tmp_path):
    network, (picture, others) = Network(load_template(name)), library_case(name, *size)
    design = Array(network, width=size[0], height=size[1])
    with simulated_board(design, tmp_path, poll_bits=200) as port:
        plug(port)
        report = verify_on_board(design, picture, "port", steps=3, **others)
    assert np.array_equal(report.board.values, network.run(picture, steps=3, **others).values)


@pytest.mark.heavy
def test_the_netlist_starts_by_itself_and_runs(design, plug, tmp_path):
    def synthesise(sources):
        return netlist_sources(sources, "life_array_board", tmp_path / "netlist")

    with simulated_board(design, tmp_path, poll_bits=200, alter=synthesise) as port:
        plug(port)
        report = verify_on_board(design, GLIDER, "port", generations=4)
    assert np.array_equal(report.board.alive, np.roll(GLIDER, (1, 1), (0, 1)))


def test_the_frames_are_as_the_manual_gives_them(board):
    board.write(framed(b"H"))
    hello = board.read(11)
    assert hello == framed(b"\x06\x05\x00\x04\x00" + hello[5:9])
    for row in (0b000010, 0b000100, 0b000111, 0, 0):
        board.write(framed(b"Y" + bytes([row])))
        assert board.read(11) == hello
    board.write(framed(b"R" + (4 * 30 * 3 + 4).to_bytes(2, "little")))  # three laps and a cell
    assert board.read(16) == framed(hello[:9] + bytes([0, 0b000100, 0b001000, 0b001110, 0]))
    for unknown in (b"?", b"U"):
        board.write(framed(unknown))
        assert board.read(11) == framed(b"\x15" + hello[1:9])


def test_a_long_run_goes_in_bursts(design, board, plug, monkeypatch):
    plug(board)
    monkeypatch.setattr(remote, "_LONGEST_RUN", 3)
    report = verify_on_board(design, GLIDER, "port", generations=4)
    assert np.array_equal(report.board.alive, np.roll(GLIDER, (1, 1), (0, 1)))


@pytest.mark.parametrize("name", ["icebreaker", "ulx3s-85f"])
@pytest.mark.parametrize("baud", [115_200 * 0.98, 115_200 * 1.02])
def test_the_true_clock_gives_the_true_rate(name, baud, design, tmp_path):
    with simulated_board(design, tmp_path, name, None, 1e9 / baud, poll_bits=150) as port:
        port.write(framed(b"H"))
        reply = port.read(11)
    assert reply == framed(b"\x06\x05\x00\x04\x00" + reply[5:9])


def heavy(*values):
    return pytest.param(*values, marks=pytest.mark.heavy)


# A run sends 3 bytes of greeting and 4 for each row, and gets 11 for each.
@pytest.mark.parametrize(
    ("direction", "place", "change", "message"),
    [
        ("to", 4, lambda byte: [byte ^ 4], "reached the board damaged"),
        heavy("to", 4, lambda byte: [], "reached the board damaged"),
        heavy("to", 3, lambda byte: [ord("R")], "reached the board damaged"),
        heavy("to", 23, lambda byte: [ord("H")], "reached the board damaged"),
        heavy("to", 4, lambda byte: [0, byte], "reached the board damaged"),
        ("from", 66 + 10, lambda byte: [byte ^ 1], "reply was damaged"),
        heavy("from", 6, lambda byte: [byte ^ 1], "reply was damaged"),
        heavy("from", 66, lambda byte: [0x15], "reply was damaged"),
        heavy("from", 6, lambda byte: [], "stopped after 10 of 11 bytes"),
    ],
)
def test_a_damaged_byte_is_named_and_the_link_recovers(
    direction, place, change, message, design, board, plug
):
    plug(Noisy(board, direction, place, change))
    with pytest.raises(ToolError, match=message):
        verify_on_board(design, GLIDER, "port", generations=1, timeout=0.1)
    plug(board)
    assert verify_on_board(design, GLIDER, "port", generations=1).population == [5, 5]


def test_a_run_that_was_killed_in_mid_request_does_no_harm(design, board, plug):
    plug(board)
    board.write(b"R\x01")
    assert verify_on_board(design, GLIDER, "port", generations=1).population == [5, 5]


@pytest.mark.parametrize("flags", ["--boundary dead", "--size 20x4"])
def test_a_wrong_bitstream(flags, dtcnn, board, plug):
    plug(board)
    result = dtcnn("verify", SMALL, flags, "--port port")
    assert result.code == 2
    assert "the board holds the design" in result.err
    assert "(6x5), but this run needs" in result.err


def test_a_board_that_computes_something_else(dtcnn, plug, tmp_path):
    """This one names the right design, but never steps."""

    def fault(sources):
        edit(sources[-1], ".step(step)", ".step(1'b0)")
        return sources

    with simulated_board(torus(), tmp_path, poll_bits=200, alter=fault) as port:
        plug(port)
        result = dtcnn("verify", SMALL, "--port port -o end.rle --json")
    start = random_cells(6, 5)
    row, col = np.argwhere(start != count_neighbours(start, boundary="wrap"))[0]
    first = result.json["first_mismatch"]
    assert (result.code, first["step"], first["row"], first["col"]) == (1, 2, row, col)
    assert not (tmp_path / "end.rle").exists()


def test_a_silent_board(dtcnn):
    with terminal() as device:
        result = dtcnn("verify", SMALL, f"--port {device} --timeout 0.2")
    assert (result.code, "the board did not answer in 0.2 s" in result.err) == (3, True)


def test_a_device_that_never_stops_talking(design, plug):
    class Chatter(FakePort):
        def read(self, size):
            return b"$GPGGA"

    plug(Chatter())
    with pytest.raises(ToolError, match="keeps sending"):
        verify_on_board(design, GLIDER, "port", generations=1)


def test_a_cable_that_is_pulled_out(design, plug):
    class Unplugged(FakePort):
        def read(self, size):
            raise serial.SerialException("device disconnected")

    plug(Unplugged())
    with pytest.raises(ToolError, match="the link over port broke: device disconnected"):
        verify_on_board(design, GLIDER, "port", generations=1)


def test_a_port_that_is_none(design, tmp_path):
    (tmp_path / "file").touch()
    for name, cause in (("missing", "No such file"), ("file", "not a serial port")):
        with pytest.raises(InputError, match=cause):
            verify_on_board(design, GLIDER, str(tmp_path / name), generations=1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--arch stream --boundary dead", "a stream holds no picture"),
        ("--netlist", "simulates nothing"),
    ],
)
def test_what_a_board_cannot_do(flags, message, dtcnn):
    result = dtcnn("verify", SMALL, flags, "--port missing")
    assert (result.code, message in result.err) == (2, True)
