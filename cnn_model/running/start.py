"""From the user's pictures to the network's codes, and back."""

import numpy as np
from numpy.typing import ArrayLike

from cnn_model.analysis.generation import rule_computed
from cnn_model.arithmetic.quantised import Quantised
from cnn_model.board import Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.fixed import Codes
from cnn_model.language.template import boundary_text

Picture = Board | ArrayLike


def start_codes(q: Quantised, board: Picture, initial: Picture | None) -> tuple[Codes, Codes]:
    """(y, u) at step 0."""
    board = as_board(board)
    if board.rule is not None and q.initial == "input":
        computed = rule_computed(q) or q.template.rule
        if computed is not None and str(computed) != board.rule:
            warn(f"the pattern is for {board.rule}, but the template computes {computed}")
    u = _codes(q, board, "picture")
    if initial is not None:
        second = as_board(initial)
        if second.size != board.size:
            sizes = [f"{width}x{height}" for width, height in (second.size, board.size)]
            raise InputError(f"the initial picture is {sizes[0]}, but the input is {sizes[1]}")
        return _codes(q, second, "initial picture"), u
    if q.initial == "second":
        raise InputError(f"{q.template.name!r} takes two pictures: add --initial FILE")
    return (u if q.initial == "input" else np.full_like(u, q.initial)), u


def board_of(q: Quantised, y: Codes) -> Board:
    boundary = boundary_text(q.template.boundary)
    return Board(
        y, q.format.one, q.template.rule, boundary if boundary in ("wrap", "dead") else None
    )


def _codes(q: Quantised, board: Board, what: str) -> Codes:
    if q.template.input == "binary":
        if not board.is_binary:
            if not board.is_zeros_and_ones:
                warn(f"the template is binary, so the {what}'s grey values above 0 count as alive")
            board = as_board(board.alive)
    elif board.is_zeros_and_ones:
        warn(
            f"the {what} holds only 0.0 and 1.0, and 0.0 is mid-grey; for white, use booleans or -1"
        )
    elif board.maybe_black:
        warn(
            f"the {what} is uint8 with nothing above 1, so 0 is read as white and 1 as black; "
            "for a black picture use floats of +1.0, and for a mask use booleans"
        )
    return board.codes(q.format.signal_frac)
