"""Where each value of a TOML document stands, which `tomllib` does not tell."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator

from cnn_model.language.keys import KeyPath

_TOKEN = re.compile(
    r"""
      "{3} (?: [^\\] | \\. )*? "{3,5}  |  " (?: [^"\\] | \\. )* "
    | '{3} .*? '{3,5}                  |  ' [^']* '
    | \# [^\n]*
    | [\[\]{},=]
    | [^\[\]{},=\#"'\s] [^\[\]{},=\#"'\n]*  # a bare key, a number, a date
    """,
    re.VERBOSE | re.DOTALL,
)
# The pieces of a string: a line's end, an escape, or a run of other characters.
_LITERAL = re.compile(r"\r?\n|[^\r\n]+")
_ESCAPED = re.compile(r"\r?\n|\\(?:[ \t\r\n]+|x\w{2}|u\w{4}|U\w{8}|.)|[^\\\r\n]+")


def line_of(path: KeyPath, text: str) -> int:
    """The line in valid TOML where `path` starts, or failing that its nearest parent."""
    return text.count("\n", 0, _offset_of(path, text)) + 1


def lines_of_string(path: KeyPath, text: str) -> tuple[int, ...]:
    """For each line of the string at `path`, the document's line with its first visible character.

    They differ by more than a constant, as an escape can make a line's end, or hide one.
    """
    token = _TOKEN.match(text, _offset_of(path, text))
    assert token is not None
    line, written = line_of(path, text), token[0]
    quotes = 3 if written[:3] in ('"""', "'''") else 1
    pieces = _ESCAPED if written[0] == '"' else _LITERAL
    lines, is_blank, last = [line], True, ""
    for piece in pieces.finditer(written, quotes, len(written) - quotes):
        value = piece[0]
        if piece.start() == quotes and value in ("\n", "\r\n"):
            value = ""  # TOML drops a line's end that follows the opening quotes
        elif value[0] == "\\" and pieces is _ESCAPED:
            value = tomllib.loads(f'key = """{value}"""')["key"]
        if is_blank:
            lines[-1] = line
        line += piece[0].count("\n")
        if value in ("\n", "\r\n", "\r") and last + value != "\r\n":
            lines.append(line)
            is_blank = True
        elif value.strip():
            is_blank = False
        last = value or last
    return tuple(lines)


def _offset_of(path: KeyPath, text: str) -> int:
    depth, offset = 0, 0
    for found, found_at in _Scanner(text).document():
        while depth < len(path) and found[: depth + 1] == path[: depth + 1]:
            depth, offset = depth + 1, found_at
        if depth == len(path):
            break
    return offset


class _Scanner:
    """Yields the path and the offset of every table and value, in the document's order."""

    def __init__(self, text: str) -> None:
        self._tokens = (match for match in _TOKEN.finditer(text) if match[0][0] != "#")
        self._token, self._offset = "", 0
        self._advance()

    def document(self) -> Iterator[tuple[KeyPath, int]]:
        table: KeyPath = ()
        repeats: Counter[KeyPath] = Counter()
        while self._token:
            if not self._take("["):
                yield from self._value(table + self._key(until="="))
                continue
            offset, repeated = self._offset, self._take("[")
            table = self._key(until="]")
            if repeated:
                self._take("]")
                repeats[table] += 1
                table += (repeats[table] - 1,)
            yield table, offset

    def _value(self, path: KeyPath) -> Iterator[tuple[KeyPath, int]]:
        yield path, self._offset
        if self._take("["):
            index = 0
            while not self._take("]"):
                yield from self._value((*path, index))
                self._take(",")
                index += 1
        elif self._take("{"):
            while not self._take("}"):
                yield from self._value(path + self._key(until="="))
                self._take(",")
        else:
            self._advance()

    def _key(self, until: str) -> KeyPath:
        written = ""
        while self._token and not self._take(until):
            written += self._token
            self._advance()
        path: KeyPath = ()
        nested = tomllib.loads(written + "= {}")  # undoes the dots, quotes and escapes
        while nested:
            key, nested = nested.popitem()
            path += (key,)
        return path

    def _take(self, token: str) -> bool:
        if self._token != token:
            return False
        self._advance()
        return True

    def _advance(self) -> None:
        match = next(self._tokens, None)
        self._token, self._offset = (match[0], match.start()) if match else ("", self._offset)
