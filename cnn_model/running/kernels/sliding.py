"""Values that serve a cell's neighbours along a line too, and so are found only once."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from cnn_model.running.kernels.layout import Place
from cnn_model.running.kernels.values import Value


class Stretch(NamedTuple):
    """Three vectors in a row, of which the middle one is that of the place at hand."""

    before: Value
    here: Value
    after: Value

    def at(self, along: int) -> Value:
        """For each lane, that of the element which is so far on."""
        assert self.here.lanes is not None
        if along < 0:
            return self.before.followed_by(self.here, self.here.lanes + along)
        return self.here.followed_by(self.after, along)


class Sliding:
    """It finds them a vector ahead and keeps them in registers, so that every load is aligned."""

    def __init__(self, find: Callable[[Place], list[Value]], first: Place) -> None:
        self._find = find
        self._before, self._here = (
            [first.code.variable(each) for each in find(replace(first, start=start))]
            for start in (first.start - first.lanes, first.start)
        )

    def move_to(self, place: Place) -> list[Stretch]:
        """From the first place, a vector at a time."""
        ahead, stretches = self._find(replace(place, start=place.start + place.lanes)), []
        for before, here, after in zip(self._before, self._here, ahead, strict=True):
            stretches.append(Stretch(before.value, here.value, after))
            before.value, here.value = here.value, after
        return stretches
