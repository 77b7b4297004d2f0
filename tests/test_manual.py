"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image

from clock_by_clock import in_myhdl
from cnn_hdl import Array, Stream
from cnn_model import Network, load_template
from support import ROOT, run_tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections(page):
    links = re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text())
    assert [to for to in links if to[1] not in anchors_in(page.parent / (to[0] or page.name))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_source_paths_exist(page):
    """A table headed "In `FOLDER`" names paths under that folder in its first column."""
    text, folders = page.read_text(), "benchmarks|cnn_model|dtcnn|examples|hdl|scripts|sim|tests"
    paths = re.findall(rf"[` ]((?:{folders})/[\w./-]*[\w/])", text)
    for folder, rows in re.findall(r"(?m)^\| In `(\S+/)` .*\n((?:\|.*\n)+)", text):
        names = re.findall(r"`(\S+)`", " ".join(row.split("|")[1] for row in rows.splitlines()))
        paths += [folder + name for name in names]
    absent = {path for path in paths if not any((ROOT / p / path).exists() for p in (".", "tests"))}
    assert absent <= {"benchmarks/NAME.py"}


def diagram_in(page):
    """For each clock, the ports' values. Dots and the labels of beats are left out."""
    header, *lines = re.search(r"(?s)```\n(clock .*?)```", page.read_text())[1].splitlines()
    clocks = []
    for start in range(header.index(" 0"), len(header), 3):
        cells = {line.split()[0]: line[start : start + 3].strip() for line in lines if line}
        values = {port: {"‾": "1", "_": "0"}.get(cell[-1], cell) for port, cell in cells.items()}
        clocks.append({port: int(value) for port, value in values.items() if value.isdigit()})
    return clocks


@pytest.mark.parametrize(
    ("page", "kind", "template", "options"),
    [
        ("array.md", Array, "life", {"width": 3, "height": 3, "fuse": True}),
        ("video.md", Stream, "edge", {"width": 4, "height": 2}),
    ],
)
def test_a_timing_diagram_is_what_the_ports_do(page, kind, template, options):
    design = kind(Network(load_template(template)), **options)
    outputs = [port["name"] for port in design.manifest["ports"] if port["direction"] == "output"]
    drawn = [{"rst": 1}, {"rst": 0}, *diagram_in(ROOT / "docs" / page)]
    inputs = [{port: each[port] for port in each if port not in outputs} for each in drawn]
    seen = in_myhdl(design.block, design.signals(), outputs, inputs)
    for shown, got in zip(drawn, seen, strict=True):
        assert {port: got.get(port, value) for port, value in shown.items()} == shown


def test_the_myhdl_example(tmp_path):
    section = (ROOT / "docs/your-flow.md").read_text().split("## The MyHDL block")[1]
    example = re.search(r"(?s)```python\n(.*?)```", section)[1]
    run_tool(sys.executable, "-c", example, cwd=tmp_path)
    assert (tmp_path / "life_array.vhd").exists()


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
    Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).reduce(8).save(
        tmp_path / "photo.jpg"
    )
    for name, text in re.findall(
        r"(?s)[Ss]ave this as `(\S+)`:\n\n```\w*\n(.*?)```", page.read_text()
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
