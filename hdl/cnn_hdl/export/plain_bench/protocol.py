"""Which checks of its ports a design gets, and which its size rules out."""

from dataclasses import dataclass, field
from typing import Any

_LONG_RUN = 259  # steps: more than 8 bits can count
# The work of a run: its clocks, times the pixels that move in each and a charge for the rest.
_MOST_WORK, _FIXED_WORK = 10**6, 8
_SPARE_CLOCKS = 1000


@dataclass(frozen=True)
class Protocol:
    tasks: list[str]  # the .vh files
    numbers: dict[str, int] = field(default_factory=dict)
    calls: list[str] = field(default_factory=list)  # after the pictures have been checked
    skipped: list[str] = field(default_factory=list)


def protocol_for(manifest: dict[str, Any]) -> Protocol:
    if manifest["architecture"] == "array":
        return Protocol(["array"])
    return _stream(manifest) if manifest["architecture"] == "stream" else _frame(manifest)


def _stream(manifest: dict[str, Any]) -> Protocol:
    numbers = {"BLANKING": manifest["blanking"], **_waits(manifest, manifest["latency"])}
    return Protocol(["stream"], numbers, ["check_steady_source;"])


def _frame(manifest: dict[str, Any]) -> Protocol:
    stages, lanes, pass_clocks = manifest["stages"], manifest["lanes"], manifest["pass_clocks"]
    filling_up = manifest["height"] * (manifest["width"] + lanes)  # a load that is given up
    numbers = {
        "STAGES": stages,
        "PASS_CLOCKS": pass_clocks,
        **_waits(manifest, pass_clocks + filling_up),
        **{f"{name}_ADDRESS": at for name, at in manifest["registers"].items()},
    }
    calls, skipped = [], []
    if manifest["height"] > 1 or manifest["width"] > manifest["video"]["lanes"]:
        calls.append("check_giving_up_a_load;")
    else:
        skipped.append("a load that is cut short (a frame is one beat)")
    calls += ["check_second_load;", "check_stopping;"]
    calls += ["check_counting_on(32'h7fff_ffff);", "check_counting_on(32'hffff_fffe);"]
    if -(-_LONG_RUN // stages) * pass_clocks * (stages * lanes + _FIXED_WORK) <= _MOST_WORK:
        calls.append(f"check_long_run({_LONG_RUN});")
    else:
        skipped.append(f"a whole run of {_LONG_RUN} steps (slow at this size)")
    calls.append("check_reset_with_answers_waiting;")
    return Protocol(["axi_lite", "frame"], numbers, calls, skipped)


def _waits(manifest: dict[str, Any], longest_silence: int) -> dict[str, int]:
    """A stall that fills the output's FIFO, and more clocks than pass between two beats."""
    stall = 4 * manifest["stages"] + 64
    return {"LONG_STALL": stall, "PATIENCE": 2 * (longest_silence + stall) + _SPARE_CLOCKS}
