from collections.abc import Sequence
from dataclasses import dataclass

from cnn_model.support.columns import aligned


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What a check found at one format.

    `method` is "proved" if every case was covered, "sampled" if only some were, and "measured"
    for the error on a grey picture. `computes` is a Life-like rule, if the network is proved to
    compute one.

    Against the Chua-Yang equation, `method` is "continuous". `flags` then repeats the run on the
    command line, and `time_step` is its h, unless the layers differ in theirs.
    """

    signal_frac: int
    weight_frac: int
    ok: bool
    method: str
    summary: str
    computes: str | None = None
    counter_example: str | None = None
    mean_error: float | None = None
    max_error: float | None = None
    time_step: float | None = None
    flags: str | None = None


def grid_text(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"  {line}" for line in aligned(rows, flush_right=True))
