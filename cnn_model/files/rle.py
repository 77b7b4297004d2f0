"""RLE, the format of Golly and the LifeWiki: comments, a header, and runs of cells up to `!`."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import BinaryIO

from cnn_model.board import Board, as_board
from cnn_model.errors import InputError, warn
from cnn_model.files import runs
from cnn_model.files.pattern import Pair, Pattern
from cnn_model.files.rule_field import GRID_LETTERS, LIFE, RuleField
from cnn_model.files.source import COMMENT, LINE_START, Source, blaming
from cnn_model.language.rule import Rule

# Golly's suffix cannot give a size without a boundary, so this comment of ours does.
_WHOLE_BOARD = "#C dtcnn: x and y are the size of the whole board"

_HEADER = re.compile(LINE_START + r"(?i:x|y|rule)[^\S\n]*=.*")
_RULE_COMMENT = re.compile(LINE_START + r"#(?:r(?=[ \t0-9B])|R(?= *\w*/))(.+)")
_POSITION = re.compile(LINE_START + r"#CXRLE\b.*?\bPos *=(.*)")
_COORDINATES = re.compile(r" *([-+]?[0-9]{1,99}) *, *([-+]?[0-9]{1,99})(?!\S)")
_NOT_RUNS = re.compile(r"[^0-9boxyzA.$\s]")
_BAD_COUNT = re.compile(rf"(?<![0-9])(?:0+(?=[^0-9])|[0-9]{{{runs.MAX_DIGITS + 1}}})")
_OUTPUT_LINE = re.compile(r".{0,69}[^0-9]")  # 70 characters at most, and no count is split

# The letters for dead and for live cells.
_TWO_STATES = "b.", "oAxyz"
_HISTORY_STATES = "b.BDF", "oACE"


def recognises(source: Source) -> bool:
    return _HEADER.search(source.text) is not None or _opens_with_runs(source.text)


def read(source: Source) -> Pattern:
    header = _find_header(source.text)
    start = header.end() if header else 0
    preamble = source.text[: header.start()] if header else _leading_comments(source.text)
    keys = _header_keys(header[0]) if header else {}
    rule_text, rule_at = keys.get("rule"), start
    if rule_text is None and (comment := _RULE_COMMENT.search(preamble)):
        rule_text, rule_at = comment[1].strip(), comment.start()
    with blaming(f"{source.name}:{source.line_at(rule_at)}"):
        field = RuleField.parse(rule_text or LIFE)
    with blaming(f"{source.name}:{source.line_at(start)}"):
        declared = (_side(keys, "x"), _side(keys, "y")) if header else (0, 0)

    code = _body_code(source, start, field.is_history)
    width, height = runs.extent(code)
    box = max(width, declared[0]), max(height, declared[1])
    origin = _origin(source, preamble)
    if origin is None and field.board_size is not None:
        origin = _origin_on_grid(declared, field.board_size) if header else (0, 0)
    return Pattern(
        source.name,
        box,
        load=lambda: as_board(runs.decode(code, box)),
        origin=origin,
        board_size=field.board_size or (box if _WHOLE_BOARD in preamble else None),
        rule=field.rule,
        boundary=field.boundary,
    )


def write(file: BinaryIO, board: Board) -> None:
    width, height = board.size
    lines = [f"#CXRLE Pos={-(width // 2)},{-(height // 2)}"]
    rule = str(Rule.parse(board.rule or LIFE))
    if board.boundary in GRID_LETTERS:
        rule += f":{GRID_LETTERS[board.boundary]}{width},{height}"
    else:
        lines.append(_WHOLE_BOARD)
    lines.append(f"x = {width}, y = {height}, rule = {rule}")
    lines += _OUTPUT_LINE.findall("".join(runs.encode(board.alive)) + "!")
    file.write("\n".join([*lines, ""]).encode("ascii"))


def _opening_runs(text: str) -> tuple[str, bool]:
    """As much of the start of the text as could be runs, and whether `!` follows."""
    text = COMMENT.sub("", text)
    other = _NOT_RUNS.search(text)
    return (text[: other.start()], other[0] == "!") if other else (text, False)


def _opens_with_runs(text: str) -> bool:
    """Rows of `.` and `o` or of 0 and 1 could be runs too, so look for what plaintext lacks."""
    opening, ended = _opening_runs(text)
    return "$" in opening or (ended and re.search(r"b|[0-9]o|\A\s*o+\Z", opening) is not None)


def _find_header(text: str) -> re.Match[str] | None:
    header = _HEADER.search(text)
    if header:
        opening, ended = _opening_runs(text[: header.start()])
        if ended and "$" in opening:  # a whole pattern comes first, so this header is the next's
            return None
    return header


def _leading_comments(text: str) -> str:
    body = re.search(LINE_START + r"[^#\s]", text)
    return text[: body.start()] if body else text


def _header_keys(line: str) -> dict[str, str]:
    # A rule may hold commas, so each value runs up to the next key.
    _, *parts = re.split(r"\b([A-Za-z]+)\s*=", line)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {key.lower(): value.strip().rstrip(",;").rstrip() for key, value in pairs}


def _side(keys: dict[str, str], key: str) -> int:
    value = keys.get(key, "")
    if not re.fullmatch(r"[0-9]{1,99}", value):
        raise InputError(
            f"the header needs a whole number for {key}, not {value[:20]!r}; "
            "write it as x = 3, y = 3, rule = B3/S23 on a line of its own"
        )
    return int(value)


def _origin(source: Source, preamble: str) -> Pair | None:
    position = _POSITION.search(preamble)
    if not position:
        return None
    coordinates = _COORDINATES.match(position[1])
    if not coordinates:
        raise source.error_at(
            position.start(), "the position is not two whole numbers; write it as Pos=-3,4"
        )
    return int(coordinates[1]), int(coordinates[2])


def _origin_on_grid(declared: Pair, grid: Pair) -> Pair:
    """Golly centres the header's size, even if it is wrong. With no size, it uses the corner."""
    width, height = declared if all(declared) else grid
    return -(width // 2), -(height // 2)


def _body_code(source: Source, start: int, is_history: bool) -> bytes:
    """The runs from `start` on, checked, and reduced to counts, `b`, `o` and `$`."""
    body, end, _ = COMMENT.sub("", source.text[start:]).partition("!")
    dead, live = _HISTORY_STATES if is_history else _TWO_STATES
    packed = _without_spaces(body)

    def error(match: re.Match[str], message: str) -> InputError:
        return source.error(source.line_at(start) + _lines_before(body, match.start()), message)

    # Multi-state RLE writes the states after X as two letters, such as xA or yB.
    if stray := re.search(rf"[xy][A-X]|[^0-9${dead}{live}]", packed):
        kind = "a cell of a multi-state rule" if "A" <= stray[0][-1] <= "X" else "not an RLE cell"
        raise error(stray, f"{stray[0]!r} is {kind}; use b for dead, o for alive and $ for a row")
    if count := _BAD_COUNT.search(packed):
        raise error(count, f"a count must be from 1 to {'9' * runs.MAX_DIGITS}; correct or drop it")
    if not end:
        warn(f"{source.name} does not end with '!', so it may have been cut short")
    if "F" in packed:
        warn(f"{source.name} has LifeHistory cells that can never be born (F); here they can")
    return packed.encode("ascii").translate(
        bytes.maketrans((dead + live).encode(), b"b" * len(dead) + b"o" * len(live))
    )


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _lines_before(body: str, packed_offset: int) -> int:
    """How many lines of `body` end before an offset that does not count white space."""
    line_ends = list(accumulate(len(_without_spaces(line)) for line in body.split("\n")))
    return bisect_right(line_ends, packed_offset)
