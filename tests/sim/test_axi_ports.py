"""`--ports axi`: AXI's own clock, reset and protection ports, in every flow."""

import json
import re
import shutil
from pathlib import Path

import pytest

from cnn_hdl import Frame, Stream
from cnn_model import InputError, Program
from plain_bench import failure, passes
from support import edit, life, random_cells, run_tool
from wrapping import wrap

SMALL = "life --size 4x3 --fuse"
RUN = "life --random 0.5 --seed 1 --generations 1 --rtl rtl"
ERODE = Program("result = erode(p)", inputs={"p": "binary"})
EACH_SUBJECT = pytest.mark.parametrize("subject", [life(), ERODE], ids=["template", "program"])
EACH_KIND = pytest.mark.parametrize("kind", [Stream, Frame])


def inputs_of(design):
    ports = design.manifest["ports"]
    return {(port["name"], port["width"]) for port in ports if port["direction"] == "input"}


def generate(dtcnn, arch):
    assert dtcnn(f"generate {SMALL} --arch {arch} --ports axi -o rtl").code == 0


def invert_the_reset(top):
    edit(Path(top), "rst = !aresetn", "rst = aresetn")


@EACH_KIND
@EACH_SUBJECT
def test_only_the_clock_the_reset_and_the_protection_differ(kind, subject):
    plain, axi = (kind(subject, width=4, height=3, **how) for how in ({}, {"ports": "axi"}))
    protection = {("s_axil_awprot", 3), ("s_axil_arprot", 3)} if kind is Frame else set()
    assert inputs_of(plain) - inputs_of(axi) == {("clk", 1), ("rst", 1)}
    assert inputs_of(axi) - inputs_of(plain) == {("aclk", 1), ("aresetn", 1), *protection}
    changed = [name for name, text in axi.verilog.items() if text != plain.verilog[name]]
    assert changed == [f"{axi.top}.v"]
    assert "aresetn is synchronous and active low" in axi.verilog[changed[0]]
    assert (axi.manifest["format"], axi.manifest["reset_polarity"]) == (3, "active-low")
    assert plain.manifest["format"] < 3 and plain.manifest["reset_polarity"] == "active-high"
    assert inputs_of(axi.resized(6, 5)) == inputs_of(axi)


@EACH_KIND
@EACH_SUBJECT
def test_the_plain_bench_passes_and_fails_the_wrong_polarity(kind, subject, tmp_path):
    design = kind(subject, width=4, height=3, ports="axi")
    length = {} if subject is ERODE else {"steps": 1}
    design.write_vectors(tmp_path, random_cells(4, 3), **length)
    passes(tmp_path)
    invert_the_reset(tmp_path / f"{design.top}.v")
    failure(tmp_path)


def test_the_header_makes_it_again_and_the_example_compiles(dtcnn, monkeypatch):
    generate(dtcnn, "frame")
    text = Path("rtl/life_frame.v").read_text()
    Path("mine.v").write_text(f"module mine;\n{Path('rtl/life_frame.veo').read_text()}endmodule\n")
    run_tool("iverilog", "-g2005", "mine.v", *Path("rtl").glob("*.v"))
    Path("again").mkdir()
    shutil.copy("rtl/life_frame.toml", "again")
    monkeypatch.chdir("again")
    assert dtcnn(re.search(r"dtcnn (generate .*)", text)[1]).code == 0
    assert Path("life_frame.v").read_text() == text


@pytest.mark.parametrize(
    ("arch", "how"),
    [
        ("stream", ""),
        pytest.param("frame", "", marks=pytest.mark.heavy),
        pytest.param("stream", "--netlist", marks=pytest.mark.heavy),
    ],
)
def test_verify_takes_the_ports_from_the_manifest_and_fails_the_wrong_polarity(dtcnn, arch, how):
    generate(dtcnn, arch)
    result = dtcnn("verify", RUN, how, "--json")
    assert (result.code, result.json["compared_at"]) == (0, "ports" if how else "taps")
    invert_the_reset(f"rtl/life_{arch}.v")
    result = dtcnn("verify", RUN, how)
    assert (result.code, result.out[:4]) == (1, "FAIL")


@pytest.mark.heavy
def test_verilator_lints_it_and_runs_a_programs_engine(dtcnn):
    assert dtcnn("generate skeleton --size 4x3 --ports axi -o rtl").code == 0
    run_tool("verilator", "--lint-only", "-Wall", *Path("rtl").glob("*.v"))
    assert dtcnn("verify skeleton --random 0.7 --seed 1 --rtl rtl --sim verilator").code == 0


@pytest.mark.heavy
def test_verify_fails_a_design_that_heeds_the_protection(dtcnn):
    generate(dtcnn, "frame")
    wrap(Path("rtl"), inputs={"s_axil_wstrb": "s_axil_awprot[1] ? 4'd0 : s_axil_wstrb"})
    assert dtcnn("verify", RUN).code == 1


@pytest.mark.heavy
def test_a_stream_is_proved_and_the_wrong_polarity_is_not(dtcnn):
    generate(dtcnn, "stream")
    result = dtcnn("prove life --rtl rtl")
    assert result.code == 0
    assert "aresetn is low for a clock" in result.out
    invert_the_reset("rtl/life_stream.v")
    assert dtcnn("prove life --rtl rtl").code == 1


def test_an_array_and_an_unknown_style_are_refused(dtcnn):
    result = dtcnn(f"generate {SMALL} --ports axi -o rtl")
    assert result.code == 2
    assert "--ports needs --arch stream or --arch frame" in result.err
    with pytest.raises(InputError, match=r"ports.*plain.*axi"):
        Stream(life(), width=4, height=3, ports="avalon")


@pytest.mark.parametrize(
    ("polarity", "why"),
    [("active-high", "the ports must include clk and rst"), ("low", "reset_polarity")],
)
def test_a_polarity_that_does_not_suit_the_ports_is_refused(dtcnn, polarity, why):
    generate(dtcnn, "stream")
    path = Path("rtl/manifest.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"reset_polarity": polarity}))
    result = dtcnn("verify", RUN)
    assert result.code == 2
    assert why in result.err
