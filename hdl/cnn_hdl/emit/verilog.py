"""A module as Verilog: its symbols, and then each section's nets and parts."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cnn_hdl.emit.parts import Piece, pieces_of
from cnn_hdl.emit.text import bit_range, comment, module_text, table_text
from cnn_hdl.logic.module import Module, Part, Row, nets_in
from cnn_hdl.logic.word import Field, Net, Word

_KEEP = 'keep_hierarchy = "yes"'  # Vivado needs the value, and Yosys takes any
_LINE_LENGTH = 96  # inside the module


def verilog_files(top: Module) -> dict[str, str]:
    """Each module's text by its file's name, after those inside it."""
    return {f"{module.name}.v": _text(module) for module in top.hierarchy()}


def _text(module: Module) -> str:
    sections: dict[str, list[Part]] = defaultdict(list)
    for part in module.parts:
        sections[part.section].append(part)
    pieces = {
        title: [piece for part in parts for piece in pieces_of(part)]
        for title, parts in sections.items()
    }
    every = [piece for each in pieces.values() for piece in each]
    registers = {net.name for piece in every for net in nets_in(piece.registers)}
    paragraphs = [_symbols(every)]
    if any(isinstance(part, Row) for part in module.parts):
        paragraphs.append("genvar n;")
    undeclared = [net for net in module.nets if net.port is None]
    for title, parts in sections.items():
        used = {net for part in parts for net in nets_in(part.pins.values())}
        declarations = _declarations([net for net in undeclared if net in used], registers)
        undeclared = [net for net in undeclared if net not in used]
        first, *others = filter(None, [declarations, *_paragraphs(pieces[title])])
        paragraphs += [f"{comment(title)}\n{first}".lstrip(), *others]
    if unread := list(_unread(module, [word for piece in every for word in piece.reads])):
        paragraphs.append(
            "// Bits that cannot affect the outputs. Lint tools know this name.\n"
            + _wrapped(f"wire unused = &{Word.from_fields(unread, 0)};")
        )
    body = "\n\n".join(filter(None, paragraphs))
    attribute = _KEEP if module.kept else ""
    return module_text(module.name, module.about, module.ports, body, registers, attribute)


def _symbols(pieces: Iterable[Piece]) -> str:
    symbols = {symbol for piece in pieces for symbol in piece.symbols}
    return table_text(
        [
            ("localparam", bit_range(width), name, f"= {width}'d{value};", _note(note))
            for name, value, width, note in sorted(
                symbols, key=lambda s: (s.width, s.value, s.name)
            )
        ]
    )


def _declarations(nets: Sequence[Net], registers: set[str]) -> str:
    def row(net: Net) -> tuple[str, ...]:
        kind = "reg" if net.name in registers else "wire"
        return kind, bit_range(net.width), f"{net.name};", _note(net.note)

    # Verilator's lint objects to a value in the declaration of a register that a process writes.
    starts = [f"initial {n.name} = {n.width}'d{n.initial};" for n in nets if n.initial is not None]
    return "\n".join([table_text([row(net) for net in nets]), *starts])


def _note(note: str) -> str:
    return f"// {note}" if note else ""


def _paragraphs(pieces: Sequence[Piece]) -> Iterator[str]:
    """One-line statements run on, and processes with the same conditions become one."""
    alike: dict[tuple[str | None, ...], list[Sequence[str]]] = defaultdict(list)
    paragraphs: list[list[str]] = []
    runs_on = False
    for piece in pieces:
        if piece.merges:
            conditions = tuple(None if line.endswith(";") else line for line in piece.lines)
            alike[conditions].append(piece.lines)
            continue
        is_short = len(piece.lines) == 1
        if not (is_short and runs_on):
            paragraphs.append([])
        paragraphs[-1] += piece.lines
        runs_on = is_short
    for processes in alike.values():
        side_by_side = zip(*processes, strict=True)
        paragraphs.append([line for lines in side_by_side for line in dict.fromkeys(lines)])
    return ("\n".join(map(_wrapped, lines)) for lines in paragraphs)


def _wrapped(line: str) -> str:
    statement = line.lstrip()
    if len(line) <= _LINE_LENGTH or statement.startswith("//"):
        return line
    further = " " * (len(line) - len(statement) + 4)
    return textwrap.fill(
        line,
        _LINE_LENGTH,
        subsequent_indent=further,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _unread(module: Module, reads: Iterable[Word]) -> Iterator[Field]:
    spans = defaultdict(list)
    for word in reads:
        for net, low, width in word.fields:
            spans[net].append((low, low + width))
    for net in (net for net in reversed(module.nets) if net.port != "output"):
        reached = 0
        for low, high in (*sorted(spans[net]), (net.width, net.width)):
            if low > reached:
                yield Field(net, reached, low - reached)
            reached = max(reached, high)
