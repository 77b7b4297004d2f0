import pytest

from cnn_model.files import read_board


@pytest.fixture
def read(tmp_path):
    """Read text or bytes from a file whose name says nothing of its format."""

    def read(content, **placement):
        path = tmp_path / "pattern.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_board(path, **placement)

    return read


@pytest.fixture
def rows():
    """A board as rows of . and O, with a space between rows."""
    return lambda board: " ".join("".join(".O"[int(c)] for c in row) for row in board.alive)
