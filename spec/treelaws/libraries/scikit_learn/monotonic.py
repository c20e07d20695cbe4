"""``monotonic_cst``. A cut on a constrained column bounds the answers of all the nodes below it."""

from collections.abc import Sequence
from fractions import Fraction

from attrs import evolve, frozen

from treelaws.audit.rounding import UNBOUNDED
from treelaws.core.routing import Test
from treelaws.core.sample import Sample
from treelaws.core.site import Site, partition
from treelaws.core.splits import Split
from treelaws.core.summary import Medians, Summary, Tally
from treelaws.exact.numbers import ZERO
from treelaws.libraries.scikit_learn.options import options_of


@frozen
class Bounded(Sample):
    """A node's rows, with the least and the greatest value that it may give."""

    bounds: tuple[Fraction, Fraction]


def _bounds(site: Site) -> tuple[Fraction, Fraction]:
    return site.sample.bounds if isinstance(site.sample, Bounded) else (-UNBOUNDED, UNBOUNDED)


def _value(node: Summary) -> Fraction:
    """The mean, or the share of the second of two classes."""
    return node.counts[-1] / node.weight if isinstance(node, Tally) else node.answers[0]


def _direction(site: Site, test: Test) -> Fraction:
    return dict(options_of(site.rules).monotonic_cst).get(test.attribute, ZERO)


def in_order(site: Site, split: Split) -> bool:
    """Such a cut needs its sides' values in order and within bounds. Other cuts ignore both."""
    if not (direction := _direction(site, split.test)):
        return True
    (low, high), leeway = _bounds(site), options_of(site.rules).leeway
    first, second = map(_value, split.branches)
    within = low - leeway <= min(first, second) and max(first, second) <= high + leeway
    return within and (first - second) * direction <= leeway


def bounded_partition(site: Site, test: Test) -> Sequence[tuple[Sample, Summary]]:
    """The middle of the two sides' values bounds one from above, and the other from below."""
    parts = partition(site, test)
    if not options_of(site.rules).monotonic_cst:
        return parts
    (low, high), direction = _bounds(site), _direction(site, test)
    bounds = [(low, high)] * len(parts)
    if direction and len(parts) == 2 and all(summary.weight for _, summary in parts):
        middle = (_value(parts[0][1]) + _value(parts[1][1])) / 2
        bounds = [(low, middle), (middle, high)][:: int(direction)]
    pairs = zip(parts, bounds, strict=True)
    return [(Bounded(sample.data, sample.rows, own), summary) for (sample, summary), own in pairs]


def clipped(site: Site) -> Summary:
    """A summary whose answer is the node's, brought within its bounds."""
    node, (low, high) = site.own_or_parent, _bounds(site)
    if not isinstance(site.sample, Bounded) or low <= _value(node) <= high:
        return node
    amount = min(max(_value(node), low), high) * node.weight
    if isinstance(node, Tally):
        return evolve(node, counts=(node.weight - amount, amount))
    assert not isinstance(node, Medians)
    return evolve(node, total=amount, squares=node.error + amount**2 / node.weight)
