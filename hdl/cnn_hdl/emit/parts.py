"""Each kind of part as Verilog. MyHDL converts the blocks, and the rest is printed from data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatch
from string import Template

from cnn_hdl.emit.conversion import Pin, converted
from cnn_hdl.emit.grid import grid_text
from cnn_hdl.emit.rows import rows_text
from cnn_hdl.emit.text import indent, instance
from cnn_hdl.logic.grid import Grid
from cnn_hdl.logic.module import Case, Instance, Logic, Memory, Part, Row, Symbol, Table
from cnn_hdl.logic.slicing.formulas import Equation, Formula
from cnn_hdl.logic.slicing.rows import Rows
from cnn_hdl.logic.word import Word

_NO_READ_DURING_WRITE = 'no_rw_check, ramstyle = "no_rw_check"'  # for Yosys, and for Quartus


@dataclass(frozen=True)
class Piece:
    lines: Sequence[str]
    reads: Sequence[Word]
    registers: Sequence[Word] = ()  # what it assigns to inside an `always`
    symbols: Sequence[Symbol] = ()
    merges: bool = False  # into one process with the others that have the same conditions


@singledispatch
def pieces_of(part: Part) -> list[Piece]:
    raise NotImplementedError(type(part))


@pieces_of.register
def _logic(part: Logic) -> list[Piece]:
    symbols = {name: each for name, each in part.constants.items() if isinstance(each, Symbol)}
    pins = [
        Pin(name, "bit", word.value) if word.width == 1 else Pin(name, "vector")
        for name, word in part.pins.items()
    ]
    pins += [Pin(name, "symbol", symbol.value) for name, symbol in symbols.items()]
    pins += [Pin(name, "number", n) for name, n in part.constants.items() if isinstance(n, int)]
    texts = {name: str(word) for name, word in part.pins.items()}
    texts |= {name: symbol.name for name, symbol in symbols.items()}
    pieces = []
    for process in converted(part.block, tuple(pins)):
        template = Template("\n".join(process.lines).replace("$signed", "$$signed"))
        named = template.get_identifiers()
        piece = Piece(
            lines=template.substitute(texts).splitlines(),
            reads=[part.pins[name] for name in process.inputs if name in named],
            registers=[part.pins[name] for name in process.outputs if process.is_procedural],
            symbols=[symbols[name] for name in named if name in symbols],
            merges=process.is_clocked,
        )
        pieces.append(piece)
    return pieces


@pieces_of.register
def _table(part: Table) -> list[Piece]:
    """Indices that share a value make one item, and the commonest value is the default.

    Wildcards also stop Yosys from taking a small table for a memory, and copying registers into it.
    """
    out, index = part.pins["out"], part.pins["index"]
    indices: dict[int, set[int]] = defaultdict(set)
    for at, value in enumerate(part.entries):
        indices[value].add(at)
    default = max(indices, key=lambda value: len(indices[value]))
    items = {
        ", ".join(f"{index.width}'b{each}" for each in sorted(_patterns(at, index.width))): value
        for value, at in indices.items()
        if value != default
    }
    lines = _choice(f"casez ({index})", out, {**items, "default": default})
    return [Piece(lines, part.operands, part.driven)]


@pieces_of.register
def _case(part: Case) -> list[Piece]:
    items: dict[str, Word | int] = {label.name: part.pins[label.name] for label in part.labels}
    lines = _choice(f"case ({part.pins['selector']})", part.pins["out"], {**items, "default": 0})
    return [Piece(lines, part.operands, part.driven, part.labels)]


@pieces_of.register
def _memory(part: Memory) -> list[Piece]:
    lines = [
        f"(* {_NO_READ_DURING_WRITE} *)",
        f"reg [{part.pins['data'].width - 1}:0] words [0:{part.depth - 1}];",
        "",
        "always @(posedge {clk}) begin",
        "    if ({write}) words[{write_at}] <= {data};",
        "    if ({read}) {out} <= words[{read_at}];",
        "end",
    ]
    return [Piece([line.format_map(part.pins) for line in lines], part.operands, part.driven)]


@pieces_of.register
def _instance(part: Instance) -> list[Piece]:
    pins = {port: str(word) for port, word in part.pins.items()}
    return [Piece(instance(part.module.name, part.name, pins).splitlines(), part.operands)]


@pieces_of.register
def _row(part: Row) -> list[Piece]:
    pins = {port: str(word) for port, word in part.pins.items()}
    for port in part.module.ports:
        if port.name in part.pitches:
            pins[port.name] += f"[n * {part.pitches[port.name]} +: {port.width}]"
    lines = [
        f"generate for (n = 0; n < {part.count}; n = n + 1) begin : {part.name}",
        *indent(instance(part.module.name, "unit", pins)).splitlines(),
        "end endgenerate",
    ]
    return [Piece(lines, part.operands)]


@pieces_of.register
def _grid(part: Grid) -> list[Piece]:
    return [Piece(grid_text(part).splitlines(), part.operands)]


@pieces_of.register
def _rows(part: Rows) -> list[Piece]:
    return [Piece(rows_text(part).splitlines(), part.operands)]


@pieces_of.register
def _equation(part: Equation) -> list[Piece]:
    """Icarus takes a word at a time in a process, but only a bit at a time in an `assign`."""
    lines = ["always @* begin", f"    {part.pins['out']} = {_formula(part.formula)};", "end"]
    return [Piece(lines, part.operands, part.driven, merges=True)]


def _formula(formula: Formula | Word, is_operand: bool = False) -> str:
    if isinstance(formula, Word):
        return str(formula)
    operands = [_formula(operand, is_operand=True) for operand in formula.operands]
    if formula.operator == "~":
        return f"~{operands[0]}"
    text = f" {formula.operator} ".join(operands)
    return f"({text})" if is_operand else text


def _choice(heading: str, out: Word, items: dict[str, Word | int]) -> list[str]:
    cases = (f"        {label}: {out} = {value};" for label, value in items.items())
    return ["always @* begin", f"    {heading}", *cases, "    endcase", "end"]


def _patterns(indices: set[int], bits: int) -> list[str]:
    """Patterns of 0, 1 and ? that match each of these indices once, and no other."""
    if not indices or not bits:
        return [""] * len(indices)
    even, odd = ({index >> 1 for index in indices if index & 1 == low} for low in (0, 1))
    parts = {"?": even & odd, "0": even - odd, "1": odd - even}
    return [high + low for low, part in parts.items() for high in _patterns(part, bits - 1)]
