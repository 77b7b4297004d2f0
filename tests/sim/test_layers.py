"""General networks in every architecture."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import plain_bench
from cnn_hdl import Array, Frame, Stream, prove
from cnn_model import InputError, Network, Template, load_template
from cnn_sim import MismatchError, verify
from exact import exact_run
from random_templates import random_network
from support import edit, life, network_of, random_cells

pytestmark = pytest.mark.filterwarnings("ignore::cnn_model.DtcnnWarning")

KINDS = {"array": Array, "stream": Stream, "frame": Frame}
# Nothing reads `aside`, so a fault in it can never reach the result.
ASIDE = """\
input = "binary"
output = "sign"
result = "main"
steps = 1

[layers.aside]
A = [[0, 1, 0], [1, 1, 1], [0, 1, 0]]

[layers.main]
A = [[0, 0, 0], [1, 0, 0], [0, 0, 0]]
"""
THREE_TO_FOUR = "total_bit2 | (total_bit1 & total_bit0);", "total_bit2;"  # its threshold, in a row


def design_of(kind, case, seed):
    height, width = case.picture.shape
    options = {}
    if kind is not Array:
        lanes = [n for n in (1, 2, 3) if n <= width]
        options = {
            "stages": 3 if kind is Stream else 1 + seed % 2,
            "lanes": lanes[seed % len(lanes)],
        }
    boundary = "zero-flux" if kind is Stream and case.template.boundary == "wrap" else None
    return kind(network_of(case, boundary=boundary), width=width, height=height, **options)


def seeds(quick, last):
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.heavy) for n in range(quick, last))]


@pytest.mark.parametrize("kind", KINDS.values())
@pytest.mark.parametrize("seed", seeds(4, 16))
def test_random_networks_agree_with_exact_fractions(kind, seed):
    case = random_network(seed + 2)
    design = design_of(kind, case, seed)
    case = replace(case, template=design.network.template)
    report = verify(design, case.picture, steps=3, **case.pictures)
    assert (report.board.values * 2**case.signal_frac).tolist() == exact_run(case, 3)[-1]
    assert report.cells_compared >= 3 * case.picture.size * max(len(case.template.layers), 1)


@pytest.mark.parametrize("kind", KINDS.values())
@pytest.mark.parametrize("seed", seeds(2, 8))
def test_the_plain_bench_passes_and_says_what_it_cannot_see(kind, seed, tmp_path):
    case = random_network(seed + 2)
    design = design_of(kind, case, seed)
    design.write_vectors(tmp_path, case.picture, steps=3, **case.pictures)
    hidden = kind is not Array and len(case.template.layers) > 1
    assert ("the other layers" in plain_bench.passes(tmp_path)) == hidden


@pytest.mark.parametrize("arch", KINDS)
@pytest.mark.parametrize("picture", ["", "--random 0.5"])
def test_a_fault_in_a_layer_that_is_not_the_result_fails(dtcnn, arch, picture):
    Path("two.toml").write_text(ASIDE)
    dtcnn("generate two.toml --size 8x6 -o rtl --arch", arch)
    if arch == "array":
        edit(Path("rtl/two_row.v"), *THREE_TO_FOUR)
    else:
        edit(Path("rtl/two_step.v"), ">= 3'd3", ">= 3'd4")
    result = dtcnn("verify two.toml --rtl rtl --json", picture)
    assert (result.code, result.json["first_mismatch"]["layer"]) == (1, "aside")


def test_without_taps_the_hidden_layers_are_named_as_skipped(dtcnn):
    Path("two.toml").write_text(ASIDE)
    dtcnn("generate two.toml --size 8x6 -o rtl --arch stream")
    top = Path("rtl/two_stream.v")
    top.write_text(top.read_text().replace("y1_aside_1", "renamed"))
    result = dtcnn("verify two.toml --rtl rtl --random 0.5")
    assert result.code == 0
    assert "the layers that are not the result (the design has no taps)" in result.out


@pytest.mark.parametrize("arch", KINDS)
def test_a_mask_that_is_ignored_fails_on_the_built_in_pictures(dtcnn, arch):
    dtcnn("generate masked-wave --size 8x6 -o rtl --arch", arch)
    assert dtcnn("verify masked-wave --rtl rtl --json").json["coverage"]["mask_values"]["seen"] == 2
    file = Path("rtl", "masked_wave_row.v" if arch == "array" else "masked_wave_step.v")
    if arch == "array":
        ignoring = r"(y_if_free = )\(mask & (\w+)\).*", r"\1\2;"
    else:
        ignoring = r"(y_if_free = )\w+ \?", r"\g<1>1'b1 ?"
    text, count = re.subn(*ignoring, file.read_text())
    file.write_text(text)
    assert (count, dtcnn("verify masked-wave --rtl rtl").code) == (1, 1)


def test_prove_covers_every_layer_and_the_mask(tmp_path):
    Path(tmp_path / "two.toml").write_text("mask = true\n" + ASIDE)
    design = Array(Network(load_template(tmp_path / "two.toml")), width=3, height=3)
    assert prove(design).proved
    design.write(tmp_path / "rtl")
    edit(tmp_path / "rtl" / "two_row.v", *THREE_TO_FOUR)
    assert "y1_aside" in str(prove(design, rtl=tmp_path / "rtl").counter_example)


def test_a_layer_stores_and_buffers_only_what_its_terms_need():
    layers = {
        "grey": {"A": np.full((3, 3), 0.1)},
        "binary": {"from": {"grey": [[1]]}, "output": "sign", "initial": -1},
    }
    network = Network(Template(layers=layers))
    encodings = Array(network, width=4, height=4).manifest["encodings"]
    assert {plane: each["bits"] for plane, each in encodings.items()} == {
        "y1_grey": 9,
        "y2_binary": 1,
    }
    buffers = Stream(network, width=64, height=4).verilog["template_stage_lines.v"]
    assert "[17:0] data" in re.sub(
        " +", " ", buffers
    )  # two lines of one layer, and none of the other


def test_the_manifest_says_how_each_plane_is_loaded():
    network = Network(load_template("life-layers"), mask=True, bias_map=0.5, initial={"few": 1})
    array, stream = (kind(network, width=4, height=4).manifest for kind in (Array, Stream))
    assert (array["format"], array["result"]) == (2, "y3_life")
    assert array["planes"]["y2_few"] == {
        "updated": True,
        "layer": "few",
        "start": 128,
        "shift": "shift",
        "in": "y2_few_in",
        "out": "y2_few_out",
    }
    ports = {port["name"] for port in array["ports"]}
    assert {array["planes"]["mask"][key] for key in ("shift", "in")} <= ports
    assert stream["video"]["order"] == ["input", "bias_map", "mask"]
    low_bits = [plane["low_bit"] for plane in stream["planes"].values()]
    assert low_bits == [None, None, 0, 16, 32]


def test_verilog_for_other_layers_is_refused(dtcnn):
    dtcnn("generate life-layers --size 6x4 -o rtl")
    result = dtcnn("verify life --rtl rtl")
    assert (result.code, "has the layers y1_enough" in result.err) == (2, True)
    manifest = json.loads(Path("rtl/manifest.json").read_text())
    Path("rtl/manifest.json").write_text(json.dumps(manifest | {"result": "y9"}))
    assert "the result 'y9' is not" in dtcnn("verify life-layers --rtl rtl").err


def test_verilog_without_the_mask_fails(tmp_path):
    Array(life(), width=6, height=4).write(tmp_path)
    with pytest.raises((InputError, MismatchError)):
        verify(Array(life(mask=True), width=6, height=4), rtl=tmp_path)


def test_a_design_refuses_a_map_that_it_was_not_built_for():
    board = random_cells(6, 4)
    with pytest.raises(InputError, match="takes no mask: build its network with mask=True"):
        verify(Array(life(), width=6, height=4), board, steps=2, mask=board)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("generate life-layers --fuse", "cannot be fused: a fused cell is one bit"),
        ("build life-layers --board icebreaker", "the serial link loads only y and u"),
    ],
)
def test_what_cannot_work_is_refused(dtcnn, command, message):
    result = dtcnn(command, "--size 6x4 -o out")
    assert (result.code, message in result.err) == (2, True)
