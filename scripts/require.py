"""Install the missing system packages, or print the command that would.

Usage: require.py [venv] [icarus] [libpython]

This runs before the virtual environment exists, so it uses the standard library alone.
"""

from __future__ import annotations

import ctypes.util
import importlib.util
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from shutil import which

PYTHON = f"python{sysconfig.get_python_version()}"
BREW_PYTHON = f"python@{sysconfig.get_python_version()}"

PACKAGES = {
    "venv": {"apt-get": f"{PYTHON}-venv", "dnf": PYTHON, "brew": BREW_PYTHON},
    "icarus": {"apt-get": "iverilog", "dnf": "iverilog", "brew": "icarus-verilog"},
    "libpython": {"apt-get": f"lib{PYTHON}", "dnf": "python3-libs", "brew": BREW_PYTHON},
}
NAMES = {
    "venv": "Python's venv module",
    "icarus": "Icarus Verilog",
    "libpython": f"lib{PYTHON} (for cocotb)",
}


def is_present(need: str) -> bool:
    if need == "venv":  # Debian ships venv itself, but not the part that gives it pip
        return importlib.util.find_spec("ensurepip") is not None
    if need == "libpython":
        return has_libpython()
    return all(map(which, ["iverilog", "vvp"] if need == "icarus" else [need]))


def has_libpython() -> bool:
    folders = (Path(sysconfig.get_config_var("LIBDIR") or "."), Path(sys.base_prefix, "lib"))
    patterns = (f"lib{PYTHON}*.so*", f"lib{PYTHON}*.dylib")
    beside = any(any(folder.glob(pattern)) for folder in folders for pattern in patterns)
    return beside or ctypes.util.find_library(PYTHON) is not None


def install_commands(manager: str, needs: list[str]) -> list[list[str]]:
    packages = sorted({PACKAGES[need][manager] for need in needs})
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
    missing = [need for need in needs if not is_present(need)]
    if not missing:
        return
    print(f"Missing: {', '.join(NAMES[need] for need in missing)}.", file=sys.stderr)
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
    if sys.version_info < (3, 11):  # noqa: UP036 (the system's Python may be any version)
        sys.exit(f"dtcnn needs Python 3.11 or later, not {PYTHON}. Try: make PYTHON=python3.11 ...")
    require(sys.argv[1:])
