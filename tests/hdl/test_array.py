import json
import re
from dataclasses import replace

import pytest

from cnn_hdl import Array
from cnn_model import InputError, Network, Template, load_template
from random_templates import random_case
from support import BOUNDARIES, life, network_of, run_tool


def code_of(design):
    return re.sub(r"//.*", "", "\n".join(design.verilog.values()))


def lint(design, folder):
    run_tool(
        "verilator",
        "--lint-only",
        "-Wall",
        "--default-language",
        "1364-2005",
        *design.write(folder),
    )


def test_the_same_bytes_every_time():
    first = Array(life(), width=4, height=3).verilog
    assert Array(Network(Template(A=[[0.3]])), width=2, height=2).verilog != first
    assert Array(life(), width=4, height=3).verilog == first


def test_the_text_does_not_grow_with_the_array():
    small, large = (code_of(Array(life(), width=side, height=side)) for side in (8, 256))
    assert re.sub(r"[\d ]", "", small) == re.sub(r"[\d ]", "", large)


def test_zero_weights_vanish_and_the_others_need_no_multiplier():
    template = Template(A=[[0, 0.37, 0], [0, 0, 0], [0, 0, 0.001]])
    cell = Array(Network(template), width=4, height=4).verilog["template_cell.v"]
    assert re.findall(r"input .* y_level_(\w+)", cell) == ["n"]
    assert "*" not in re.sub(r"//.*|@\*", "", cell)


def test_a_function_of_a_neighbour_is_computed_once_and_sent_as_one_bit():
    cell = Array(life(), width=4, height=4).verilog["life_row.v"]
    assert len(re.findall(r"(?m)^ *a_of_y\w* = ", cell)) == 1
    assert re.search(r"input +wire \[3:0\] a_of_y_n,", cell)


def test_the_manifest_describes_the_files_and_ports(tmp_path):
    files = Array(life(), width=5, height=3).write(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["format"], manifest["top"]) == (1, "life_array")
    assert manifest["files"] == [file.name for file in files]
    widths = {port["name"]: port["width"] for port in manifest["ports"]}
    assert widths["y_in"] == widths["y_out"] == 5 * manifest["encodings"]["y"]["bits"]
    assert {-128, -64, -58, 46, 128} < set(manifest["encodings"]["y"]["codes"])


@pytest.mark.parametrize("name", ["edge", "not", "3x3", "", "größe", "a b-c"])
def test_any_name_gives_verilog_2005(name, tmp_path):
    design = Array(Network(replace(load_template("life"), name=name)), width=2, height=2)
    run_tool("iverilog", "-g2005", "-o", tmp_path / "out", *design.write(tmp_path))


@pytest.mark.parametrize(("width", "height"), [(257, 256), (0, 4), (4.0, 4)])
def test_bad_sizes(width, height):
    with pytest.raises(InputError):
        Array(life(), width=width, height=height)


@pytest.mark.heavy
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("size", [(1, 1), (7, 4)])
@pytest.mark.parametrize("fuse", [False, True])
def test_life_is_clean_under_verilator(boundary, size, fuse, tmp_path):
    lint(Array(life(boundary=boundary), width=size[0], height=size[1], fuse=fuse), tmp_path)


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")
@pytest.mark.parametrize("seed", range(60))
def test_random_templates_are_clean_under_verilator(seed, tmp_path):
    case = random_case(seed)
    height, width = case.picture.shape
    lint(Array(network_of(case), width=width, height=height), tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "*/ module planted; endmodule /*",
        "a\nmodule planted; endmodule",
        "a\rmodule planted;\u2028endmodule \\",
        "../../planted",
        "verilator lint_off",
        "`define planted 1 " + "verilator lint_off " * 12 + "synthesis translate_off",
    ],
)
def test_names_and_descriptions_stay_text(text, tmp_path):
    template = load_template("life")
    functions = {text: template.functions["a"]}
    template = replace(
        template, name=text, description=text, A=[[text] * 3] * 3, functions=functions
    )
    design = Array(Network(template), width=2, height=2)
    files = design.write(tmp_path / "a" / "b")
    assert {path.parent for path in tmp_path.rglob("*.*")} == {tmp_path / "a" / "b"}
    assert len(re.findall(r"\bmodule\b", code_of(design))) == len(design.verilog)
    verilog = "".join(design.verilog.values()).replace("// verilator lint_off TIMESCALEMOD\n", "")
    assert not re.search(r"\*/|`define|translate_off|// *(verilator|synthesis)|[^ -~\n]", verilog)
    run_tool("iverilog", "-g2005", "-o", tmp_path / "out", *files)
