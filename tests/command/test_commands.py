import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import GUN, ROOT, count_neighbours, random_cells, read_cells

BLINKER = "x = 3, y = 1\n3o!"


def test_the_help_groups_every_command_with_a_whole_summary(dtcnn):
    sections = re.findall(r"(?m)^(\w.* .*):\n((?:  .*\n)+)", dtcnn("--help").out)
    groups = {
        title: [row.split(maxsplit=1) for row in rows.splitlines()] for title, rows in sections
    }
    group_of = {name: title for title, rows in groups.items() for name, _ in rows}
    assert [group_of[name] for name in ("run", "generate", "verify")] == list(groups)
    table = (ROOT / "docs/command.md").read_text().partition("\n## ")[0]
    in_the_manual = re.findall(r"(?m)^\| `(\w+)", table)
    assert sorted(group_of) == sorted(in_the_manual)
    summaries = [summary for rows in groups.values() for _, summary in rows]
    assert [each for each in summaries if not re.fullmatch(r"[A-Z][^.]+\.", each)] == []


def test_list(dtcnn):
    assert "life" in dtcnn("list --json").json["templates"]
    assert "Conway" in dtcnn("list").out


def test_run_counts_the_population_from_generation_0(dtcnn):
    result = dtcnn("run life --random 0.4 --seed 5 --size 12x7 --generations 3 --json -o y.npy")
    boards = [count_neighbours(random_cells(12, 7, 5), n) for n in range(4)]
    assert result.json["population"] == [board.sum() for board in boards]
    assert (result.json["steps"], result.json["settled"]) == (6, False)
    assert np.array_equal(np.load("y.npy"), 2.0 * boards[-1] - 1)


def test_run_draws_the_board_and_reports_a_cycle(dtcnn):
    Path("b.rle").write_text(BLINKER)
    result = dtcnn("run life b.rle --size 5x5")
    assert "▀▀▀" in result.out
    assert "period 2" in result.out


def test_a_flag_beats_the_pattern_file_which_beats_the_template(dtcnn):
    Path("edge.rle").write_text("x = 5, y = 5, rule = B3/S23:T5,5\nb3o!")
    assert dtcnn("run life edge.rle --generations 1 --json").json["population"] == [3, 3]
    assert dtcnn("run life edge.rle --generations 1 --json --boundary dead").json["population"] == [
        3,
        2,
    ]


def test_a_second_picture(dtcnn):
    Path("keep.toml").write_text("A = [[1]]\ninitial = 0")
    np.save("p.npy", random_cells(4, 3, 1))
    np.save("q.npy", random_cells(4, 3, 2))
    for command in ("run", "verify"):
        assert dtcnn(command, "keep.toml p.npy --initial q.npy --steps 2 -o y.cells").code == 0
        assert np.array_equal(read_cells("y.cells"), np.load("q.npy"))


def test_verify_draws_the_run_and_keeps_waves(dtcnn):
    result = dtcnn(
        "verify life", GUN, "--size 40x16 --boundary wrap --generations 5 -o gun.gif --waves"
    )
    assert (result.code, result.out[:4]) == (0, "PASS")
    assert Path("life_array.fst").stat().st_size > 1000
    dtcnn("run life", GUN, "--size 40x16 --boundary wrap --generations 5 -o model.gif")
    assert Path("gun.gif").read_bytes() == Path("model.gif").read_bytes()
    with Image.open("gun.gif") as gif:
        assert gif.n_frames == 6


def test_generate_names_its_files(dtcnn):
    keys = dtcnn("generate life --size 4x4 -o build --json").json
    assert sorted(keys["files"]) == sorted(map(str, Path("build").glob("*.v")))
    assert f"module {keys['top']} " in Path(keys["files"][-1]).read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run bad.toml b.rle", "bad.toml:2"),
        ("run life bad.rle", "bad.rle:2"),
        ("run lief b.rle", "did you mean 'life'"),
        ("run life nothing.rle", "nothing.rle"),
        ("run life b.rle --size 2x2", "2x2"),
        ("run life b.rle --size 20000x20000", "2^28"),
        ("run life b.rle --size 20", "64x48"),
        ("run life b.rle --signal-frac 0", "1 to 14"),
        ("run life b.rle --steps 1 --generations 1", "not both"),
        ("run life b.rle --colour", "--colour"),
        ("run life", "INPUT"),
        ("run life --random 2 --size 4x4", "density"),
        ("verify life b.rle --size 300x300", "65,536"),
        ("verify life b.rle --rtl nowhere", "manifest.json"),
    ],
)
def test_bad_input_exits_2_and_keeps_the_old_output(dtcnn, arguments, cause):
    Path("b.rle").write_text(BLINKER)
    Path("bad.rle").write_text("x = 3, y = 1\n3o?!")
    Path("bad.toml").write_text("z = 1\nA = [[1, 2]]")
    Path("out.rle").write_text("mine")
    result = dtcnn(arguments, "-o out.rle --json")
    assert result.code == 2
    assert cause in result.json["error"]
    assert cause in result.err
    assert Path("out.rle").read_text() == "mine"


def test_a_missing_icarus_exits_3(dtcnn, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = dtcnn("verify life --random 0.5 --size 4x4")
    assert result.code == 3
    assert "apt install iverilog" in result.err


def test_the_command_in_the_header_remakes_the_design(dtcnn, monkeypatch):
    dtcnn("generate B36/S23 --size 5x4 --boundary wrap --signal-frac 9 --rounding floor -o rtl")
    monkeypatch.chdir("rtl")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    command = re.search(r"dtcnn (generate .*)", Path("b36s23_array.v").read_text())[1]
    Path("b36s23_row.v").unlink()
    assert dtcnn(command).code == 0
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.parametrize("template", ["halftone", "smooth", "fill-holes", "shadow"])
def test_a_stream_that_cannot_settle_says_so(dtcnn, template):
    command = f"generate {template} --size 32x16 --arch stream -o d"
    assert "--stages" in dtcnn(command).err
    assert "--stages" not in dtcnn(command, "--stages 2").err


@pytest.mark.parametrize("template", ["edge", "life", "not"])
def test_a_stream_that_needs_no_more_stages_gives_no_warning(dtcnn, template):
    assert not dtcnn(f"generate {template} --size 32x16 --arch stream -o d").err
