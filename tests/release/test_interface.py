"""A program written against release 1c56b39 keeps working. More may be offered, never less."""

import json
import pkgutil
import shutil

import pytest

import cnn_hdl
import cnn_model
from release_interface import describe, flags, key_paths
from support import DATA, life, random_cells

RELEASE = DATA / "release"
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
JSON_KEYS = json.loads((RELEASE / "json_keys.json").read_text())
# None now stands for the template's own setting, or for the old default if it has none.
DEFERRED = {("signal_frac", "7", "None"), ("weight_frac", "8", "None")}


def test_a_template_of_the_release_gets_the_old_word_lengths():
    for path in (RELEASE / "templates").glob("*.toml"):
        format = cnn_model.Network(cnn_model.load_template(path)).format
        assert (format.signal_frac, format.weight_frac) == (7, 8)


def assert_old_calls_work(then, now):
    """Each is a list of [name, kind, default]."""
    positional = [each for each in then if each[1] == "POSITIONAL_OR_KEYWORD"]
    assert [each[:2] for each in now[: len(positional)]] == [each[:2] for each in positional]
    defaults = {name: default for name, kind, default in now if kind != "POSITIONAL_ONLY"}
    for name, _, default in then:
        assert name in defaults
        kept = default in (None, defaults[name]) or (name, default, defaults[name]) in DEFERRED
        assert kept, f"the default of {name} has changed"
    old_names = {name for name, _, _ in then}
    for name, kind, default in now:
        optional = default is not None or kind.startswith("VAR_")
        assert optional or name in old_names, f"{name} is new, and has no default"


@pytest.mark.parametrize("name", INTERFACE["names"])
def test_each_name_is_there_with_its_members_and_parameters(name):
    then, now = INTERFACE["names"][name], describe(pkgutil.resolve_name(name))
    assert now.keys() == then.keys()
    assert now.get("value") == then.get("value")
    assert set(now.get("caught_as", [])) >= set(then.get("caught_as", []))
    assert_old_calls_work(then.get("parameters", []), now.get("parameters", []))
    for member, parameters in then.get("members", {}).items():
        assert member in now["members"]
        if parameters is None:
            assert now["members"][member] is None, f"{member} has become a method"
        else:
            assert_old_calls_work(parameters, now["members"][member])


@pytest.mark.parametrize("package", ["cnn_model", "cnn_hdl", "cnn_sim"])
def test_a_star_import_brings_the_same_names(package):
    paths = [name.rpartition(".") for name in INTERFACE["names"]]
    then = {name for module, _, name in paths if module == package}
    assert set(pkgutil.resolve_name(package).__all__) >= then


@pytest.mark.parametrize(
    ("old_home", "names"),
    [
        ("cnn_model.files", ["read_board", "write_board", "draw_board", "check_writable"]),
        ("cnn_hdl.proof", ["prove", "ProofTimeoutError"]),
    ],
)
def test_the_packages_export_what_the_manual_took_from_submodules(old_home, names):
    package = pkgutil.resolve_name(old_home.partition(".")[0])
    for name in names:
        assert name in package.__all__
        assert getattr(package, name) is pkgutil.resolve_name(f"{old_home}.{name}")


def test_attributes_that_only_instances_have():
    network = life()
    assert (network.template.name, network.format.signal_frac) == ("life", 7)
    assert (network.format.weight_frac, network.format.rounding) == (8, "nearest")
    assert isinstance(network.run(random_cells(4, 3), steps=2), cnn_model.Board)
    shape = {"width": 8, "height": 3, "fuse": True, "name": "ca"}
    video = shape | {"stages": 3, "lanes": 2}
    for kind, given in ((cnn_hdl.Array, shape), (cnn_hdl.Stream, video), (cnn_hdl.Frame, video)):
        design = kind(network, **given)
        assert design.network is network
        assert {key: getattr(design, key) for key in given} == given


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_each_command_keeps_its_flags_and_their_choices(dtcnn, command):
    now = flags(dtcnn(command, "--help").out)
    for flag, choices in INTERFACE["flags"][command].items():
        assert set(now[flag]) >= set(choices)


@pytest.mark.parametrize(
    "command",
    [pytest.param(c, marks=[pytest.mark.heavy] if "--board" in c else []) for c in JSON_KEYS],
)
def test_each_command_keeps_its_exit_code_and_json_keys(dtcnn, command):
    shutil.copytree(RELEASE / "designs" / "fused", "fused")
    result = dtcnn(command, "--json")
    assert result.code == JSON_KEYS[command]["code"]
    assert key_paths(result.json) >= set(JSON_KEYS[command]["keys"])
