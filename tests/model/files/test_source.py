"""Bytes become exactly the text that was saved, also where a detector has little to go on."""

from io import BytesIO

import pytest

from cnn_model.errors import InputError
from cnn_model.files.source import read_source

pytestmark = pytest.mark.filterwarnings("error")

TEXTS = {
    "empty": "",
    "one cell": "O",
    "tiny": "3o!\n",
    "one accent": "1\n# \u00e9",
    "no-break space": "0\u00a01\n",
    "symbols": "# \u00b11 \u00b0C \u00a9\n0,1\n",
    "says latin-1": "# coding: latin-1\n# K\u00e9k\nz = 1\n",
    "says utf-8": "# coding: utf-8\n# K\u00e9k\nz = 1\n",
    "says utf-16": "# coding: utf-16\nz = 10\n",
    "like utf-7": "1,+AGE-,0\n",
    "like a program": "MZ,ID3\n0,1\n",
    "late accent": "bo$\n" * 100_000 + "# \u00e9\n",
}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1")


def text_of(data):
    return read_source(BytesIO(data), "file").text


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_text_comes_back(text, encoding):
    assert text_of(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_ctrl_z_ends_a_short_file(encoding):
    assert text_of("3o!\x1a".encode(encoding)) == "3o!"


@pytest.mark.parametrize(
    "data",
    [bytes(100), bytes(range(256)), b"bo$\n" * 1000 + b"\0", "o\0o!".encode("utf-16")],
    ids=["zeros", "every byte", "late NUL", "NUL in utf-16"],
)
def test_binary_data_is_refused(data):
    with pytest.raises(InputError, match="file: this is binary data"):
        text_of(data)
