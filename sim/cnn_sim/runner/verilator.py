"""Finds Verilator, and builds a harness into a program that cocotb's runner can run.

The runner's own build shows every signal to VPI, which stops Verilator from optimising.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cocotb_tools import config

from cnn_model import ToolError
from cnn_sim.runner.harness import TOP
from cnn_sim.runner.job import Heartbeat

OLDEST = "5.036"  # that cocotb 2 supports
# Waves need the two libraries. With ccache, Verilator's own runtime is compiled only once.
PACKAGES = [f"verilator>={OLDEST}", "zlib", "lz4-c", "ccache"]
RUN_ARGUMENTS = [
    # There is no X, so whatever has not been reset starts at random, the same in every run.
    *("+verilator+rand+reset+2", "+verilator+seed+1"),
    *("--trace-file", f"{TOP}.fst"),  # written only if the runner asks for waves
]

_BUILD = Path("verilated")
_PORT = re.compile(r"(?m)^ *(input|output) +(?:wire|reg) +(?:\[.*?\] +)?(\w+)")
_WIDEST = 1 << 22  # bits in a port or a number
_OPTIONS = [
    *("--cc", "--exe", "--vpi", "--prefix", "Vtop", "--no-MMD"),
    *("--timing", "--timescale", "1ns/1ps"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style"),
    *("--x-initial", "unique", "--x-assign", "unique"),
    # Long generate loops must unroll, but long procedural ones would only swell the C++.
    *("--unroll-count", "1024", "--unroll-stmts", "1000"),
    *("--max-num-width", str(_WIDEST)),
    *("-CFLAGS", f"-DVL_VALUE_STRING_MAX_WORDS={_WIDEST // 32}"),
]


def find_verilator() -> Path:
    """The program that $VERILATOR names, or else the one on the PATH, if it is new enough."""
    name = os.environ.get("VERILATOR") or "verilator"
    if not (found := shutil.which(name)):
        raise _unusable(f"{name} was not found")
    program = Path(found).resolve()
    try:
        said = subprocess.run(
            [program, "--version"], env=_environment(program), capture_output=True, text=True
        )
    except OSError as error:
        raise _unusable(f"{found} does not run: {error.strerror}") from error
    if not (version := re.match(r"Verilator (\d+\.\d+)", said.stdout)):
        raise _unusable(f"{found} did not give a Verilator version: {said.stderr.strip()[:200]!r}")
    if float(version[1]) < float(OLDEST):
        raise _unusable(f"{found} is {version[1]}")
    return program


def build(inputs: list[str], harness: Path, waves: bool, log: Path) -> None:
    """Make the program `TOP` in the current folder, or raise CalledProcessError.

    `inputs` are -I options and source files. The program runs only in this folder.
    """
    program = find_verilator()
    environment = _environment(program)
    shutil.rmtree(_BUILD, ignore_errors=True)
    _BUILD.mkdir()
    # Links, because make cannot cope with a space in the path to cocotb.
    (_BUILD / "libs").symlink_to(config.libs_dir)
    (_BUILD / "main.cpp").symlink_to(config.share_dir / "lib" / "verilator" / "verilator.cpp")
    (control := _BUILD / "ports.vlt").write_text(_expose_ports(harness.read_text()))
    verilate = [
        str(program),
        *_OPTIONS,
        *("--top-module", TOP, "--Mdir", str(_BUILD), "-o", f"../{TOP}"),
        *("-LDFLAGS", f"-Llibs -Wl,-rpath,{_BUILD}/libs -lcocotbvpi_verilator"),
        *(_wave_options(program) if waves else []),
        *map(str, (control, *inputs, harness, "main.cpp")),
    ]
    make = [
        *("make", "--silent", "-C", str(_BUILD), "-f", "Vtop.mk", f"-j{os.cpu_count() or 1}"),
        f"PYTHON3={shlex.quote(sys.executable)}",
        f"OBJCACHE={'ccache' if shutil.which('ccache', path=environment['PATH']) else ''}",
        "CURDIR=.",  # the makefile refuses a space in this, though none of our paths go through it
        *("OPT_FAST=-O1", "OPT_GLOBAL=-O1"),
    ]
    with log.open("wb") as file, _beating():
        for command in (verilate, make):
            subprocess.run(command, env=environment, stdout=file, stderr=file, check=True)


@contextmanager
def _beating() -> Iterator[None]:
    """A C++ compiler can work in silence for minutes, and that is no hang."""
    heartbeat, done = Heartbeat(), threading.Event()

    def beat() -> None:
        while not done.wait(0.2):
            heartbeat.beat()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _expose_ports(harness: str) -> str:
    """A control file that lets VPI write the harness's inputs and read its outputs."""
    access = {"input": "public_flat_rw", "output": "public_flat_rd"}
    rules = (
        f'{access[way]} -module "{TOP}" -var "{name}"\n' for way, name in _PORT.findall(harness)
    )
    return "`verilator_config\n" + "".join(rules)


def _wave_options(program: Path) -> list[str]:
    """Conda's compiler, unless activated, does not look for headers in its own prefix."""
    return ["--trace-fst", "-CFLAGS", f"-idirafter{program.parents[1] / 'include'}"]


def _environment(program: Path) -> dict[str, str]:
    """For the build alone: conda keeps Verilator's perl, make and compiler beside it."""
    # These would belong to a make that started us, or to another Verilator.
    foreign = ("MAKEFLAGS", "MFLAGS", "VERILATOR_ROOT")
    kept = {name: value for name, value in os.environ.items() if name not in foreign}
    return kept | {"PATH": os.pathsep.join([str(program.parent), *os.get_exec_path()])}


def _unusable(why: str) -> ToolError:
    return ToolError(
        f"simulating with Verilator takes version {OLDEST} or newer, but {why}. Get it with "
        f"`micromamba create -p ~/verilator -c conda-forge {shlex.join(PACKAGES)}`, "
        "then `export VERILATOR=~/verilator/bin/verilator`."
    )
