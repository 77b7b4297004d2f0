"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from support import ROOT, run_tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/command.md").read_text())[1], names)
    assert names["report"].population == names["final"].population


def commands_in(page):
    """The blocks marked `sh`. Those marked `console` show output, or need a board."""
    blocks = re.findall(r"(?s)```sh\n(.*?)```", page.read_text())
    return "".join(block for block in blocks if block.startswith("dtcnn "))


@pytest.mark.heavy
@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.name)
def test_the_commands(page, tmp_path):
    for folder in ("examples", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    for name, text in re.findall(
        r"(?s)Save this as `(\S+)`:\n\n```toml\n(.*?)```", page.read_text()
    ):
        (tmp_path / name).write_text(text)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    commands = re.sub(r"--runs \d+", "--runs 10", commands_in(page))  # benchmarks/ runs them all
    run_tool("sh", "-ec", commands, cwd=tmp_path, env=os.environ | {"PATH": path})


def test_the_test_plan_names_tests_that_exist():
    rows = re.findall(r"\| `(\S+\.py)` \| (.*) \|", (ROOT / "docs/test-plan.md").read_text())
    named = [(file, test) for file, tests in rows for test in re.findall(r"`(\w+)`", tests)]
    assert len(named) > 40
    assert [n for n in named if f"def {n[1]}(" not in (ROOT / "tests" / n[0]).read_text()] == []
