"""The decision at a node. Growing, checking, explaining and enumerating all ask it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from attrs import frozen

from treelaws.core import selection, stopping
from treelaws.core.candidates import admissible
from treelaws.core.dataset import Attribute
from treelaws.core.place import Place
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Split
from treelaws.core.stopping import Stop


@frozen
class Steps:
    """Candidates, selection and stopping, as the book defines them. A dialect replaces some."""

    def candidates(self, rows: Rows, rules: Rules, among: Sequence[Attribute]) -> Iterable[Split]:
        """The admissible candidates of these attributes, with any penalty charged."""
        splits = (s for s in rows.candidates(rules, among) if self.admits(s, rows, rules))
        if not rules.numeric_penalty:
            return splits
        weight, each = rows.summary.weight, selection.by_attribute(splits)
        return chain.from_iterable(selection.penalised(list(own), weight) for own in each)

    def admits(self, split: Split, rows: Rows, rules: Rules) -> bool:
        return admissible(split, rules)

    def select(self, splits: Iterable[Split], rows: Rows, rules: Rules) -> Sequence[Split]:
        best = selection.select(splits, rules)
        if rules.thresholds == "training":
            return [selection.at_training_value(split, rows.data) for split in best]
        return best

    def stops(self, rows: Rows, rules: Rules, place: Place) -> Iterator[Stop]:
        return stopping.stops(rows, rules, place)

    def vetoes(self, split: Split, rows: Rows, rules: Rules, place: Place) -> Iterator[Stop]:
        return stopping.vetoes(split, rows, rules, place)


TEXTBOOK = Steps()


def decide(rows: Rows, rules: Rules, place: Place) -> Iterator[Stop | Split]:
    """Every right choice at this node: a stop case, or the equally best splits.

    There is always one. A best split that is not worth making gives way to its stop case.
    """
    steps = rules.dialect or TEXTBOOK
    if stop := next(steps.stops(rows, rules, place), None):
        yield stop
    elif best := steps.select(contenders(rows, rules, place), rows, rules):
        for split in best:
            yield next(steps.vetoes(split, rows, rules, place), split)
    else:
        yield stopping.exhausted(rows, rules, testable(rows, rules, place))


def testable(rows: Rows, rules: Rules, place: Place) -> Sequence[Attribute]:
    """The attributes that may be tested here: all, or those of the dictated order."""
    if order := place.order(rules):
        return [a for name in order.attributes for a in rows.data.attributes if a.name == name]
    return rows.data.attributes


def contenders(rows: Rows, rules: Rules, place: Place) -> Iterable[Split]:
    """The splits that compete. Under a dictated order, the first attribute to have any."""
    steps, attributes = rules.dialect or TEXTBOOK, testable(rows, rules, place)
    if place.order(rules):
        return next(
            filter(None, (list(steps.candidates(rows, rules, [a])) for a in attributes)), []
        )
    return steps.candidates(rows, rules, attributes)
