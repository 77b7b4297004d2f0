"""Link .tools/bin/verilator to a Verilator that cocotb can use, from conda-forge if need be."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from shutil import which

from cnn_model import ToolError
from cnn_sim.verilator import PACKAGES, find_verilator

TOOLS = Path(__file__).resolve().parents[1] / ".tools"
PREFIX = TOOLS / "verilator"


def find_or_install() -> Path:
    with suppress(ToolError):
        return find_verilator()
    os.environ["VERILATOR"] = str(PREFIX / "bin" / "verilator")
    with suppress(ToolError):
        return find_verilator()
    create = ["create", "-y", "-q", "-p", str(PREFIX), "-c", "conda-forge", *PACKAGES]
    if not which("micromamba"):
        sys.exit(
            "Found no Verilator that is new enough, and no micromamba to get one. Install "
            f"micromamba, or use conda, then run make again:\n  conda {shlex.join(create)}"
        )
    print(f"Installing with: micromamba {shlex.join(create)}", file=sys.stderr)
    if subprocess.run(["micromamba", *create]).returncode != 0:
        sys.exit("Installing Verilator failed. Mend the fault above, then run make again.")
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
