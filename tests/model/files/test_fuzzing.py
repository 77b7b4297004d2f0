"""Whatever a file holds, reading it gives a board or an InputError."""

import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cnn_model.errors import InputError

pytestmark = pytest.mark.filterwarnings("error", "ignore::cnn_model.errors.DtcnnWarning")

GREYS = np.arange(0, 240, 20, dtype=np.uint8).reshape(3, 4)
SIZE = (48, 40)


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def picture(kind, mode):
    return saved(lambda file: Image.fromarray(GREYS).convert(mode).save(file, kind))


SEEDS = {
    "rle": b"#CXRLE Pos=-1,2\n#r 23/3\nx = 3, y = 3, rule = B3/S23:T9,8\nbo$2bo$3o!\n",
    "plaintext": b"!Name: a\n.O\n\n..O\nOOO\n",
    "1.05": b"#Life 1.05\n#R 23/3\n#P -1 -1\n.*\n..*\n#P 4 2\n***\n",
    "1.06": b"#Life 1.06\n#N\n0 -1\n1 0\n-1 1\n",
    "macrocell": b"[M2]\n#R B3/S23\n$$..*$.**$\n*$\n4 1 0 0 2\n5 0 3 3 0\n",
    "csv": b'"","a","b"\n"1",0,1\n"2",TRUE,0.0e+00\n',
    "spaced grid": b"0 1 2\n0 1 0\n1 1 0\n",
    "gzip": gzip.compress(b"bo$2bo$3o!", mtime=0),
    "npy": saved(lambda file: np.save(file, GREYS)),
    "png": picture("PNG", "LA"),
    "gif": picture("GIF", "P"),
    "bmp": picture("BMP", "1"),
    "tiff": picture("TIFF", "I;16"),
    "jpeg": picture("JPEG", "CMYK"),
    "webp": picture("WEBP", "RGB"),
    "pgm": b"P2\n2 2\n9\n0 1\n5 9\n",
}
WORDS = [*'\n\r\t ,;"#!$.*-019bo\0\u00a0\u00b2\u0663', "9" * 20, "#P", "#R ", "NA", ""]
INSERTS = st.sampled_from([word.encode() for word in WORDS]) | st.binary(max_size=3)


@st.composite
def damaged(draw, content):
    for _ in range(draw(st.integers(1, 4))):
        at, insert = draw(st.integers(0, len(content))), draw(INSERTS)
        lost = draw(st.sampled_from([len(insert), 0, 1, 5, len(content)]))
        content = content[:at] + insert + content[at + lost :]
    return content


@pytest.mark.parametrize("kind", SEEDS)
def test_a_damaged_file(read, kind):
    assert read(SEEDS[kind], size=SIZE).alive.any()

    @settings(derandomize=True, deadline=None, max_examples=100, database=None)
    @given(damaged(SEEDS[kind]))
    def check(content):
        try:
            board = read(content, size=SIZE)
        except InputError as error:
            assert "pattern.dat" in str(error)
        else:
            assert board.size == SIZE
            assert np.abs(board.values).max() <= 1

    check()
