"""From the user's pictures to a system's first state, and from its result to a board."""

from numpy.typing import ArrayLike

from cnn_model.analysis.generation import rule_computed
from cnn_model.arithmetic.system import State, System
from cnn_model.board import Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.fixed import Codes
from cnn_model.language.template import Template, boundary_text

Picture = Board | ArrayLike


def start_state(
    template: Template, system: System, board: Picture, initial: Picture | None
) -> State:
    """An initial picture takes the place of any other start that the template has."""
    board = as_board(board)
    _check_rule(template, system, board)
    pictures = {"input": _codes(system, board, "picture")}
    if initial is not None:
        second = as_board(initial)
        if second.size != board.size:
            sizes = [f"{width}x{height}" for width, height in (second.size, board.size)]
            raise InputError(f"the initial picture is {sizes[0]}, but the input is {sizes[1]}")
        pictures["second"] = _codes(system, second, "initial picture")
    takes_second = any(each.name == "second" for each in system.inputs)
    if takes_second and initial is None:
        raise InputError(f"{template.name!r} takes two pictures: add --initial FILE")
    state = system.start(pictures)
    if initial is not None and not takes_second:
        state[system.result] = pictures["second"]
    return state


def board_of(template: Template, system: System, codes: Codes) -> Board:
    boundary = boundary_text(template.boundary)
    return Board(
        codes, system.format.one, template.rule, boundary if boundary in ("wrap", "dead") else None
    )


def _check_rule(template: Template, system: System, board: Board) -> None:
    plays_on_board = system.start_of(system.result) == system.inputs[0]
    if board.rule is not None and plays_on_board and (system.is_binary or template.rule):
        computed = rule_computed(system) or template.rule
        if computed is not None and str(computed) != board.rule:
            warn(f"the pattern is for {board.rule}, but the template computes {computed}")


def _codes(system: System, board: Board, what: str) -> Codes:
    if system.is_binary:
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
    return board.codes(system.format.signal_frac)
