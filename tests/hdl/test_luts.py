import json
import os
import random
import subprocess
import sys
from itertools import product

import pytest

from cnn_hdl.datapath.lut_search import network_for, search
from cnn_model.language.rule import Rule

LIFE = Rule.parse("B3/S23")
HIGH_LIFE = Rule.parse("B36/S23")
COLUMNS = list(product((0, 1), repeat=3))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DTCNN_CACHE", str(tmp_path))
    return tmp_path / "luts"


@pytest.fixture
def fruitless_search(monkeypatch):
    monkeypatch.setattr(search, "cheapest_network", lambda rule: None)


def random_rule(seed):
    chance = random.Random(seed)
    return Rule(*(frozenset(n for n in range(9) if chance.random() < 0.5) for _ in range(2)))


def cost(network):
    return 3 + len(network.shared) / 2 + len(network.own)


def look_up(lut, signals):
    assert 1 <= len(lut.inputs) <= 4
    return lut.table >> int("".join(str(signals[n]) for n in reversed(lut.inputs)), 2) & 1


def sum_bits(column):
    return [sum(column) % 2, sum(column) // 2]


def assert_computes(network, rule):
    """Try both cells of a pair in every neighbourhood."""
    for left, right, outer in product(COLUMNS, repeat=3):
        shared = [look_up(lut, sum_bits(left) + sum_bits(right)) for lut in network.shared]
        for (above, centre, below), beside in ((left, right), (right, left)):
            signals = [*shared, *sum_bits(outer), centre]
            for lut in network.own:
                signals.append(look_up(lut, signals))
            neighbours = above + below + sum(beside) + sum(outer)
            assert signals[-1] == (neighbours in (rule.survival if centre else rule.birth))


def assert_nothing_unused(network):
    shared = len(network.shared)
    read = {signal for lut in network.own for signal in lut.inputs}
    assert read >= {*range(shared), *range(shared + 3, shared + 2 + len(network.own))}
    for lut in network.shared + network.own:
        indices = range(2 ** len(lut.inputs))
        for place in range(len(lut.inputs)):
            assert any(lut.table >> i & 1 != lut.table >> (i ^ 2**place) & 1 for i in indices)


@pytest.mark.parametrize(
    ("rule", "most"),
    [
        (LIFE, 6.5),
        (HIGH_LIFE, 7.5),
        (Rule.parse("B3678/S34678"), 7.5),
        (Rule.parse("B2/S"), 6),
        (Rule.parse("B1357/S1357"), 4.5),
        (Rule.parse("B/S012345678"), 4),
        *((random_rule(seed), 7.5) for seed in range(6)),
    ],
    ids=str,
)
def test_search_finds_a_small_network(rule, most):
    network = network_for(rule)
    assert network.searched
    assert cost(network) <= most
    assert_computes(network, rule)
    assert_nothing_unused(network)


@pytest.mark.parametrize("searching", [True, False])
@pytest.mark.parametrize("rule", [Rule.parse("B/S"), Rule.parse("B012345678/S012345678")], ids=str)
def test_a_constant_rule_takes_one_lut(rule, searching, request):
    if not searching:
        request.getfixturevalue("fruitless_search")
    network = network_for(rule)
    assert cost(network) == 4
    assert_computes(network, rule)


def test_the_fallback_computes_any_rule(fruitless_search):
    for rule in map(random_rule, range(40)):
        network = network_for(rule)
        assert not network.searched
        assert cost(network) <= 10.5
        assert_computes(network, rule)
        assert_nothing_unused(network)


def test_a_spent_budget_gives_the_fallback(monkeypatch):
    monkeypatch.setattr(search, "CONFLICT_BUDGET", 1)
    network = network_for(HIGH_LIFE)
    assert not network.searched
    assert_computes(network, HIGH_LIFE)


def test_a_wrong_result_is_neither_used_nor_cached(monkeypatch, cache):
    life = search.cheapest_network(LIFE)
    monkeypatch.setattr(search, "cheapest_network", lambda rule: life)
    with pytest.raises(AssertionError, match="B36/S23"):
        network_for(HIGH_LIFE)
    assert not cache.exists()


def test_another_process_finds_the_same_network(tmp_path):
    program = (
        "from cnn_hdl.datapath.lut_search import network_for;"
        "from cnn_model.language.rule import Rule;"
        f"print(network_for(Rule.parse('{HIGH_LIFE}')))"
    )
    elsewhere = os.environ | {"DTCNN_CACHE": str(tmp_path / "other")}
    printed = subprocess.check_output([sys.executable, "-c", program], env=elsewhere, text=True)
    assert printed.strip() == str(network_for(HIGH_LIFE))


def test_the_cache_saves_a_second_search(request):
    found = network_for(LIFE)
    request.getfixturevalue("fruitless_search")
    assert network_for(LIFE) == found
    assert not network_for(HIGH_LIFE).searched


def with_last_lut(change):
    def poison(text):
        entry = json.loads(text)
        entry["own"][-1] |= change(**entry["own"][-1])
        return json.dumps(entry)

    return poison


POISONS = {
    "torn": lambda text: text[: len(text) // 2],
    "a list": lambda text: "[1]",
    "no fields": lambda text: "{}",
    "deeply nested": lambda text: "[" * 100_000,
    "no LUTs": lambda text: json.dumps(json.loads(text) | {"own": []}),
    "one wrong bit": with_last_lut(lambda inputs, table: {"table": table ^ 1}),
    "long table": with_last_lut(lambda inputs, table: {"table": table + 2**16}),
    "fractional table": with_last_lut(lambda inputs, table: {"table": table + 0.5}),
    "five inputs": with_last_lut(lambda inputs, table: {"inputs": [*inputs, 0]}),
    "a loop": with_last_lut(lambda inputs, table: {"inputs": [*inputs[:-1], 7]}),
    "negative input": with_last_lut(lambda inputs, table: {"inputs": [*inputs[:-1], -1]}),
}


@pytest.mark.parametrize("poison", POISONS.values(), ids=POISONS)
def test_a_poisoned_entry_is_replaced(poison, cache):
    found = network_for(LIFE)
    (entry,) = cache.iterdir()
    sound = entry.read_text()
    entry.write_text(poison(sound))
    assert network_for(LIFE) == found
    assert entry.read_text() == sound


def test_a_cache_that_cannot_be_written_does_no_harm(cache):
    cache.write_text("a file where the folder belongs")
    network = network_for(LIFE)
    assert network.searched
    assert_computes(network, LIFE)
