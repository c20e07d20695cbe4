"""Selection: which of a node's candidates are the best."""

from collections.abc import Iterable, Sequence

from attrs import evolve
from toolz import concat

from treelaws.core.candidates import by_attribute
from treelaws.core.dataset import Dataset, number
from treelaws.core.routing import Threshold
from treelaws.core.sample import Sample
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.exact.logs import maxima, total


def select(site: Site, candidates: Sequence[Split]) -> Sequence[Split]:
    """The equally best candidates. The first is the one that ``grow`` takes."""
    if site.rules.measure.by_ratio:
        best = best_by_ratio(candidates, site.rules.average_gain)
    else:
        best = best_by_gain(candidates)
    if site.rules.thresholds == "training":
        return [at_training_value(split, site.data) for split in best]
    return best


def best_by_gain(splits: Iterable[Split]) -> Sequence[Split]:
    """The choice of ID3 and CART: the splits of greatest gain."""
    return maxima(splits, lambda split: split.gain)


def best_by_ratio(splits: Sequence[Split], average_gain: bool) -> Sequence[Split]:
    """The choice of C4.5: each attribute enters its best split by gain, and the best ratio wins.

    With ``average_gain``, an attribute whose gain is below the average does not enter.

    An attribute may have several splits of equal gain and unequal ratio, and may enter any one.
    A split is right if some way of breaking those ties lets it win, and its best chance is for
    each rival to enter its lowest ratio. ``first`` wins when each attribute enters its first.
    """
    entries = [best_by_gain(own) for own in by_attribute(splits)]
    if not entries:
        return []
    if average_gain:
        average = total(own[0].gain for own in entries) / len(entries)
        entries = [own for own in entries if own[0].gain >= average]
    first = max((own[0] for own in entries), key=lambda split: split.score)
    to_beat = max(min(split.score for split in own) for own in entries)
    return [first, *(s for s in concat(entries) if s is not first and s.score >= to_beat)]


def at_training_value(split: Split, data: Dataset) -> Split:
    """The split with its threshold lowered to a value in the table. The partition is the same."""
    if not isinstance(test := split.test, Threshold):
        return split
    values = map(number, Sample.of(data).values(test.attribute) - {None})
    lowered = max(value for value in values if value <= test.threshold)
    return evolve(split, test=evolve(test, threshold=lowered))
