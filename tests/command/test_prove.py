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
