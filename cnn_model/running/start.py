"""From the user's pictures to a system's first state, and from its result to a board."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cnn_model.analysis.generation import rule_computed
from cnn_model.arithmetic.system import Input, State, System
from cnn_model.arithmetic.unquantised import Values
from cnn_model.board import Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.fixed import Codes
from cnn_model.language.changes import taking
from cnn_model.language.template import Template
from cnn_model.language.values import boundary_text

Picture = Board | ArrayLike

CALLED = {
    "input": "picture",
    "second": "initial picture",
    "bias_map": "bias map",
    "mask": "mask",
}
_WITH_ARTICLE = {"second": "an initial picture", "bias_map": "a bias map", "mask": "a mask"}
MISSING = {
    "second": "takes two pictures: add --initial FILE",
    "bias_map": "takes a bias map: add --bias-map FILE",
    "mask": "takes a mask: add --mask FILE",
}


class Pictures(NamedTuple):
    """What a run is given. The fields are the names of a system's inputs."""

    input: Picture | None
    second: Picture | None = None
    bias_map: Picture | None = None
    mask: Picture | None = None

    @property
    def keywords(self) -> dict[str, Any]:
        """All but the input, as `Network.run` and its like take them."""
        return {"initial": self.second, "bias_map": self.bias_map, "mask": self.mask}

    def boards(self) -> dict[str, Board]:
        """Those that are there, which must be of one size."""
        boards = {name: as_board(each) for name, each in self._asdict().items() if each is not None}
        if boards and self.input is None:
            raise InputError(
                f"{_WITH_ARTICLE[next(iter(boards))]} needs an input picture beside it"
            )
        for name, board in boards.items():
            if board.size != boards["input"].size:
                own, wanted = ("{}x{}".format(*each.size) for each in (board, boards["input"]))
                raise InputError(f"the {CALLED[name]} is {own}, but the input is {wanted}")
        return boards

    def or_trial_pictures(self, system: System) -> "Pictures":
        """With no input picture, made-up ones stand in for all that are missing."""
        if self.input is not None:
            return self
        numbered = enumerate(system.inputs, 1)
        made_up = {each.name: _trial_picture(each, seed) for seed, each in numbered}
        given = {name: each for name, each in self._asdict().items() if each is not None}
        return Pictures(**made_up | given)

    def fit(self, template: Template) -> Template:
        """The template with a use for each of these."""
        _, second, bias_map, mask = (each is not None for each in self)
        return taking(template, second=second, bias_map=bias_map, mask=mask)


def start_state(template: Template, system: System, pictures: Pictures) -> State:
    boards = input_boards(system, pictures)
    _check_rule(template, system, boards["input"])
    frac = system.format.signal_frac
    return system.start({name: board.codes(frac) for name, board in boards.items()})


def input_values(system: System, pictures: Pictures) -> dict[str, Values]:
    """For a run without quantisation."""
    return {name: board.values for name, board in input_boards(system, pictures).items()}


def input_boards(system: System, pictures: Pictures) -> dict[str, Board]:
    """Each of the system's inputs, made binary where it must be."""
    as_board(pictures.input)  # type: ignore[arg-type]  # refuses None
    boards = pictures.boards()
    for each in system.inputs:
        if each.name not in boards:
            raise InputError(f"{system.name!r} {MISSING[each.name]}")
    return {name: as_taken(boards[name], binary, CALLED[name]) for name, binary in system.inputs}


def board_of(template: Template, system: System, codes: Codes) -> Board:
    boundary = boundary_text(template.boundary)
    return Board(
        codes, system.format.one, template.rule, boundary if boundary in ("wrap", "dead") else None
    )


def _trial_picture(taken: Input, seed: int) -> Board:
    """Waves of every brightness, with noise that grows from left to right."""
    rows, cols = np.mgrid[:48, :64]
    noise = np.random.default_rng(seed).uniform(-1, 1, rows.shape) * cols / 64
    grey = np.clip(0.8 * np.sin(rows / 5 + seed) * np.cos(cols / 7) + noise, -1, 1)
    return as_board(grey > 0 if taken.binary else grey)


def _check_rule(template: Template, system: System, board: Board) -> None:
    plays_on_board = system.start_of(system.result) == system.inputs[0]
    if board.rule is not None and plays_on_board and (system.is_binary or template.rule):
        computed = rule_computed(system) or template.rule
        if computed is not None and str(computed) != board.rule:
            warn(f"the pattern is for {board.rule}, but the template computes {computed}")


def as_taken(board: Board, binary: bool, what: str) -> Board:
    """The board as a binary or a grey input takes it. `what` is the input, for a warning."""
    if binary:
        if board.is_binary:
            return board
        if not board.is_zeros_and_ones and what != CALLED["mask"]:
            warn(f"the template is binary, so the {what}'s grey values above 0 count as alive")
        return as_board(board.alive)
    # In a bias map, and in a picture of nothing else, 0 is meant as it is.
    if board.is_zeros_and_ones and what != CALLED["bias_map"] and board.levels.any():
        warn(
            f"the {what} holds only 0.0 and 1.0, and 0.0 is mid-grey; for white, use booleans or -1"
        )
    elif board._maybe_black:
        warn(
            f"the {what} is uint8 with nothing above 1, so 0 is read as white and 1 as black; "
            "for a black picture use floats of +1.0, and for a mask use booleans"
        )
    return board
