import re
import subprocess
import sys
from pathlib import Path

from support import DATA, edit


def test_a_proof_says_what_it_assumed(dtcnn):
    result = dtcnn("prove shadow")
    assert result.code == 0
    assert result.out.startswith("PASS shadow_array at 6x3 is proved in every cell")
    assert "Assumed:\n  - the array is reset or fully loaded" in result.out


def test_rtl_is_proved_at_its_own_size(dtcnn):
    dtcnn("generate life --fuse --size 3x2 -o build")
    keys = dtcnn("prove life --fuse --rtl build --json").json
    assert (keys["proved"], keys["size"], keys["counter_example"]) == (True, [3, 2], None)
    assert dtcnn("prove life --rtl build").code == 0
    dtcnn("generate life --size 3x2 -o unfused")
    refused = dtcnn("prove life --fuse --rtl unfused")
    assert refused.code == 2
    assert "--fuse" in refused.err


def test_a_failure_shows_the_neighbourhood_and_both_values(dtcnn):
    dtcnn("generate erode --bias -2 --size 3x3 -o build")
    result = dtcnn("prove erode --rtl build")
    assert result.code == 1
    assert "expected -128, got 128" in result.out
    assert "u before the clock:" in result.out
    keys = dtcnn("prove erode --rtl build --json").json
    assert keys["proved"] is False
    assert keys["counter_example"]["claim"] == "step"


def test_a_time_out_exits_3(dtcnn):
    result = dtcnn("prove halftone --timeout 0.01 --json")
    assert result.code == 3
    assert list(result.json) == ["error"]
    assert "--timeout" in result.err


def test_a_stream_says_what_is_left_unproved(dtcnn):
    result = dtcnn("prove not --arch stream")
    assert result.code == 0
    assert result.out.startswith("PASS not_stream at 1920x1080 has the step of 1 template and its")
    assert "Not proved:\n  - the pixels' way to and from each step" in result.out


def test_a_faulty_stream_fails_with_the_keys_of_an_array(dtcnn):
    dtcnn("generate not --arch stream --size 4x3 -o build")
    edit(Path("build/not_stream.v"), ".m_axis_tready(m_axis_tready)", ".m_axis_tready(1'b1)")
    result = dtcnn("prove not --rtl build --json")
    keys = result.json
    assert (result.code, keys["proved"], keys["counter_example"]["claim"]) == (1, False, "hold")
    assert (keys["size"], keys["cells"], keys["distinct_cells"]) == ([4, 3], 0, 0)
    assert "the error flag" in keys["unproved"]


def test_a_released_frame_engine_is_refused(dtcnn):
    folder = DATA / "release" / "designs" / "frame"
    result = dtcnn(f"prove {folder / 'ca_frame.toml'} --rtl {folder}")
    assert result.code == 2
    assert "too old" in result.err
    assert "dtcnn verify" in result.err


def test_a_programs_stored_verilog_fails_in_the_template_that_is_wrong(dtcnn):
    dtcnn("generate holes --size 8x4 -o build")
    edit(Path("build/holes_xor_unit2_step.v"), " y_out <= ", " y_out <= ~")
    result = dtcnn("prove holes --rtl build --json")
    assert (result.code, result.json["counter_example"]["module"]) == (1, "holes_xor_unit2_step")


def test_a_refusal_is_one_line_from_a_whole_process(dtcnn):
    dtcnn("generate not --size 1x1 -o build")
    edit(Path("build/not_row.v"), "u <= u_below", "u = u_below")
    command = [sys.executable, "-m", "dtcnn", "prove", "not", "--rtl", "build"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert re.fullmatch(r".*build/not_row\.v:\d+: .*blocking assignment.*\n", done.stderr)
