"""What `make` says on a machine that lacks something. Nothing is installed by these tests."""

import importlib.util
import os
import sys
from types import SimpleNamespace

import pytest

from support import ROOT

DEMO = ["venv", "compiler", "headers", "icarus", "libpython", "pins"]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Gives what require.py says there, to a user who has apt but is not root."""
    spec = importlib.util.spec_from_file_location("require", ROOT / "scripts" / "require.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.chdir(tmp_path)

    def says(python=(3, 12), kind="Linux x86_64", prefix="/usr", lacks=(), needs=DEMO):
        system, processor = kind.split()
        if "Python.h" not in lacks:
            (tmp_path / "Python.h").touch()
        script.VENV = tmp_path / ".venv"
        script.sys = SimpleNamespace(
            version_info=python, base_prefix=str(prefix), exit=sys.exit, stderr=sys.stderr
        )
        script.platform = SimpleNamespace(
            system=lambda: system,
            machine=lambda: processor,
            python_version=lambda: ".".join(map(str, python)),
        )
        script.sysconfig = SimpleNamespace(get_path=lambda _: tmp_path)
        modules = {"ensurepip": object()}
        script.importlib = SimpleNamespace(util=SimpleNamespace(find_spec=modules.get))
        script.which = lambda program: program not in (*lacks, "sudo")
        script.has_libpython = lambda: "libpython" not in lacks
        try:
            return script.require(needs)
        except SystemExit as stop:
            return stop.code

    return says


@pytest.mark.parametrize("kind", ["Linux x86_64", "Linux aarch64", "Darwin arm64"])
@pytest.mark.parametrize("python", [(3, 11), (3, 14)])
def test_a_complete_machine_hears_nothing(machine, python, kind):
    assert machine(python, kind) is None


@pytest.mark.parametrize("python", [(3, 10), (3, 15)])
def test_a_python_that_is_too_old_or_too_new(machine, tmp_path, python):
    said = machine(python)
    assert f"3.11 to 3.14 here, not 3.{python[1]}" in said
    assert said.endswith("\n  make PYTHON=python3.14 demo")
    (tmp_path / ".venv").mkdir()
    assert machine(python).endswith("\n  rm -rf .venv && make PYTHON=python3.14 demo")


def test_only_arm_linux_needs_a_compiler(machine):
    lacks = ["c++", "g++", "Python.h"]
    assert machine(lacks=lacks) is None
    assert machine(kind="Darwin arm64", lacks=lacks) is None
    said = machine(kind="Linux aarch64", lacks=lacks)
    assert said.endswith(f"--no-install-recommends g++ python3.{sys.version_info.minor}-dev")


def test_libpython_comes_from_where_python_came_from(machine, tmp_path):
    assert "apt-get install" in machine(lacks=["libpython"])
    said = machine(prefix=tmp_path, lacks=["libpython"])
    assert ("--enable-shared" in said, "apt-get" in said) == (True, False)
    (tmp_path / "conda-meta").mkdir()
    said = machine(prefix=tmp_path, lacks=["libpython"])
    assert said.endswith(f"\n  conda install -p {tmp_path} -c conda-forge libpython")


def test_an_intel_mac_goes_without_the_pins(machine):
    assert machine(kind="Darwin x86_64").endswith("make PINS= demo")
    assert machine(kind="Darwin x86_64", needs=DEMO[:-1]) is None
    assert "3.11 to 3.13" in machine((3, 14), "Darwin x86_64")
