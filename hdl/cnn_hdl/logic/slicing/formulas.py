"""Bitwise formulas over words of one width. Constants fold away as a formula is built."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeGuard

from cnn_hdl.logic.module import Part
from cnn_hdl.logic.word import Word


class Formula(NamedTuple):
    operator: str  # one of & | ^ ~
    operands: tuple["Formula | Word", ...]


Bits = Formula | Word | bool  # a bit of each cell. A boolean is the same in all


@dataclass(frozen=True, eq=False, kw_only=True)
class Equation(Part):
    """`out` is the formula, whose words are the other pins."""

    formula: Formula | Word


class Alternating(Word):
    """A constant whose even bits are alike, as are its odd ones. Its text is short at any width."""

    @classmethod
    def across(cls, width: int, even: bool, odd: bool) -> Word:
        pattern = int(f"{odd:d}{even:d}" * width, 2)
        return cls.constant(pattern & (1 << width) - 1, width)

    def __str__(self) -> str:
        width, value = self.width, self.top
        if width == 1 or value == 0:
            return super().__str__()
        if value & 3 == 3:
            return f"~{width}'d0"
        twos = f"{{{width // 2}{{2'b{value & 3:02b}}}}}"
        return f"{{1'b{value & 1}, {twos}}}" if width % 2 else twos


def inverse(bits: Bits) -> Bits:
    if isinstance(bits, bool):
        return not bits
    return bits.operands[0] if _is_inverse(bits) else Formula("~", (bits,))


def all_of(*operands: Bits) -> Bits:
    return False not in operands and _joined("&", operands, True)


def any_of(*operands: Bits) -> Bits:
    return True in operands or _joined("|", operands, False)


def odd_of(*operands: Bits) -> Bits:
    inverted = [each is True or _is_inverse(each) for each in operands]
    plain = (inverse(each) if flip else each for each, flip in zip(operands, inverted, strict=True))
    rest = _joined("^", tuple(plain), False)
    return inverse(rest) if sum(inverted) % 2 else rest


def most_of(a: Bits, b: Bits, c: Bits) -> Bits:
    a, b, c = sorted((a, b, c), key=lambda bits: isinstance(bits, bool))
    if isinstance(c, bool):
        return any_of(a, b) if c else all_of(a, b)
    return any_of(all_of(a, b), all_of(c, any_of(a, b)))


def chosen(condition: Bits, if_high: Bits, if_low: Bits) -> Bits:
    if if_high == if_low:
        return if_high
    if if_high is True:
        return any_of(condition, if_low)
    if if_low is True:
        return any_of(inverse(condition), if_high)
    return any_of(all_of(condition, if_high), all_of(inverse(condition), if_low))


def words_in(formula: Formula | Word) -> Iterator[Word]:
    if isinstance(formula, Word):
        yield formula
    else:
        for operand in formula.operands:
            yield from words_in(operand)


def _is_inverse(bits: Bits) -> TypeGuard[Formula]:
    return isinstance(bits, Formula) and bits.operator == "~"


def _joined(operator: str, operands: tuple[Bits, ...], if_none: bool) -> Bits:
    flat: list[Formula | Word] = []
    for each in operands:
        if isinstance(each, Formula) and each.operator == operator:
            flat += each.operands
        elif not isinstance(each, bool):
            flat.append(each)
    if len(flat) > 1:
        return Formula(operator, tuple(flat))
    return flat[0] if flat else if_none
