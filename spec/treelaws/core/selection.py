"""Selection: which of a node's candidates are the best."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby

from attrs import evolve

from treelaws.core.dataset import Dataset
from treelaws.core.exact import exact, log2, maxima, total
from treelaws.core.rules import Rules
from treelaws.core.splits import Split, Threshold


def select(splits: Iterable[Split], rules: Rules) -> tuple[Split, ...]:
    """The equally best splits. The first is the one that ``grow`` takes.

    The split with the best gain stands for its attribute, and attributes compete by score.
    Where several could stand for an attribute, a split is among the best if some choice of
    them lets it win.
    """
    standing = [maxima(own, lambda split: split.gain) for own in by_attribute(splits)]
    if rules.average_gain:
        gains = total(own[0].gain for own in standing)
        standing = [own for own in standing if len(standing) * own[0].gain >= gains]
    winners = maxima(standing, lambda own: own[0].score)
    if not (winners and rules.measure.by_ratio):
        return tuple(split for own in winners for split in own)
    first = winners[0][0]
    bar = max(min(split.score for split in own) for own in standing)
    return first, *(s for own in standing for s in own if s is not first and s.score >= bar)


def by_attribute(splits: Iterable[Split]) -> Iterable[Iterable[Split]]:
    """The splits of each attribute in turn."""
    return (own for _, own in groupby(splits, lambda split: split.test.attribute))


def penalised(own: Sequence[Split], weight: Fraction) -> Sequence[Split]:
    r"""Charge an attribute's thresholds for the choice among them, and keep those that pay.

    .. math:: \text{penalty} = \frac{\log_2 (\text{number of thresholds})}{W}
    """
    gaps = {split.gap for split in own} - {None}
    if not gaps:
        return own
    penalty = log2(Fraction(len(gaps))) / weight
    return [split for s in own if (split := evolve(s, penalty=penalty)).gain > 0]


def at_training_value(split: Split, data: Dataset) -> Split:
    """The split with its threshold lowered to a value in the table. The partition is the same."""
    if not isinstance(test := split.test, Threshold):
        return split
    cells = data.cells[test.attribute]
    values = map(exact, {cells[row] for row in data.rows} - {None})
    return evolve(split, test=evolve(test, threshold=max(v for v in values if v <= test.threshold)))
