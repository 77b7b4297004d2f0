"""From a matrix of exact weights to one of codes."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from cnn_model.fixed import Format, quantise
from cnn_model.language.values import Matrix

CodeMatrix = list[list[list[int | str]]]  # an entry's parts: codes and functions' names

_Place = tuple[int, int, int]  # down, right, and which of the entry's weights
_Symmetry = Callable[[int, int], tuple[int, int]]

_QUARTER_TURN: _Symmetry = lambda down, right: (right, -down)  # noqa: E731
_HALF_TURN: _Symmetry = lambda down, right: (-down, -right)  # noqa: E731
_MIRRORS: list[_Symmetry] = [
    lambda down, right: (-down, right),
    lambda down, right: (down, -right),
    lambda down, right: (right, down),
    lambda down, right: (-right, -down),
]
# What generates each group of a square's symmetries, from the largest groups to the smallest.
_GROUPS: list[list[list[_Symmetry]]] = [
    [_MIRRORS],
    [[_QUARTER_TURN], _MIRRORS[:2], _MIRRORS[2:]],
    [[_HALF_TURN]],  # before the mirrors, since it alone keeps a picture from drifting
    [[mirror] for mirror in _MIRRORS],
    [[]],
]


def weight_codes(matrix: Matrix, format: Format) -> CodeMatrix:
    frac, radius = format.weight_frac, len(matrix) // 2

    def nearest(part: Fraction | str) -> int | str:
        return part if isinstance(part, str) else quantise(part, frac)

    codes = [[list(map(nearest, entry)) for entry in row] for row in matrix]
    if format.weight_rounding == "balanced":
        for (down, right, which), move in _balancing_moves(matrix, frac).items():
            entry = codes[radius + down][radius + right]
            numbers = [index for index, part in enumerate(entry) if isinstance(part, int)]
            if numbers:
                entry[numbers[which]] = int(entry[numbers[which]]) + move
            else:
                entry.append(move)
    return codes


def _balancing_moves(matrix: Matrix, frac: int) -> dict[_Place, int]:
    """The fewest moves by one code that make the codes add up to the quantised sum.

    Of those choices, it takes the most symmetric, and then the one with the least squared error.
    A weight of zero stays so, except at the centre, which no symmetry ties to another place.
    """
    weights = dict(_weights(matrix))
    weights.setdefault((0, 0, 0), Fraction(0))
    nearest = {place: quantise(weight, frac) for place, weight in weights.items()}
    shortfall = quantise(sum(weights.values(), Fraction(0)), frac) - sum(nearest.values())
    move = 1 if shortfall > 0 else -1
    cost = {place: move * (nearest[place] - weights[place] * (1 << frac)) for place in weights}
    for groups in _GROUPS:
        orbits = (_orbits(weights, generators) for generators in groups)
        choices = [_cheapest(each, abs(shortfall), cost) for each in orbits if each is not None]
        if found := [choice for choice in choices if choice is not None]:
            return dict.fromkeys(min(found)[1], move)
    raise AssertionError("each weight is within half a code, so there are enough to move")


def _weights(matrix: Matrix) -> Iterator[tuple[_Place, Fraction]]:
    radius = len(matrix) // 2
    for i, row in enumerate(matrix):
        for j, entry in enumerate(row):
            numbers = (part for part in entry if not isinstance(part, str))
            for which, weight in enumerate(numbers):
                yield (i - radius, j - radius, which), weight


def _orbits(
    weights: dict[_Place, Fraction], generators: list[_Symmetry]
) -> list[list[_Place]] | None:
    """The sets of places that must move together, or None if the weights lack this symmetry."""
    orbits: dict[_Place, list[_Place]] = {}
    for place in weights:
        orbit = [place]
        for down, right, which in orbit:  # which grows as it is walked
            images = dict.fromkeys((*symmetry(down, right), which) for symmetry in generators)
            orbit += [image for image in images if image not in orbit]
        if any(weights.get(image) != weights[place] for image in orbit):
            return None
        orbits[min(orbit)] = orbit
    return list(orbits.values())


def _cheapest(
    orbits: list[list[_Place]], count: int, cost: dict[_Place, Fraction]
) -> tuple[Fraction, list[_Place]] | None:
    """The cost and the places of the best whole orbits that have `count` places in all."""
    best: dict[int, tuple[Fraction, list[_Place]]] = {0: (Fraction(0), [])}
    for orbit in orbits:
        for size, (so_far, places) in list(best.items()):
            option = so_far + cost[orbit[0]] * len(orbit), places + orbit
            if (grown := size + len(orbit)) <= count:
                best[grown] = min(option, best.get(grown, option))
    return best.get(count)
