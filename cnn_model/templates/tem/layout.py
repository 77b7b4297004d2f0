"""Which layer each statement of a `.tem` file belongs to, and which size each matrix has."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from cnn_model.files.source import Source
from cnn_model.fixed import decimal_text
from cnn_model.language.layers import MAX_LAYERS
from cnn_model.language.values import MAX_SIDE
from cnn_model.templates.tem.statements import MATRICES, Statement, sole_number

_SUMMED = (*MATRICES, "CURRENT")


class SizedMatrix(NamedTuple):
    statement: Statement
    side: int


@dataclass
class Block:
    """The statements of one layer."""

    matrices: list[SizedMatrix] = field(default_factory=list)
    current: Statement | None = None
    functions: dict[str, Statement] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    """`shared` has the functions that stand before the first LAYER."""

    layers: dict[str, Block]
    shared: Block


def read_layout(source: Source, statements: list[Statement]) -> Layout:
    if not any(statement.name in _SUMMED for statement in statements):
        raise source.error(1, "the template is empty; give FEEDBACK, CONTROL or CURRENT")
    count, count_line = _layer_count(source, statements)
    layout = Layout({str(number): Block() for number in range(1, count + 1)}, Block())
    block = layout.layers["1"] if count == 1 else layout.shared
    headings: dict[str, Statement] = {}
    sides = iter(_sides(source, statements))
    for statement in statements:
        if statement.name == "LAYER":
            name = layer_name(source, statement, sole_number(source, statement), count)
            refuse_repeat(source, statement, headings.get(name), f"LAYER {name}")
            headings[name], block = statement, layout.layers[name]
        elif statement.name in _SUMMED and block is layout.shared:
            raise source.error(
                statement.line, f"{statement.title} is in no layer; move it below a LAYER line"
            )
        elif statement.name in MATRICES:
            block.matrices.append(SizedMatrix(statement, next(sides)))
        elif statement.name == "CURRENT":
            refuse_repeat(source, statement, block.current)
            block.current = statement
        elif statement.name.islower():
            letter = statement.name
            mend = f", or in a matrix write {letter}0 or {letter}-"
            refuse_repeat(source, statement, block.functions.get(letter), mend=mend)
            block.functions[letter] = statement
    for name, block in layout.layers.items():
        if name not in headings and count > 1:
            raise source.error(
                count_line, f"NRLAYERS is {count}, but there is no LAYER {name}; add it"
            )
        if not (block.matrices or block.current):
            raise source.error(
                headings[name].line, f"LAYER {name} is empty; give FEEDBACK, CONTROL or CURRENT"
            )
    return layout


def layer_name(source: Source, statement: Statement, number: Fraction, count: int) -> str:
    """The layer that a LAYER or a FROM numbers."""
    if number in range(1, count + 1):
        return str(number)
    said = f"{'FROM' if statement.origin else 'LAYER'} {decimal_text(number)}"
    if number > MAX_LAYERS:
        cause = f"is past the limit of {MAX_LAYERS} layers"
    elif number in range(1, MAX_LAYERS + 1):
        cause = f"is beyond the file's last layer, {count}; mend it, or give a larger NRLAYERS"
    else:
        cause = "names no layer; they are numbered 1, 2, 3, ..."
    raise source.error(statement.line, f"{said} {cause}")


def refuse_repeat(
    source: Source, statement: Statement, earlier: Statement | None, what: str = "", mend: str = ""
) -> None:
    if earlier:
        raise source.error(
            statement.line,
            f"{what or statement.title} was given on line {earlier.line} already; keep one{mend}",
        )


def _layer_count(source: Source, statements: list[Statement]) -> tuple[int, int]:
    """And the line that gives it."""
    given = [statement for statement in statements if statement.name == "NRLAYERS"]
    if not given:
        return 1, 1
    first, *others = given
    for other in others:
        refuse_repeat(source, other, first)
    count = sole_number(source, first)
    if count not in range(1, MAX_LAYERS + 1):
        fault = "past the limit of" if count > MAX_LAYERS else "not a count from 1 to"
        raise source.error(
            first.line, f"NRLAYERS {decimal_text(count)} is {fault} {MAX_LAYERS} layers"
        )
    return int(count), first.line


def _sides(source: Source, statements: list[Statement]) -> list[int]:
    """Of each matrix in turn. The latest NEIGHBORHOOD applies, and the first also above itself."""
    matrices = [statement for statement in statements if statement.name in MATRICES]
    if not matrices:
        return []
    first = next((each for each in statements if each.name == "NEIGHBORHOOD"), None)
    if first is None:
        raise source.error(
            matrices[0].line,
            f"{matrices[0].title} has no size; add NEIGHBORHOOD 1 for 3x3, or 2 for 5x5",
        )
    side, sides = _side(source, first), []
    for statement in statements:
        if statement.name == "NEIGHBORHOOD":
            side = _side(source, statement)
        elif statement.name in MATRICES:
            sides.append(side)
    return sides


def _side(source: Source, neighbourhood: Statement) -> int:
    radius = sole_number(source, neighbourhood)
    if radius not in range(MAX_SIDE // 2 + 1):
        raise source.error(
            neighbourhood.line,
            f"NEIGHBORHOOD is a radius and must be 0, 1, 2 or 3, not {decimal_text(radius)}",
        )
    return 2 * int(radius) + 1
