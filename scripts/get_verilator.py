"""Link .tools/bin/verilator to a Verilator that cocotb can use, from conda-forge if need be."""

import os
from contextlib import suppress
from pathlib import Path

from cnn_model import ToolError
from cnn_sim.runner.verilator import OLDEST, PACKAGES, find_verilator
from conda_forge import TOOLS, install

PREFIX = TOOLS / "verilator"


def find_or_install() -> Path:
    with suppress(ToolError):
        return find_verilator()
    os.environ["VERILATOR"] = str(PREFIX / "bin" / "verilator")
    with suppress(ToolError):
        return find_verilator()
    install(f"Verilator {OLDEST} or newer", PREFIX, PACKAGES)
    return find_verilator()


def link(verilator: Path) -> None:
    """Only Verilator and its perl, so that conda's python and make stay off the PATH."""
    (TOOLS / "bin").mkdir(parents=True, exist_ok=True)
    for name, target in {"verilator": verilator, "perl": verilator.with_name("perl")}.items():
        (TOOLS / "bin" / name).unlink(missing_ok=True)
        if target.exists():
            (TOOLS / "bin" / name).symlink_to(target)


if __name__ == "__main__":
    link(find_or_install())
