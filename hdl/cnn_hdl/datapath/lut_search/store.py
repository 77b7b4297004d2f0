"""The cache of networks. It only saves time, so a failure to read or write it is no error."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from cnn_hdl.datapath.lut_search.network import Lut, RuleNetwork
from cnn_model.errors import InputError
from cnn_model.language.rule import Rule
from cnn_model.support.atomic import replacing
from cnn_model.support.machine import cache_folder

_VERSION = 1  # goes up when the format or the search changes


def load(rule: Rule) -> RuleNetwork | None:
    """What the cache holds for `rule`, which may be wrong."""
    try:
        entry = json.loads(_path(rule).read_bytes())
        shared, own = (
            tuple(Lut(tuple(lut["inputs"]), lut["table"]) for lut in entry[part])
            for part in ("shared", "own")
        )
        return RuleNetwork(shared, own, bool(entry["searched"]))
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None


def save(rule: Rule, network: RuleNetwork) -> None:
    with suppress(InputError, OSError), replacing(_path(rule)) as scratch:
        scratch.write_text(json.dumps(asdict(network)))


def _path(rule: Rule) -> Path:
    return cache_folder("luts") / f"{str(rule).replace('/', '')}.v{_VERSION}.json"
