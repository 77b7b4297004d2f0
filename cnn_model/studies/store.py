"""Finished runs on disk, one JSON file each, named by a hash of all that decides the result."""

import hashlib
import json
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from cnn_model.arguments import as_path
from cnn_model.errors import InputError
from cnn_model.studies.trial import Counts, Trial, size_text
from cnn_model.support.atomic import PathLike, replacing

FORMAT = 1


class Store:
    def __init__(self, folder: PathLike) -> None:
        """Refuses a folder that cannot be written, before there is work to lose."""
        from importlib.metadata import version

        self._folder = as_path(folder, "the store")
        self._versions = {"dtcnn": version("dtcnn"), "numpy": np.__version__}
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise InputError(f"cannot write in {folder}: {error.strerror or error}") from None

    def load(self, trial: Trial) -> Counts | None:
        """A file that is damaged, or that holds another trial, counts as missing."""
        key = self._key(trial)
        try:
            stored = json.loads(self._path(key).read_bytes())
            population = np.array(stored.pop("population"), np.int32)
        except (OSError, ValueError, TypeError, KeyError, AttributeError, OverflowError):
            return None
        is_this_trial = stored == key and population.shape == (trial.generations + 1,)
        return population if is_this_trial else None

    def save(self, trial: Trial, population: Counts) -> None:
        key = self._key(trial)
        text = json.dumps(key | {"population": population.tolist()}, separators=(",", ":"))
        with replacing(self._path(key)) as scratch:
            scratch.write_text(text)

    def _key(self, trial: Trial) -> dict[str, object]:
        mathematics = replace(trial.network.template, name="", description="")
        arithmetic = asdict(trial.network.format)
        if arithmetic["weight_rounding"] == "nearest":  # runs were stored before there was a choice
            del arithmetic["weight_rounding"]
        return {
            "format": FORMAT,
            **self._versions,
            "template": _digest(repr(mathematics)),
            **arithmetic,
            "engine": trial.counter.name,
            "size": size_text(trial.size),
            "boundary": trial.boundary,
            "density": trial.density,
            "seed": trial.seed,
            "rng": trial.rng,
            "generations": trial.generations,
        }

    def _path(self, key: dict[str, object]) -> Path:
        return self._folder / f"{_digest(json.dumps(key))}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
