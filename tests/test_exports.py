"""Every way to find a public name finds it, although some are imported only on demand."""

import ast
import inspect
import pydoc
import re
import sys
from importlib import import_module
from pathlib import Path

import pytest

import cnn_hdl
import cnn_model
import cnn_sim
from release_interface import members
from support import ROOT, run_tool

each_package = pytest.mark.parametrize(
    "package", [cnn_model, cnn_hdl, cnn_sim], ids=lambda package: package.__name__
)


@each_package
def test_dir_help_and_a_star_import_see_each_name(package):
    starred, text = {}, pydoc.plain(pydoc.render_doc(package))
    exec(f"from {package.__name__} import *", starred)
    assert starred.keys() - {"__builtins__"} == set(package.__all__) <= set(dir(package))
    assert set(re.findall(r"(?m)^    (?:class )?(\w+)\(", text)) >= set(package.__all__)


@each_package
def test_a_type_checker_sees_the_same_objects(package):
    nodes = ast.walk(ast.parse(Path(package.__file__).read_text()))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    homes = {alias.name: node.module for node in imports for alias in node.names}
    for name in package.__all__:
        assert getattr(import_module(homes[name]), name) is getattr(package, name)


@each_package
def test_the_manual_lists_the_exports(package):
    page = (ROOT / "docs/command.md").read_text()
    rows = re.search(rf"\| From `{package.__name__}` .*\n((?:\|.*\n)+)", page)[1].splitlines()
    listed = re.findall(r"`(\w+)`", " ".join(row.split("|")[1] for row in rows))
    assert sorted(listed) == sorted(package.__all__)


@each_package
def test_each_export_and_its_methods_have_docstrings(package):
    found = {name: getattr(package, name) for name in package.__all__}
    for name, kind in list(found.items()):
        for member in members(kind).keys() - {"__init__"} if inspect.isclass(kind) else []:
            value = getattr(kind, member, None)
            if inspect.isfunction(value) or isinstance(value, property):
                found[f"{name}.{member}"] = value
    # A dataclass with no docstring gets its signature for one.
    docs = {name: inspect.getdoc(each) or f"{name}(" for name, each in found.items()}
    assert [name for name, doc in docs.items() if doc.startswith(f"{name}(")] == []


@pytest.mark.parametrize("kind", [cnn_hdl.Stream, cnn_hdl.Frame])
def test_help_shows_a_video_designs_keywords(kind):
    assert inspect.signature(kind).parameters.keys() >= {"network", "width", "lanes", "resizable"}


def test_the_proof_module_of_the_release_needs_no_import_of_its_own(tmp_path):
    run_tool(sys.executable, "-c", "import cnn_hdl; cnn_hdl.proof.prove", cwd=tmp_path)
