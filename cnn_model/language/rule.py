"""Life-like rules: which counts of live neighbours bring a cell to life, and which keep it."""

import re
from dataclasses import dataclass

from cnn_model.errors import InputError

_NAMES = {"life": "b3/s23", "lifehistory": "b3/s23"}

# Letters beat order. Without any, survival comes first.
_SPELLINGS = (
    r"b(?P<birth>[0-9]*)(?:(?:/s|/|s)(?P<survival>[0-9]*))?",
    r"s(?P<survival>[0-9]*)(?:(?:/b|/|b)(?P<birth>[0-9]*))?",
    r"(?P<survival>[0-9]*)/b?(?P<birth>[0-9]*)",
    r"(?P<birth>[0-9]*)/s(?P<survival>[0-9]*)",
)

# Recognised only so that a refusal can say what the rule is.
_OTHER_FAMILIES = {
    r".*:.*": "a rule with a grid suffix",
    r".+(?:history|super)": "a multi-state History or Super rule",
    r"[^/]*/[^/]*/[cg]?[0-9]+[hv]?|g[0-9]+b[0-9]*s[0-9]*": "a Generations rule",
    r"r?[0-9]+,.*": "a Larger than Life rule",
    r"map.+": "a MAP rule",
    r"w[0-9]+": "a one-dimensional Wolfram rule",
    r"[bs0-9/]+h": "a hexagonal rule",
    r"[bs0-9/]+v": "a von Neumann rule",
    r"[bs/]*[0-9][-/0-9bsacehijknqrtwyz]*[-aceijknqrtwyz][-/0-9bsh]*": "a non-totalistic rule",
}
_LONGEST = 200  # past every rule that the lists above could name


@dataclass(frozen=True)
class Rule:
    birth: frozenset[int]
    survival: frozenset[int]

    @classmethod
    def parse(cls, text: str) -> "Rule":
        """Read `B3/S23`, `b3s23`, `S23/B3`, `23/3`, `Life` and the like."""
        spelling = re.sub(r"\s*/\s*", "/", text.strip().lower()[:_LONGEST])
        spelling = _NAMES.get(spelling, spelling)
        shown = repr(text if len(text) <= 40 else f"{text[:37]}...")
        for pattern in _SPELLINGS:
            if len(text) <= _LONGEST and (match := re.fullmatch(pattern, spelling)):
                if "9" in spelling:
                    raise InputError(f"{shown} counts 9 neighbours, but a cell has 8; use 0 to 8")
                lists = match.groupdict("")
                return cls(*(frozenset(map(int, lists[name])) for name in ("birth", "survival")))
        family = next(
            (name for pattern, name in _OTHER_FAMILIES.items() if re.fullmatch(pattern, spelling)),
            "a named rule table or no rule at all",
        )
        raise InputError(f"{shown} is {family}; use a Life-like rule such as B3/S23")

    def __str__(self) -> str:
        birth, survival = ("".join(map(str, sorted(c))) for c in (self.birth, self.survival))
        return f"B{birth}/S{survival}"
