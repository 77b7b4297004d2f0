"""Which assignments of a program must share storage, and which can have their own.

A name that is set twice stands for two unrelated pictures, unless one use can see both values, as
in a loop. So `p = p > 0` leaves a binary picture, though p was grey.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from cnn_model.programs.statements import RESULT, Block, Call, While

_Setter = Call | str  # a call, or the name of an input
_Visible = dict[str, frozenset[_Setter]]  # whose value each name may hold


@dataclass(eq=False)
class Life:
    """One picture, from all that may set it to its last use."""

    name: str
    binary: bool = True  # until a value is found that is not


class Lives:
    def __init__(self, block: Block, inputs: Iterable[str]) -> None:
        self._joined: dict[_Setter, _Setter] = {}
        self._seen_by: dict[tuple[Call | While, str], _Setter] = {}
        self._lives: dict[_Setter, Life] = {}
        at_the_end = self._follow(block, {name: frozenset([name]) for name in inputs})
        self._result = self._join(at_the_end[RESULT])

    @property
    def result(self) -> Life:
        return self.set_by(self._result)

    def set_by(self, setter: _Setter) -> Life:
        name = setter if isinstance(setter, str) else setter.target
        return self._lives.setdefault(self._first(setter), Life(name))

    def read_by(self, reader: Call | While, name: str) -> Life:
        return self.set_by(self._seen_by[reader, name])

    def _follow(self, block: Block, visible: _Visible) -> _Visible:
        visible = dict(visible)
        for item in block:
            if isinstance(item, Call):
                for name in item.pictures_read:
                    self._seen_by[item, name] = self._join(visible[name])
                visible[item.target] = frozenset([item])
                continue
            again = _last_setters(item.body)
            at_the_top = {name: visible[name] | again.get(name, frozenset()) for name in visible}
            if isinstance(item, While):
                self._seen_by[item, item.picture] = self._join(at_the_top[item.picture])
            at_the_bottom = self._follow(item.body, at_the_top)
            visible = at_the_top if _may_not_run(item) else at_the_bottom
        return visible

    def _join(self, setters: frozenset[_Setter]) -> _Setter:
        kept, *others = {self._first(each) for each in setters}
        self._joined |= dict.fromkeys(others, kept)
        return kept

    def _first(self, setter: _Setter) -> _Setter:
        while setter in self._joined:
            setter = self._joined[setter]
        return setter


def _last_setters(block: Block) -> _Visible:
    """Those of a block's calls whose values may outlast it."""
    last: _Visible = {}
    for item in block:
        inner = (
            {item.target: frozenset([item])} if isinstance(item, Call) else _last_setters(item.body)
        )
        for name, setters in inner.items():
            earlier = last.get(name, frozenset()) if _may_not_run(item) else frozenset()
            last[name] = earlier | setters
    return last


def _may_not_run(item: object) -> bool:
    return isinstance(item, While) and item.test == "any"
