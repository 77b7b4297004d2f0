"""Install the missing system packages, or print the command that would.

Usage: require.py [venv] [compiler] [headers] [icarus] [libpython] [ghdl] [pins]

This runs before the virtual environment exists, so it uses the standard library alone.
"""

from __future__ import annotations

import ctypes.util
import importlib.util
import os
import platform
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from shutil import which

OLDEST, NEWEST = (3, 11), (3, 14)  # cocotb 2.1 refuses to build for a later Python
NEWEST_ON_INTEL_MAC = (3, 13)  # that of llvmlite 0.45, the last with wheels for it
VENV = Path(__file__).resolve().parents[1] / ".venv"
PYTHON = f"python{sysconfig.get_python_version()}"
BREW_PYTHON = f"python@{sysconfig.get_python_version()}"

PACKAGES = {
    "venv": {"apt-get": f"{PYTHON}-venv", "dnf": PYTHON, "brew": BREW_PYTHON},
    "compiler": {"apt-get": "g++", "dnf": "gcc-c++ libstdc++-static", "brew": "gcc"},
    "headers": {"apt-get": f"{PYTHON}-dev", "dnf": f"{PYTHON}-devel", "brew": BREW_PYTHON},
    "icarus": {"apt-get": "iverilog", "dnf": "iverilog", "brew": "icarus-verilog"},
    "libpython": {"apt-get": f"lib{PYTHON}", "dnf": "python3-libs", "brew": BREW_PYTHON},
    "ghdl": {"apt-get": "ghdl", "dnf": "ghdl", "brew": "ghdl"},
}
NAMES = {
    "venv": "Python's venv module",
    "compiler": "a C++ compiler (cocotb has no wheel for this machine)",
    "headers": "Python's headers (to build cocotb)",
    "icarus": "Icarus Verilog",
    "libpython": f"lib{PYTHON} (for cocotb)",
    "ghdl": "GHDL (to test the VHDL that MyHDL makes of a design)",
}
PARTS_OF_PYTHON = ("venv", "headers", "libpython")


def check_python(pinned: bool) -> None:
    """Stop where pip would fail, and no system package could help."""
    intel_mac = (platform.system(), platform.machine()) == ("Darwin", "x86_64")
    newest = NEWEST_ON_INTEL_MAC if intel_mac else NEWEST
    if not OLDEST <= sys.version_info[:2] <= newest:
        first, last = ("{}.{}".format(*version) for version in (OLDEST, newest))
        sys.exit(
            f"dtcnn needs Python {first} to {last} here, not {platform.python_version()}. "
            f"Install one, then run:\n  {make_with(f'python{last}')}"
        )
    if intel_mac and pinned:
        sys.exit(
            "The pinned llvmlite has no wheel for Intel Macs. To let pip choose versions that "
            "have, run:\n  make PINS= demo"
        )


def make_with(python: str) -> str:
    """A virtual environment keeps the Python that made it."""
    command = f"make PYTHON={python} demo"
    return f"rm -rf .venv && {command}" if VENV.exists() else command


def is_present(need: str) -> bool:
    if need == "venv":  # Debian ships venv itself, but not the part that gives it pip
        return importlib.util.find_spec("ensurepip") is not None
    if need == "libpython":
        return has_libpython()
    if need == "compiler":
        return cocotb_is_built() or any(map(which, ["c++", "g++"]))
    if need == "headers":
        return cocotb_is_built() or Path(sysconfig.get_path("include"), "Python.h").exists()
    if need == "ghdl":
        return which("ghdl") is not None
    return all(map(which, ["iverilog", "vvp"]))


def cocotb_is_built() -> bool:
    """Whether it is installed already, or comes as a wheel."""
    has_wheel = platform.system() == "Darwin" or platform.machine() == "x86_64"
    return has_wheel or importlib.util.find_spec("cocotb") is not None


def has_libpython() -> bool:
    folders = (Path(sysconfig.get_config_var("LIBDIR") or "."), Path(sys.base_prefix, "lib"))
    patterns = (f"lib{PYTHON}*.so*", f"lib{PYTHON}*.dylib")
    beside = any(any(folder.glob(pattern)) for folder in folders for pattern in patterns)
    return beside or ctypes.util.find_library(PYTHON) is not None


def refuse_foreign_python(missing: list[str]) -> None:
    """The system's packages complete only the system's own Python."""
    parts = [need for need in missing if need in PARTS_OF_PYTHON]
    if not parts or sys.base_prefix == "/usr":
        return
    if parts == ["libpython"] and Path(sys.base_prefix, "conda-meta").is_dir():
        command = ["conda", "install", "-p", sys.base_prefix, "-c", "conda-forge", "libpython"]
        sys.exit(f"This Python is conda's. Run this, then make again:\n  {shlex.join(command)}")
    sys.exit(
        f"No system package can complete the Python in {sys.base_prefix}. Use one that was built "
        f"with --enable-shared, such as the system's own:\n  {make_with('/usr/bin/python3')}"
    )


def install_commands(manager: str, needs: list[str]) -> list[list[str]]:
    packages = sorted({name for need in needs for name in PACKAGES[need][manager].split()})
    if manager == "apt-get":
        install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
        return [["apt-get", "update"], install]
    return [[manager, "install", *(["-y"] if manager == "dnf" else []), *packages]]


def can_sudo() -> bool:
    """With no terminal to type a password in, sudo must not need one."""
    if not which("sudo"):
        return False
    if sys.stdin and sys.stdin.isatty():
        return True
    return subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0


def require(needs: list[str]) -> None:
    check_python(pinned="pins" in needs)
    missing = [need for need in needs if need != "pins" and not is_present(need)]
    if not missing:
        return
    print(f"Missing: {', '.join(NAMES[need] for need in missing)}.", file=sys.stderr)
    refuse_foreign_python(missing)
    manager = next(filter(which, ("apt-get", "dnf", "brew")), None)
    if manager is None:
        sys.exit("Found no apt, dnf or brew. Use your package manager, then run make again.")

    commands = install_commands(manager, missing)
    needs_sudo = manager != "brew" and os.geteuid() != 0
    if needs_sudo and which("sudo"):
        commands = [["sudo", *command] for command in commands]
    by_hand = " && ".join(map(shlex.join, commands))
    if needs_sudo and not can_sudo():
        sys.exit(f"Installing needs root. Have this run as root, then run make again:\n  {by_hand}")

    print(f"Installing with: {by_hand}", file=sys.stderr)
    for command in commands:
        # The outcome is checked below: one stale source fails an update, yet the install works.
        subprocess.run(command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})
    importlib.invalidate_caches()
    if left := [NAMES[need] for need in missing if not is_present(need)]:
        sys.exit(f"Still missing: {', '.join(left)}. Mend the fault above, then run:\n  {by_hand}")


if __name__ == "__main__":
    require(sys.argv[1:])
