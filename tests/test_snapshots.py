"""The generated text changes only on purpose. `python tests/snapshots.py` renews the copies."""

import pytest

from snapshots import KEPT, KEPT_FOLDER, write_design


def texts_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("name", KEPT)
def test_a_design_is_as_its_snapshot(name, tmp_path):
    write_design(KEPT[name], tmp_path)
    assert texts_in(tmp_path) == texts_in(KEPT_FOLDER / name)
