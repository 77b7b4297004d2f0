import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass

import pytest
import serial

from dtcnn.main import main


def pytest_addoption(parser):
    parser.addoption("--icarus", metavar="VERSION", help="Fail unless Icarus has this version.")


def require_icarus(version):
    for program in ("iverilog", "vvp"):
        done = subprocess.run([program, "-V"], capture_output=True, text=True)
        found = re.search(r"version (\d+)", done.stdout + done.stderr)[1]
        if found != version:
            raise pytest.UsageError(f"{program} is of Icarus {found}, not {version}")


def pytest_configure(config):
    if version := config.getoption("--icarus"):
        require_icarus(version)
    # Keep the results of LUT searches out of the user's own cache.
    os.environ.setdefault("DTCNN_CACHE", str(config.rootpath / ".dtcnn_cache"))
    # Hundreds of processes import the project, and each would compile it again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # A background job ignores Ctrl-C, and so would each command that a test interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def dtcnn(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder. Text is split at spaces, and paths are kept whole."""
    monkeypatch.chdir(tmp_path)

    def run(*parts):
        words = [
            w for part in parts for w in (part.split() if isinstance(part, str) else [str(part)])
        ]
        code = main(words)
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture
def plug(monkeypatch):
    """Make this port the one that pyserial opens."""
    return lambda port: monkeypatch.setattr(serial, "Serial", lambda *_, **__: port)
