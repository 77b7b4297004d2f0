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


def line_of(path: KeyPath, text: str) -> int:
    """The line in valid TOML where `path` starts, or failing that its nearest parent."""
    depth, offset = 0, 0
    for found, found_at in _Scanner(text).document():
        while depth < len(path) and found[: depth + 1] == path[: depth + 1]:
            depth, offset = depth + 1, found_at
        if depth == len(path):
            break
    return text.count("\n", 0, offset) + 1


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
