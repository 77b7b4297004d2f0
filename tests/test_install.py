"""An installed dtcnn runs the demo far from the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

pytestmark = pytest.mark.heavy

ROOT = Path(__file__).parents[1]
DEMO = "verify life gosper-gun.rle --size 64x48 --boundary wrap --generations 100 -o gun.gif"


def run(*command, cwd):
    # Nothing may lead back to the checkout or to its virtual environment.
    leaks = ("PYTHONPATH", "VIRTUAL_ENV", "GIT_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(leaks)}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    (wheel,) = folder.glob("dtcnn-*.whl")
    return wheel


def git_address(folder):
    """A repository of the files as they are now, committed or not."""
    repository = folder / "dtcnn.git"
    run("git", "init", "--bare", repository, cwd=folder)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Snapshot", cwd=ROOT)
    return f"git+{repository.as_uri()}"


def check_demo(dtcnn, folder):
    shutil.copy(ROOT / "examples" / "gosper-gun.rle", folder)
    report = json.loads(run(dtcnn, *shlex.split(DEMO), "--json", cwd=folder))
    assert report["match"] is True
    assert report["steps"] == 200
    assert report["population"][::30] == [36, 41, 46, 51]  # a new five-cell glider each period
    with Image.open(folder / "gun.gif") as animation:
        assert animation.n_frames == 101


def test_the_demo_runs_from_an_installation(tmp_path):
    """Both ways share a virtual environment, since the dependencies are slow to install."""
    scripts = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", scripts.parent, cwd=tmp_path)
    options = ["--no-compile", "-c", ROOT / "constraints.txt"]
    for source in (built_wheel, git_address):
        run(scripts / "pip", "install", *options, source(tmp_path), cwd=tmp_path)
        project = tmp_path / f"my project with {source.__name__}"
        (project / "hdl").mkdir(parents=True)
        for own in ("sim.py", "hdl/__init__.py"):
            (project / own).write_text(f"raise SystemExit('imported the {own} of the user')\n")
        check_demo(scripts / "dtcnn", project)
        run(scripts / "pip", "uninstall", "--yes", "dtcnn", cwd=tmp_path)
        assert not (scripts / "dtcnn").exists()
