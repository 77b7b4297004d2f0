"""Exact synthesis: ask a SAT solver for a network of each size in turn, the cheapest first."""

from itertools import product

from pysat.solvers import Cadical195

from cnn_hdl.datapath.lut_search.formula import Formula
from cnn_hdl.datapath.lut_search.network import RuleNetwork
from cnn_model.language.rule import Rule

# The solver's conflicts for each size. Unlike a timeout, this does not depend on the machine.
CONFLICT_BUDGET = 100_000

# Each is (shared, own). A pair of cells pays for the own LUTs twice, and among equal costs fewer
# own LUTs make a shorter path. The limits bound the search; few rules need more than (3, 3).
_SIZES = sorted(product(range(5), range(1, 5)), key=lambda size: (size[0] + 2 * size[1], size[1]))


def cheapest_network(rule: Rule) -> RuleNetwork | None:
    """The cheapest network that the solver finds within its budget, if it finds any."""
    for shared, own in _SIZES:
        formula = Formula(rule, shared, own)
        with Cadical195(bootstrap_with=formula.clauses) as solver:
            solver.conf_budget(CONFLICT_BUDGET)
            if solver.solve_limited():
                return formula.network(solver.get_model())
    return None
