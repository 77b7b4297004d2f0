"""Nothing of the user's is lost, no earlier design is broken, and nothing stale is left."""

import hashlib
import json
import os
import re
import shutil
import stat
from pathlib import Path

import pytest

from cnn_hdl import Array, build_bitstream, synthesise
from cnn_model import InputError, load_template
from support import DATA, edit, life, random_cells, run_tool

GENERATE = "generate life --size 4x4 -o d"
VECTORS = "vectors life --random 0.4 --size 4x4 --steps 2 -o d"
SYNTH = "synth life --size 4x4 --device ice40-hx8k --no-route -o d"
BUILD = "build life --size 4x4 --board icebreaker -o d"
BLUR = '# Mine, with care.\nname = "blur"\nA = [[0.5]]\nz = 0.25  # tuned\n'
RECORD = Path("d/.dtcnn.json")


def contents(folder="d"):
    """Each file's bytes, and None for each folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in Path(folder).rglob("*")
    }


def save(name, text="mine\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def append(name, text="// mine\n"):
    save(name, Path(name).read_text() + text)


def from_the_release(design):
    stored = DATA / "release" / "designs" / design
    shutil.copytree(stored, "d", copy_function=shutil.copyfile, dirs_exist_ok=True)


@pytest.fixture
def refused(dtcnn):
    """The command exits 2, names the file, offers the way out and has changed nothing."""

    def check(command, name):
        before = contents()
        result = dtcnn(command)
        assert (result.code, contents()) == (2, before)
        assert re.search(rf"d/{name} .*--overwrite", result.err)

    return check


@pytest.fixture
def as_if_alone(dtcnn):
    """The command leaves just what it would have left in an empty folder."""

    def check(command):
        assert dtcnn(command).code == dtcnn(command, "-o alone").code == 0
        assert contents() == contents("alone")

    return check


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (GENERATE, "manifest.json"),
        (GENERATE, "life_row.v"),
        (GENERATE, "life_array.v"),
        (GENERATE, "life_array.toml"),
        (GENERATE, "bench/life_array_expected.hex"),
        (GENERATE, ".dtcnn.json"),
        (VECTORS, "life_array_bench.v"),
    ],
)
def test_the_users_file_goes_only_with_overwrite(refused, as_if_alone, command, name):
    save(f"d/{name}")
    refused(command, name)
    as_if_alone(f"{command} --overwrite")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (SYNTH, "netlist.v"),
        (SYNTH, "source_0.v"),
        (SYNTH, "yosys.log"),
        (BUILD, "life_row.v"),
        (BUILD, "life_array_board.pcf"),
        (BUILD, "life_array_board.bin"),
    ],
)
def test_the_tools_are_not_started_for_nothing(refused, monkeypatch, command, name):
    monkeypatch.setenv("YOSYS", "false")
    save(f"d/{name}")
    refused(command, name)


def test_python_refuses_and_overwrites_too(tmp_path):
    design = Array(life(), width=3, height=3)
    calls = [
        lambda **options: design.write(tmp_path, **options),
        lambda **options: design.write_core(tmp_path, **options),
        lambda **options: design.write_vectors(tmp_path, random_cells(3, 3), steps=2, **options),
    ]
    for call in calls:
        save(tmp_path / "life_row.v")
        with pytest.raises(InputError, match=r"life_row\.v"):
            call()
        call(overwrite=True)
        assert (tmp_path / "life_row.v").read_text() == design.verilog["life_row.v"]
    save(tmp_path / "yosys.log")
    with pytest.raises(InputError, match=r"yosys\.log"):
        synthesise(design, "ice40-hx8k", output=tmp_path)
    with pytest.raises(InputError, match=r"yosys\.log"):
        build_bitstream(design, "icebreaker", tmp_path)


def test_the_users_template_is_used_and_never_rewritten(dtcnn, refused):
    save("d/blur_array.toml", BLUR)
    command = "generate d/blur_array.toml --size 3x3 -o d"
    refused(f"{command} --bias 0.5", "blur_array.toml")
    assert dtcnn(command).code == 0
    refused(f"{command} --bias 0.5", "blur_array.toml")
    assert Path("d/blur_array.toml").read_text() == BLUR


def test_an_edited_template_remakes_its_design_and_stays_as_edited(dtcnn):
    dtcnn("generate edge --size 3x3 -o d")
    edit(Path("d/edge_array.toml"), "z = -1", "z = -3  # mine")
    assert dtcnn("generate d/edge_array.toml --size 3x3 -o d").code == 0
    assert "# mine" in Path("d/edge_array.toml").read_text()
    dtcnn("generate edge --bias -3 --size 3x3 -o alone")
    assert contents()["edge_row.v"] == contents("alone")["edge_row.v"]


@pytest.mark.parametrize("name", ["life_row.v", "life_array.core", "manifest.json"])
def test_an_edit_is_not_lost(dtcnn, refused, name):
    dtcnn(GENERATE)
    append(f"d/{name}")
    refused(GENERATE, name)


def test_an_edited_file_is_not_removed_as_stale(dtcnn, refused, as_if_alone):
    dtcnn(GENERATE)
    append("d/life_band_row.v")
    refused(f"{GENERATE} --fuse", "life_band_row.v")
    as_if_alone(f"{GENERATE} --fuse --overwrite")


def test_other_files_are_left_alone(dtcnn):
    dtcnn(GENERATE)
    mine = ["notes.txt", "life_wrapper.v", "bench/mine.v"]
    for name in mine:
        save(f"d/{name}")
    assert dtcnn(VECTORS, "--size 5x5 --overwrite").code == 0
    assert [contents()[name] for name in mine] == [b"mine\n"] * 3


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (VECTORS, f"{GENERATE} --size 5x5"),
        (GENERATE, f"{VECTORS} --size 5x5"),
        (GENERATE, f"{GENERATE} --fuse"),
        (f"{GENERATE} --name ca", "generate edge --name ca --size 4x4 -o d"),
    ],
)
def test_nothing_stale_is_left(dtcnn, as_if_alone, first, second):
    dtcnn(first)
    as_if_alone(second)


def test_what_other_commands_wrote_for_the_same_design_stays(dtcnn):
    dtcnn(VECTORS)
    assert dtcnn(GENERATE).err == ""
    run_tool("sh", "-c", "iverilog -o ../a.out *.v", cwd="d")
    assert run_tool("vvp", "../a.out", cwd="d").startswith("PASS")
    assert "removed what `vectors` wrote" in dtcnn(GENERATE, "--size 5x5").err


def test_a_module_of_another_design_is_not_changed(dtcnn, refused, as_if_alone):
    dtcnn("generate B36/S23 --name ca --size 6x6 --arch frame --fuse -o d")
    stream = "generate life --name ca --size 6x6 --arch stream --stages 1 --fuse -o d"
    refused(stream, r"ca_\w+\.v")
    as_if_alone(f"{stream} --overwrite")


def test_two_designs_in_one_folder_both_verify_and_can_be_remade(dtcnn):
    dtcnn(GENERATE)
    assert "--rtl d/life_array" in dtcnn(GENERATE, "--arch stream").err
    verify = "verify life --random 0.4 --steps 2 --rtl"
    assert "PASS life_stream" in dtcnn(verify, "d").out
    assert "PASS life_array" in dtcnn(verify, "d/life_array").out

    # The fused array has no use for life_band.v, but the stream still has.
    assert dtcnn(GENERATE, "--fuse").code == 0
    assert not Path("d/life_array").exists()
    assert "PASS life_stream" in dtcnn(verify, "d/life_stream").out


def test_a_folder_that_was_emptied_is_free(dtcnn, as_if_alone):
    dtcnn(GENERATE)
    run_tool("sh", "-c", "rm -r d/*")
    as_if_alone("generate edge --size 4x4 -o d")


@pytest.mark.parametrize("name", ["../outside.v", "{here}/outside.v", "link/outside.v", "near.v"])
def test_no_name_in_the_record_leads_out_of_the_folder(dtcnn, tmp_path, name):
    dtcnn(GENERATE)
    save("outside.v")
    Path("d/link").symlink_to(tmp_path)
    Path("d/near.v").symlink_to(tmp_path / "outside.v")
    name, record = name.format(here=tmp_path), json.loads(RECORD.read_text())
    record["outputs"][0]["files"].append(name)
    record["digests"][name] = hashlib.sha256(b"mine\n").hexdigest()
    RECORD.write_text(json.dumps(record))
    assert dtcnn(GENERATE, "--size 5x5 --overwrite").code == 0
    assert Path("outside.v").read_text() == Path("d/near.v").read_text() == "mine\n"


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "digests": 3}'])
def test_a_damaged_record_is_named(dtcnn, refused, text):
    dtcnn(GENERATE)
    RECORD.write_text(text)
    refused(GENERATE, RECORD.name)


def test_a_link_in_the_folder_is_never_written_through(dtcnn, refused, tmp_path):
    save("shared/life_row.v")
    Path("d").mkdir()
    Path("d/life_row.v").symlink_to(tmp_path / "shared/life_row.v")
    refused(GENERATE, "life_row.v")
    assert dtcnn(GENERATE, "--overwrite").code == 0
    shutil.rmtree("d/bench")
    Path("d/bench").symlink_to(tmp_path / "shared")
    assert "d/bench is a file or a link" in dtcnn(GENERATE, "--overwrite").err
    assert contents("shared") == {"life_row.v": b"mine\n"}


def test_the_folder_itself_may_be_a_link(dtcnn, as_if_alone):
    Path("real").mkdir()
    Path("d").symlink_to("real")
    dtcnn(VECTORS)
    as_if_alone(f"{GENERATE} --fuse")


@pytest.mark.parametrize(
    ("design", "command"),
    [
        ("array", f"{GENERATE} --fuse --size 5x5"),
        ("fused", VECTORS),
        ("stream", "generate edge --bias -2 --size 8x4 --arch stream --stages 1 -o d"),
        ("frame", "generate life --size 8x4 --arch frame --name ca -o d"),
    ],
)
def test_a_design_of_the_release_is_replaced_whole(as_if_alone, design, command):
    from_the_release(design)
    as_if_alone(command)


def test_the_users_file_is_not_taken_for_a_stale_one_of_the_release(dtcnn):
    from_the_release("array")
    save("d/life_cell.v", "// life_cell: mine\n")
    assert dtcnn(GENERATE).code == 0
    assert Path("d/life_cell.v").read_text() == "// life_cell: mine\n"


def test_the_users_files_are_told_from_those_of_the_release(refused):
    for name in ("life_array.v", "life_array.core", "manifest.json"):
        from_the_release("array")
        save(f"d/{name}", "// life_cell: mine\n")
        refused(GENERATE, name)
    from_the_release("array")
    append("d/life_array.toml", "# mine\n")
    refused(f"{GENERATE} --boundary wrap", "life_array.toml")


def test_a_later_edit_of_the_releases_verilog_is_not_lost(refused):
    from_the_release("array")
    edit(Path("d/life_band.v"), "out = 1", "out = 0")
    a_minute_later = Path("d/manifest.json").stat().st_mtime + 60
    os.utime("d/life_band.v", (a_minute_later, a_minute_later))
    refused(GENERATE, "life_band.v")


def test_each_design_that_the_release_put_in_one_folder_can_be_remade(dtcnn, refused):
    from_the_release("frame")
    from_the_release("fused")
    refused("generate edge --name ca --size 4x4 --arch stream -o d", r"ca_\w+\.v")
    assert dtcnn("generate d/ca_frame.toml --size 8x4 --fuse --name ca --arch frame -o d").code == 0
    assert dtcnn("generate d/life_array.toml --size 4x4 --fuse -o d").code == 0


def test_no_name_in_a_manifest_of_the_release_leads_out_of_the_folder(dtcnn):
    from_the_release("array")
    shutil.copy("d/life_band.v", "life_band.v")
    edit(Path("d/manifest.json"), '"life_band.v"', '"../life_band.v"')
    assert dtcnn(GENERATE, "--fuse --overwrite").code == 0
    assert Path("life_band.v").exists()


def test_synthesis_keeps_the_design_beside_it_and_goes_with_it(dtcnn, refused, as_if_alone):
    dtcnn(GENERATE)
    design = contents()
    save("d/netlist.v")
    assert dtcnn(SYNTH, "--size 2x2 --overwrite").code == 0
    assert {name for name in design if contents()[name] != design[name]} == {RECORD.name}
    refused(SYNTH.replace("life", "edge"), "netlist.json")
    as_if_alone(f"{GENERATE} --size 5x5")


@pytest.mark.heavy
@pytest.mark.parametrize("command", [SYNTH.replace("--no-route", ""), BUILD])
def test_the_tools_run_again_in_a_folder_with_no_record(dtcnn, command):
    dtcnn(command, "--size 2x2")
    RECORD.unlink()
    assert dtcnn(command, "--size 3x2 --fuse").code == 0
    recorded = {*json.loads(RECORD.read_text())["digests"], RECORD.name}
    assert {name for name, content in contents().items() if content is not None} == recorded


@pytest.mark.heavy
def test_a_bitstream_keeps_the_design_beside_it_and_goes_with_it(dtcnn, refused, as_if_alone):
    dtcnn(GENERATE)
    refused(f"{BUILD} --size 3x3", r"life_\w+\.v")
    assert dtcnn(BUILD).code == 0
    refused(f"{BUILD} --board ulx3s-85f", "life_array_board.v")
    assert dtcnn(GENERATE).code == 0
    assert "life_array_board.bin" in contents()
    as_if_alone(f"{GENERATE} --size 5x5")


WRITERS = [
    ("run life --random 0.4 --size 4x4 --steps 2 -o d/y.rle", "d/y.rle"),
    ("run life --random 0.4 --size 4x4 --steps 2 -o d/y.gif", "d/y.gif"),
    ("show life -o d/life.toml", "d/life.toml"),
    ("study life --random 0.4 --size 4x4 --generations 1 --workers 1 -o d", "d/populations.csv"),
    (f"{GENERATE} --overwrite", "d/life_row.v"),
]


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_a_files_mode_stays(dtcnn, command, name):
    save(name)
    Path(name).chmod(0o600)
    assert dtcnn(command).code == 0
    assert Path(name).read_bytes() != b"mine\n"
    assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_a_pipe_is_refused(dtcnn, command, name):
    Path("d").mkdir()
    os.mkfifo(name)
    result = dtcnn(command)
    assert (result.code, name in result.err, Path(name).is_fifo()) == (2, True, True)


def test_a_link_that_is_named_stays_a_link(dtcnn):
    save("real.toml")
    Path("link.toml").symlink_to("real.toml")
    dtcnn("show life -o link.toml")
    assert Path("link.toml").is_symlink()
    assert load_template("real.toml") == load_template("life")
