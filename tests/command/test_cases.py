"""Each file stands for a fault that other programs have had. The later boards are bgolly's."""

from pathlib import Path

import pytest

from support import DATA

CASES = [
    ("repeat_dollar.rle", "--size 8x17 --at 2,2", "B3/S23", 2),
    ("no_header.rle", "--size 10x8 --at 4,3", "B3/S23", 5),
    ("empty_survival.rle", "--size 9x6 --at 3,2", "B2/S", 4),
    ("row_spill.cells", "--size 7x6", "B3/S23", 1),
    ("edge_cells.cells", "--size 7x5", "B3/S23", 1),
    ("traffic_light.cells", "--size 15x13", "B3/S23", 10),
    ("alpha.png", "", "B3/S23", 4),
]


@pytest.mark.parametrize("answer", ["gen0", "dead", "wrap"])
@pytest.mark.parametrize(("name", "flags", "rule", "length"), CASES, ids=[c[0] for c in CASES])
def test_case(dtcnn, name, flags, rule, length, answer):
    path = DATA / "patterns" / name
    run = "--generations 0" if answer == "gen0" else f"--generations {length} --boundary {answer}"
    result = dtcnn("run", rule, path, flags, run, "-o out.cells")
    assert (result.code, result.err) == (0, "")
    expected = path.with_suffix(f".{answer}.cells")
    assert Path("out.cells").read_text().split() == expected.read_text().split()
