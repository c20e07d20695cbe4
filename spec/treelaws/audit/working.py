"""The working behind each decision: what ``explain`` shows."""

from collections.abc import Iterator
from fractions import Fraction

from attrs import frozen

from treelaws.core.dataset import Answer
from treelaws.core.decision import TEXTBOOK, contenders, decide, testable
from treelaws.core.exact import maxima
from treelaws.core.grow import descend
from treelaws.core.place import Condition, Place
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Split
from treelaws.core.stopping import Stop, validation_losses
from treelaws.core.summary import Summary


@frozen
class Working:
    """One node: its rows, the splits that were weighed, and what was decided."""

    conditions: tuple[Condition, ...]
    summary: Summary
    answers: tuple[Answer, ...]
    choices: tuple[Stop | Split, ...]
    splits: tuple[Split, ...]
    best: tuple[Split, ...]
    barred: tuple[str, ...]
    """The attributes that have no admissible split."""
    validation: tuple[Fraction, Fraction, Fraction] | None
    """The weight of the validation rows, and their loss before and after the first best split."""


def workings(rows: Rows, rules: Rules, place: Place, every: bool) -> Iterator[Working]:
    """The working at each node that is grown, with all candidates or each attribute's best."""
    steps, pending = rules.dialect or TEXTBOOK, [(rows, place)]
    while pending:
        rows, place = pending.pop()
        choices, summary = tuple(decide(rows, rules, place)), rows.summary
        stopped = next(steps.stops(rows, rules, place), None)
        attributes = () if stopped else testable(rows, rules, place)
        each = {a.name: tuple(steps.candidates(rows, rules, [a])) for a in attributes}
        splits = (
            s for own in each.values() for s in (own if every else maxima(own, lambda s: s.gain))
        )
        best = () if stopped else tuple(steps.select(contenders(rows, rules, place), rows, rules))
        validation = None
        if rules.pre_pruning and best and place.validation:
            validation = (
                place.validation.weight,
                *validation_losses(best[0].test, rows, rules, place),
            )
        barred = tuple(name for name, own in each.items() if not own)
        answers = place.informant(summary).answers
        yield Working(
            place.path, summary, answers, choices, tuple(splits), best, barred, validation
        )
        if isinstance(choices[0], Split):
            pending += reversed(descend(rows, choices[0].test, rules, place))
