"""What each gate and table does, as formulas. A number is a list of its bits, low first."""

from collections.abc import Callable, Sequence

from cnn_hdl.logic import gates
from cnn_hdl.logic.module import Block
from cnn_hdl.logic.slicing.formulas import Bits, all_of, any_of, chosen, inverse, most_of, odd_of

Number = list[Bits]
Keep = Callable[[str, Bits], Bits]  # gives a net of its own to a formula that is used twice


def _added(keep: Keep, a: Number, b: Number, carry: Bits = False, name: str = "carry") -> Number:
    total = []
    for place, (x, y) in enumerate(zip(a, b, strict=True)):
        if place < len(a) - 1 and (x, y) != (False, False):
            carry = keep(f"{name}{place}", carry)
        total.append(odd_of(x, y, carry))
        carry = most_of(x, y, carry)
    return total


def _added_three(keep: Keep, a: Number, b: Number, c: Number) -> Number:
    first = [keep(f"first{n}", bit) for n, bit in enumerate(_added(keep, a, b, name="first_carry"))]
    return _added(keep, first, c)


def _at_least(keep: Keep, a: Number, b: Number) -> Number:
    so_far: Bits = True
    for x, y in zip(a, b, strict=True):
        so_far = most_of(x, inverse(y), so_far)
    return [so_far]


def _equal(keep: Keep, a: Number, b: Number) -> Number:
    return [all_of(*(odd_of(x, y, True) for x, y in zip(a[::-1], b[::-1], strict=True)))]


def _select(keep: Keep, condition: Number, if_high: Number, if_low: Number) -> Number:
    return [chosen(condition[0], *each) for each in zip(if_high, if_low, strict=True)]


# Each takes its gate's input pins by name.
OPERATIONS: dict[Block, Callable[..., Number]] = {
    gates.copy: lambda keep, a: a,
    gates.not_: lambda keep, a: list(map(inverse, a)),
    gates.invert: lambda keep, a: list(map(inverse, a)),
    gates.and_: lambda keep, a, b: list(map(all_of, a, b)),
    gates.or_: lambda keep, a, b: list(map(any_of, a, b)),
    gates.xor: lambda keep, a, b: list(map(odd_of, a, b)),
    gates.add: _added,
    gates.add_three: _added_three,
    gates.subtract: lambda keep, a, b: _added(keep, a, list(map(inverse, b)), True),
    gates.at_least: _at_least,
    gates.equal: _equal,
    gates.select: _select,
}


def looked_up(index: Number, entries: Sequence[int], width: int) -> Number:
    """Each bit of the entry as a sum of products."""
    number = []
    for place in range(width):
        ones = sum((entry >> place & 1) << at for at, entry in enumerate(entries))
        number.append(any_of(*_products(index, ones, ones)[0]))
    return number


def _products(index: Number, needed: int, allowed: int) -> tuple[list[Bits], int]:
    """Products that cover the `needed` indices and only `allowed` ones, and all that they cover.

    Each set is a mask, with a bit for each index. No product and no factor can be left out: this
    is the method of Minato and Morreale.
    """
    size = 1 << len(index)
    if needed == 0:
        return [], 0
    if allowed == (1 << size) - 1:
        return [True], allowed
    *rest, top = index
    half = 1 << size // 2
    needed_high, needed_low = divmod(needed, half)
    allowed_high, allowed_low = divmod(allowed, half)
    low, by_low = _products(rest, needed_low & ~allowed_high, allowed_low)
    high, by_high = _products(rest, needed_high & ~allowed_low, allowed_high)
    left_over = needed_low & ~by_low | needed_high & ~by_high
    either, by_either = _products(rest, left_over, allowed_low & allowed_high)
    products = [all_of(inverse(top), each) for each in low] + [all_of(top, each) for each in high]
    return products + either, (by_high | by_either) * half + (by_low | by_either)
