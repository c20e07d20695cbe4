"""Weka's J48 and Id3. J48 is C4.5 with a tolerance in every comparison, and no ties."""

import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from attrs import evolve, frozen

from treelaws.audit.dialect import Audit, Dialect, always
from treelaws.audit.remarks import Remark
from treelaws.audit.rounding import FLOAT64, Floats, gain_error, under
from treelaws.core.candidates import admissible, split_by
from treelaws.core.dataset import Attribute, Column, Dataset, Numeric, number
from treelaws.core.decision import TEXTBOOK
from treelaws.core.impurity import entropy
from treelaws.core.methods import Collapse, ErrorBased
from treelaws.core.routing import Multiway, Threshold
from treelaws.core.rules import C45, ID3, Rules
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.stopping import stops
from treelaws.core.stops import Pure, Stop, TooFewRows
from treelaws.core.summary import Summary, Tally
from treelaws.exact.logs import Score, difference, log2, total
from treelaws.exact.numbers import ZERO
from treelaws.fast.sweep import Grouping, sweep
from treelaws.fast.tiers import fastest_grouping

EPSILON = Fraction(1, 10**6)
"""Weka holds two numbers to be equal unless they differ by more than this."""


@frozen
class J48Options:
    """J48 has no options of its own. Its ``-M`` is the rules' ``min_branch_weight``."""

    unit: Fraction = FLOAT64


@frozen
class Id3Options:
    """Weka's Id3 has no options."""

    unit: Fraction = FLOAT64


def _stops(site: Site) -> Iterator[Stop]:
    yield from stops(site)
    node, least = site.summary, 2 * site.rules.min_branch_weight
    if node.error < EPSILON:
        yield Pure()
    if least - node.weight > EPSILON:
        yield TooFewRows(node.weight, least)


def _admissible(site: Site, split: Split) -> bool:
    least = _least_weight(split, site.rules) - EPSILON
    if sum(part.weight > least for part in split.branches) < 2:
        return False
    limited = site.rules.min_leaf or site.rules.min_leaf_weight or split.criterion.admits
    return not limited or admissible(under(site, min_branch_weight=0), split)


def _candidates(site: Site, among: Sequence[Attribute]) -> Iterator[Split]:
    """The one split that stands for each attribute."""
    for grouping in (fastest_grouping(site, attribute) for attribute in among):
        own = [
            split
            for split in sweep(grouping)
            if (not split.gap or float(split.gap[0]) + 1e-5 < float(split.gap[1]))
            and _admissible(site, split)
        ]
        attribute = grouping.attribute
        if isinstance(attribute, Numeric):
            if own and (best := _best_threshold(grouping, own)):
                yield best
        elif own:
            yield _scan(own, lambda split: split.gain) or own[0]
        elif site.rules.min_branch_weight < EPSILON and len(attribute.values) > 1:
            # Under -M 0 an empty branch is heavy enough, so a constant column lowers the average.
            yield split_by(site, Multiway(attribute.name, attribute.values))


def _best_threshold(grouping: Grouping, own: Sequence[Split]) -> Split | None:
    rules, weight = grouping.site.rules, grouping.site.summary.weight
    known = sum(len(group.examples) for group in grouping.groups)
    if 2 * _least_weight(own[0], rules) - known > EPSILON:
        return None
    best = _scan(_contending(own, weight, rules), lambda split: split.gain)
    if best and rules.numeric_penalty:
        best = evolve(best, penalty=log2(Fraction(len(own))) / weight)
    return best if best and best.gain >= EPSILON else None


def _select(site: Site, standing: Sequence[Split]) -> Sequence[Split]:
    data, rules = site.data, site.rules
    if rules.average_gain:
        many = Fraction(3, 10) * len(data.target.cells) - EPSILON
        few = {a.name for a in data.attributes if isinstance(a, Numeric) or len(a.values) <= many}
        gains = [split.gain for split in standing if split.test.attribute in few or not few]
        bar = total(gains) - Fraction(len(gains), 1000)
        standing = [split for split in standing if gains and len(gains) * split.gain >= bar]
    best = _scan((s for s in standing if s.gain != 0), lambda split: split.score)
    return [_moved(best, data) if rules.thresholds == "training" else best] if best else []


def _gain_error(site: Site, parts: Sequence[Summary], floats: Floats) -> Fraction:
    """None for a split: the tolerance already settles whatever rounding could."""
    return ZERO if parts else gain_error(site, parts, floats)


def _least_weight(split: Split, rules: Rules) -> Fraction:
    """For a threshold: a tenth of the weight per class, but at least M and at most 25."""
    least = rules.min_branch_weight
    if not (isinstance(split.test, Threshold) and isinstance(split.known, Tally)):
        return least
    tenth = split.known.weight / (10 * len(split.known.classes))
    return least if tenth - least < EPSILON else Fraction(25) if tenth - 25 > EPSILON else tenth


def _scan(splits: Iterable[Split], score: Callable[[Split], Score]) -> Split | None:
    """Starting from zero, take each split that beats the last one taken by the tolerance."""
    best: Split | None = None
    for split in splits:
        if difference(score(best) if best else ZERO, score(split)) > EPSILON:
            best = split
    return best


def _contending(splits: Sequence[Split], weight: Fraction, rules: Rules) -> Sequence[Split]:
    """The splits that the scan's result can depend on: those chained to the best by tolerances."""
    if rules.measure.impurity is not entropy:
        return splits

    def bits(part: Summary) -> float:
        assert isinstance(part, Tally)
        shares = [float(count / part.weight) for count in part.counts if count]
        return float(part.weight / weight) * sum(p * math.log2(p) for p in shares if p)

    rough = [sum(map(bits, split.branches)) for split in splits]
    bar = max(rough)
    for gain in sorted(rough, reverse=True):
        bar = gain if bar - gain < 2e-6 else bar
    return [split for split, gain in zip(splits, rough, strict=True) if gain >= bar]


def _moved(split: Split, data: Dataset) -> Split:
    """The threshold lowered to a value of the table, and raised over any within the tolerance."""
    if not isinstance(test := split.test, Threshold):
        return split
    cells, limit = data.cells[test.attribute], test.threshold + EPSILON
    exactly = {cell: number(cell) for cell in set(cells) - {None}}
    taken = None
    for value in (exactly[cell] for cell in cells if cell is not None):
        if value < limit and (taken is None or value - taken > EPSILON):
            taken = value
    assert taken is not None
    values = sorted(exactly.values())
    threshold = values[bisect_left(values, taken + EPSILON) - 1]
    return evolve(split, test=evolve(test, threshold=threshold))


def _unweighted(data: Dataset) -> Dataset:
    """Id3 ignores weights."""
    labelled = [int(cell is not None) for cell in data.target.cells]
    return evolve(data, weights=Column(Numeric(""), labelled))


def _null_if_empty(
    remarks: Sequence[Remark], audit: Audit, summaries: Mapping[int, Summary]
) -> Sequence[Remark]:
    """Id3 prints ``null`` for an empty branch."""
    return [r for r in remarks if summaries[r.node].weight or r.chosen != "null"]


UNMODELLED = {"-R": "reduced-error pruning (-R)", "-B": "binary splitting (-B)"}


def _unverifiable(option: str) -> Collection[str]:
    """Under -R the tree is grown on only some of the rows."""
    held_back = ("leaf.value", "node.counts", "stop.late", "split.size")
    return held_back if option == UNMODELLED["-R"] else ()


J48_DIALECT = Dialect(
    unverifiable=_unverifiable,
    options=J48Options,
    steps=evolve(
        TEXTBOOK, stops=_stops, admissible=_admissible, candidates=_candidates, select=_select
    ),
    screened=always,
    drops_unlabelled=True,
    gain_error=_gain_error,
)
ID3_DIALECT = Dialect(
    options=Id3Options,
    screened=always,
    drops_unlabelled=True,
    seen=_unweighted,
    review=_null_if_empty,
    reviewed=("leaf.value",),
)

COLLAPSE = Collapse(margin=Fraction(1, 1000))
ERROR_BASED = ErrorBased(margin=Fraction(1, 10) + EPSILON)

J48_UNPRUNED = evolve(
    C45,
    min_split=0,
    min_leaf=0,
    min_branch_weight=2,
    average_gain=True,
    numeric_penalty=True,
    thresholds="training",
    pruning=[COLLAPSE],
    dialect=J48Options(),
)
J48 = evolve(J48_UNPRUNED, pruning=[COLLAPSE, ERROR_BASED])
WEKA_ID3 = evolve(ID3, min_gain=EPSILON, dialect=Id3Options())
