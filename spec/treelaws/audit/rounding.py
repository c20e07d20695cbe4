"""What floats may get wrong in a learner that uses formulas which do not cancel.

``unit`` is the relative error of one operation. The bounds are derived in :ref:`rounding`.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from attrs import evolve

from treelaws.core.site import Site
from treelaws.core.summary import Medians, Summary, Tally
from treelaws.exact.irrational import root_bound
from treelaws.exact.logs import Logs
from treelaws.exact.numbers import ONE, ZERO

UNITS: Mapping[str, Fraction] = MappingProxyType(
    {"float64": Fraction(1, 2**53), "float32": Fraction(1, 2**24), "exact": ZERO}
)

FLOAT64 = UNITS["float64"]

UNBOUNDED = Fraction(10**700)
"""The allowance where the analysis gives none: more than the square of any float."""

STEEPEST_LOG = 64
"""A bound on the slope of p log₂ p, for any p that rounding can tell from zero."""


def drift(node: Summary, unit: Fraction) -> Fraction:
    """The relative error of a sum over the node's rows, and of a few operations after it."""
    return (node.rows + 8) * unit


def size(node: Summary) -> Fraction:
    """A bound on the mean magnitude of the node's targets."""
    if isinstance(node, Tally):
        return ONE
    if isinstance(node, Medians):
        return max(abs(node.low), abs(node.high)) + node.error / node.weight
    return root_bound(node.squares / node.weight)


def in_bits(site: Site) -> bool:
    """Whether the impurity is a sum of logarithms."""
    return isinstance(site.rules.measure.impurity(site.summary), Logs)


def value_error(node: Summary, unit: Fraction) -> Fraction:
    """The error of a mean or a median."""
    return 2 * drift(node, unit) * size(node)


def gain_error(site: Site, parts: Sequence[Summary], unit: Fraction) -> Fraction:
    """The error of a difference of two gains here, whose splits have these branches."""
    node = site.summary
    if in_bits(site):
        return 32 * drift(node, unit) * STEEPEST_LOG * size(node)
    if isinstance(node, Tally):
        return 32 * drift(node, unit)
    spread, of_inputs = node.error / node.weight, 8 * unit * size(node)
    if not isinstance(node, Medians):
        of_inputs = of_inputs * root_bound(spread) + 4 * value_error(node, unit) ** 2
    return 32 * drift(node, unit) * spread + of_inputs


def impurity_error(site: Site, unit: Fraction) -> Fraction:
    """The error of the impurity that a learner holds for a node."""
    return gain_error(site, (), unit)


def swamped(node: Summary, parts: Sequence[Summary], unit: Fraction) -> bool:
    """Whether some part's weight, found by subtraction from the node's, may be all error."""
    return any(0 < part.weight <= 4 * drift(node, unit) * node.weight for part in parts)


def limits_moved(site: Site, sign: int, unit: Fraction, of_gain: Fraction | None = None) -> Site:
    """The site with each limit that floats decide made harder (+1) or easier (-1) to pass."""
    rules, node = site.rules, site.summary
    gain = 2 * (gain_error(site, (), unit) if of_gain is None else of_gain)
    weight = 4 * drift(node, unit) * node.weight
    shared = rules.missing == "fractional" and any(f < 1 for f in site.sample.rows.values())
    count = 4 * drift(node, unit) * node.rows if shared else ZERO

    def moved(limit: Fraction, error: Fraction) -> Fraction:
        return limit and max(limit + sign * error, ZERO)

    return under(
        site,
        min_gain=moved(rules.min_gain, gain),
        min_impurity=moved(rules.min_impurity, gain),
        min_leaf_weight=moved(rules.min_leaf_weight, weight),
        min_branch_weight=moved(rules.min_branch_weight, weight),
        min_leaf=moved(rules.min_leaf, count),
        min_split=moved(rules.min_split, count),
    )


def under(site: Site, **changes: Any) -> Site:
    """The site with these changes to its rules."""
    return evolve(site, rules=evolve(site.rules, **changes))
