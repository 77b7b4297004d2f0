"""A grid of cells as a stack of rows, each of which is one module."""

from dataclasses import dataclass
from typing import NamedTuple

from cnn_hdl.logic.grid import Grid, Shared
from cnn_hdl.logic.module import Module
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.slicing.formulas import Alternating, Bits, all_of, any_of, chosen
from cnn_hdl.logic.slicing.operations import Number
from cnn_hdl.logic.slicing.slicer import Slicer, side_by_side
from cnn_hdl.logic.word import ONE_BIT, ZERO_BIT, Net, Word

_PAIRED = """\
Only the even columns work it out, and each hands its result to the odd column after it.
The rest of the logic is masked, so synthesis drops it."""


class Link(NamedTuple):
    """A shared output of every row, and the inputs at which other rows take it."""

    shared: Shared
    inputs: dict[int, str]  # by how far down its row is


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows(Grid):
    """The same hardware as its `Grid`, which the MyHDL block still unrolls into cells.

    `row` has the cell's ports a bit at a time, as `bit_names` calls them. It finds the neighbours
    along a row itself, so it takes only the `links` from other rows.
    """

    row: Module
    links: tuple[Link, ...]

    @property
    def modules(self) -> list[Module]:
        return [self.row]


def in_rows(grid: Grid, name: str, about: str) -> Rows:
    """The cell must be bitwise."""
    builder = _RowBuilder(grid)
    return Rows(**vars(grid), row=builder.finish(name, about), links=tuple(builder.links))


class _RowBuilder:
    def __init__(self, grid: Grid) -> None:
        self._grid, self._nets = grid, {net.name: net for net in grid.cell.nets}
        self._slicer = slicer = Slicer(grid.width, grid.controls, self._fetch)
        self._places = {port: (s, at) for s in grid.shared for at, port in s.inputs.items()}
        self._known: dict[tuple[str, int, int], Number] = {}
        self.links: list[Link] = []
        for plane, bits in grid.stored.items():
            for port, direction in ((f"{plane}_below", "input"), (plane, "output")):
                slicer.port(port, bits, direction, self._nets[port].note)
        for shared in grid.shared:
            downs = sorted({down for down, _ in shared.inputs} - {0})
            inputs = {down: f"{shared.port}_{compass(down, 0)}" for down in downs}
            for down, port in inputs.items():
                self._known[shared.port, down, 0] = slicer.port(port, shared.width, "input")
            if inputs:
                self.links.append(Link(shared, inputs))

    def finish(self, name: str, about: str) -> Module:
        slicer = self._slicer
        slicer.add_all(self._grid.cell.parts)
        slicer.circuit.section("What other rows read.")
        for shared, _ in self.links:
            slicer.output(shared.port, self._own(shared), self._nets[shared.port].note)
        return slicer.circuit.finish(name, about)

    def _fetch(self, net: Net) -> Number:
        """One of the inputs at which a cell takes something from its neighbours."""
        if net.name in self._places:
            shared, place = self._places[net.name]
            return self._seen(shared, *place)
        assert self._grid.paired is not None
        (shared, combine), slicer = self._grid.paired, self._slicer
        west, east = (self._seen(shared, 0, right) for right in (-1, 1))
        slicer.circuit.section("Cells go in twos: an even column, and the odd one after it.")
        if net.name == "pair":
            return slicer.instance(self._for_pairs(combine), "both", self._own(shared) + east, net)
        even = self._even(slicer)
        return slicer.keep_all(
            net.name, [chosen(even, *each) for each in zip(west, east, strict=True)]
        )

    def _own(self, shared: Shared) -> Number:
        return self._slicer.number(Word.of(self._nets[shared.port]))

    def _seen(self, shared: Shared, down: int, right: int) -> Number:
        if (shared.port, down, right) not in self._known:
            name = f"{shared.port}_{compass(down, right)}"
            self._slicer.circuit.section(f"{shared.port} from the cells to each side.")
            number = self._known[shared.port, down, 0] if down else self._own(shared)
            moved = [
                self._moved(bits, right, bool(shared.outside >> place & 1))
                for place, bits in enumerate(number)
            ]
            self._known[shared.port, down, right] = self._slicer.keep_all(name, moved)
        return self._known[shared.port, down, right]

    def _moved(self, bits: Bits, right: int, outside: bool) -> Bits:
        """What each cell finds that far to its right."""
        grid, slicer = self._grid, self._slicer
        places = [grid.neighbour(0, col, 0, right) for col in range(grid.width)]
        if not any(places):
            return outside
        if isinstance(bits, bool) and (all(places) or bits == outside):
            return bits
        cells = slicer.on_a_net("inside", slicer.word(bits)).bits
        beyond = ONE_BIT if outside else ZERO_BIT
        return Word.from_fields((cells[at[1]] if at else beyond for at in places), 0).whole()

    def _for_pairs(self, combine: Module) -> Module:
        slicer, number = side_by_side(combine, self._grid.width)
        even = self._even(slicer)
        for place, bits in enumerate(number):
            if not isinstance(bits, bool):
                left = slicer.word(slicer.keep(f"left{place}", all_of(bits, even)))
                number[place] = any_of(left, (left << 1).resized(left.width))
        slicer.output("pair", number)
        return slicer.finish_like(combine, _PAIRED)

    def _even(self, slicer: Slicer) -> Word:
        return slicer.on_a_net("even", Alternating.across(self._grid.width, even=True, odd=False))
