"""The manual's examples run, and its links lead somewhere."""

import re
import shutil

import pytest

from support import ROOT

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
