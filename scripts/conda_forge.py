"""Installs programs from conda-forge in .tools, each in a prefix of its own."""

import shlex
import subprocess
import sys
from pathlib import Path
from shutil import which

TOOLS = Path(__file__).resolve().parents[1] / ".tools"


def install(name: str, prefix: Path, packages: list[str]) -> None:
    channel = ["--override-channels", "-c", "conda-forge"]
    create = ["create", "-y", "-q", "-p", str(prefix), *channel, *packages]
    if not which("micromamba"):
        sys.exit(
            f"Found no {name}, and no micromamba to get it. Install micromamba, or use conda, "
            f"then run make again:\n  conda {shlex.join(create)}"
        )
    print(f"Installing with: micromamba {shlex.join(create)}", file=sys.stderr)
    if subprocess.run(["micromamba", *create]).returncode != 0:
        sys.exit(f"Installing {name} failed. Mend the fault above, then run make again.")
