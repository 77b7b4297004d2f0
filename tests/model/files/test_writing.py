import os
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageSequence

from cnn_model.board import Board, as_board
from cnn_model.errors import DtcnnWarning, InputError
from cnn_model.files import check_writable, read_board, write_animation, write_board

pytestmark = pytest.mark.filterwarnings("error")

CELLS = np.array([[0, 0, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 0, 0], [1, 0, 0, 0, 1]])
GREY = [[1.0, 0.6, 0.0, -1.0]]
PICTURES = [".png", ".gif", ".bmp", ".tif", ".tiff", ".pgm"]


def test_rle_as_golly_wants_it(tmp_path):
    write_board(tmp_path / "a.RLE", Board(2 * CELLS - 1, rule="B36/S23", boundary="wrap"))
    assert (tmp_path / "a.RLE").read_text() == (
        "#CXRLE Pos=-2,-2\nx = 5, y = 4, rule = B36/S23:T5,4\n$b2o2$o3bo!\n"
    )


def test_plaintext_holds_the_whole_board(tmp_path):
    write_board(tmp_path / "new" / "a.cells", CELLS)
    assert (tmp_path / "new" / "a.cells").read_text() == ".....\n.OO..\n.....\nO...O\n"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    alive=arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)),
    boundary=st.sampled_from(["wrap", "dead", None]),
)
def test_round_trips(tmp_path_factory, alive, boundary):
    folder = tmp_path_factory.mktemp("round")
    board = Board(as_board(alive).levels, rule="B2/S", boundary=boundary)
    for extension in (*PICTURES, ".pbm", ".csv", ".npy", ".cells", ".rle"):
        write_board(path := folder / f"a{extension}", board)
        again = read_board(path, size=board.size if extension == ".cells" else None)
        assert again.values.tolist() == np.where(alive, 1, -1).tolist(), extension
    assert (again.rule, again.boundary) == ("B2/S", boundary)


def test_rle_lines_are_short_and_split_no_count(tmp_path):
    write_board(tmp_path / "a.rle", np.arange(3000).reshape(3, -1) % 23 < 11)
    body = (tmp_path / "a.rle").read_text().splitlines()[3:]
    assert len(body) > 1
    assert all(len(line) <= 70 and not line[-1].isdigit() for line in body)


def test_npy_is_exact(tmp_path):
    write_board(tmp_path / "a.npy", Board(np.array([[-128, 1, 127]], np.int16), 128))
    array = np.load(tmp_path / "a.npy")
    assert (array.dtype, array.tolist()) == (np.float64, [[-1, 0.0078125, 0.9921875]])


@pytest.mark.parametrize("name", ["a.rle", "a.cells", "a.csv", "a.pbm"])
def test_losing_greys_warns(tmp_path, rows, name):
    with pytest.warns(DtcnnWarning, match="no greys"):
        write_board(tmp_path / name, GREY)
    assert rows(read_board(tmp_path / name, size=(4, 1))) == "OO.."


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_stills_have_one_pixel_to_a_cell(tmp_path, name):
    write_board(tmp_path / name, GREY)
    with Image.open(tmp_path / name) as image:
        assert image.format == name[2:].upper()
        assert np.asarray(image.convert("L")).tolist() == [[0, 51, 128, 255]]


@pytest.mark.parametrize("extension", PICTURES)
@pytest.mark.parametrize("frac", [7, 8, 14])
def test_every_grey_survives_seven_fraction_bits(tmp_path, extension, frac):
    greys = np.arange(256, dtype=np.uint8).reshape(16, 16)
    Image.fromarray(greys).save(path := tmp_path / f"a{extension}")
    write_board(path, Board(read_board(path).codes(frac), 1 << frac))
    with Image.open(path) as image:
        assert np.array_equal(image.convert("L"), greys)


def test_csv_is_a_bare_matrix(tmp_path):
    write_board(tmp_path / "a.csv", CELLS[1:3])
    assert (tmp_path / "a.csv").read_text() == "0,1,1,0,0\n0,0,0,0,0\n"


@pytest.mark.parametrize(("count", "message"), [(1, "enlarged"), (2, "several frames")])
def test_an_animation_is_not_read_back_as_a_board(tmp_path, count, message):
    write_animation(tmp_path / "a.gif", [CELLS] * count)
    with pytest.raises(InputError, match=message):
        read_board(tmp_path / "a.gif")


def test_an_animation_loops_over_every_frame_enlarged(tmp_path):
    write_animation(tmp_path / "a.gif", iter([[[1.0, 1, 1, 1]], GREY, GREY]))
    with Image.open(tmp_path / "a.gif") as image:
        assert (image.size, image.info["loop"]) == ((640, 160), 0)
        frames = [np.asarray(frame.convert("L")) for frame in ImageSequence.Iterator(image)]
    middles = [frame[80, 80::160].tolist() for frame in frames]
    assert middles == [[0, 0, 0, 0], [0, 51, 128, 255], [0, 51, 128, 255]]


def test_a_large_animation_is_not_shrunk(tmp_path):
    write_animation(tmp_path / "a.gif", [np.zeros((2, 700), bool)])
    with Image.open(tmp_path / "a.gif") as image:
        assert image.size == (700, 2)


def test_frames_are_not_kept(tmp_path):
    held = weakref.WeakSet()

    def frames():
        for _ in range(20):
            assert len(held) <= 3
            held.add(board := as_board(CELLS))
            yield board

    write_animation(tmp_path / "a.gif", frames())


@pytest.mark.parametrize(
    ("name", "frames", "message"),
    [
        ("a.gif", [], "at least one frame"),
        ("a.gif", [CELLS, GREY], "frame 1 has size"),
        ("a.gif", [np.zeros((1, 65536), bool)], "65535"),
        ("a.png", [CELLS], "end the name with .gif"),
    ],
)
def test_a_failed_animation_leaves_the_old_file(tmp_path, name, frames, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        write_animation(tmp_path / name, frames)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.jpg", "use one of .rle"),
        ("a", "use one of .rle"),
        ("folder.rle", "directory"),
        ("file/deeper/a.rle", "Not a directory"),
        ("pipe.rle", "not an ordinary file"),
        ("a" * 300 + ".rle", "too long"),
    ],
    ids=range(6),
)
def test_unwritable_places(tmp_path, name, message):
    (tmp_path / "folder.rle").mkdir()
    (tmp_path / "file").touch()
    os.mkfifo(tmp_path / "pipe.rle")
    with pytest.raises(InputError, match=message):
        check_writable(tmp_path / name)


def test_checking_leaves_nothing_behind(tmp_path):
    check_writable(tmp_path / "new" / "a.rle")
    assert not list(tmp_path.iterdir())
