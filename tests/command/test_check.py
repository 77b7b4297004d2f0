from pathlib import Path

import pytest
from PIL import Image

from support import DATA

TIGHT = DATA / "templates/life-tight-window.toml"
REPLICATOR = "x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!"


def test_check_exits_by_its_verdict(dtcnn):
    failed = dtcnn("check", TIGHT, "--json")
    assert (failed.code, failed.json["ok"], failed.json["computes"]) == (1, False, "B3/S2")
    assert dtcnn("check", TIGHT, "--signal-frac 9 --weight-frac 9").code == 0
    assert dtcnn("check edge --json").json["computes"] is None


def test_search_names_the_cheapest_format_and_plots(dtcnn):
    keys = dtcnn("check life --search -o map.png --json").json
    working = [(f["signal_frac"], f["weight_frac"]) for f in keys["formats"] if f["ok"]]
    best = keys["cheapest"]["signal_frac"], keys["cheapest"]["weight_frac"]
    assert best in working
    assert sum(best) == min(map(sum, working))
    with Image.open("map.png") as plot:
        assert plot.width > 400


@pytest.mark.parametrize(
    "command", ["run --random 0.3 --steps 2", "verify --random 0.3 --steps 2", "generate -o rtl"]
)
def test_a_format_that_breaks_the_rule_needs_force(dtcnn, command):
    refused = dtcnn(command, TIGHT, "--size 4x4")
    assert (refused.code, "B3/S2," in refused.err, "--force" in refused.err) == (2, True, True)
    assert dtcnn(command, TIGHT, "--size 4x4 --force").code == 0


def test_auto_takes_the_files_rule_and_another_rule_is_pointed_out(dtcnn):
    Path("r.rle").write_text(REPLICATOR)
    auto = dtcnn("run auto r.rle --size 32x32 --generations 12 --json")
    assert (auto.json["population"][-1], auto.err) == (24, "")  # it has copied itself
    warning = dtcnn("run life r.rle --size 32x32 --generations 12").err
    assert ("B36/S23" in warning, "B3/S23" in warning) == (True, True)
    assert dtcnn("generate auto --size 4x4 -o rtl").code == 2


def test_cells_left_grey_are_reported(dtcnn):
    Path("half.toml").write_text("z = 0.5")
    assert "settled, 6 cells left grey" in dtcnn("run half.toml --random 0.5 --size 3x2").out


def test_watch_plays_every_generation(dtcnn, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    out = dtcnn("run life --random 0.4 --size 8x8 --generations 2 --watch").out
    assert all(f"generation {n}," in out for n in range(3))
