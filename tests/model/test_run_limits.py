"""A run that could never fit is refused before it starts."""

import pytest

from cnn_model.running import history

SOUP = "run life --random .3 --size 16x16"


@pytest.mark.parametrize(
    ("flags", "limit"),
    [
        ("--steps 1000000000000 -o big.gif", "100,000 in a GIF"),
        ("--generations 100001 -o big.gif", "100,000 in a GIF"),
        ("--steps 1000000000000 -o big.png", "10^8"),
        ("--steps 1000000000000 --watch", "10^8"),
        ("--generations 100000001 --json", "10^8"),
    ],
)
def test_too_many_generations(dtcnn, tmp_path, flags, limit):
    result = dtcnn(SOUP, flags)
    assert result.code == 2
    (message,) = result.err.splitlines()
    assert f"limit of {limit}" in message
    assert not list(tmp_path.iterdir())


def test_a_gif_may_reach_its_limit_but_a_run_to_rest_may_not_pass_it(dtcnn, monkeypatch):
    monkeypatch.setattr(history, "_MAX_GIF_GENERATIONS", 3)
    assert dtcnn(SOUP, "--generations 3 -o short.gif").code == 0
    assert "limit of 3 in a GIF" in dtcnn(SOUP, "-o long.gif").err
