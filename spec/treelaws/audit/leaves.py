"""Judging a leaf: its stop, and its answer."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import evolve

from treelaws.audit import words
from treelaws.audit.choices import choices
from treelaws.audit.findings import GRADES, Finding, Grade
from treelaws.audit.pruned import cuts_only, judge_cut
from treelaws.audit.seat import Seat
from treelaws.audit.splits import REASONS
from treelaws.core.decision import TEXTBOOK, contenders, testable
from treelaws.core.exact import ZERO
from treelaws.core.rules import Rules
from treelaws.core.splits import Split
from treelaws.core.stopping import Stop, exhausted
from treelaws.core.summary import Medians, Tally


def _stops_here(seat: Seat, rules: Rules) -> bool:
    return any(isinstance(choice, Stop) for choice in choices(seat.rows, rules, seat.place))


def judge_stop(seat: Seat) -> Sequence[Finding]:
    """The mildest findings on the leaf's stop, under any of the rules that may hold here."""
    outcomes: list[Sequence[Finding]] = []
    for rules in seat.dialect.narrowed(seat.rules, seat.rows, None):
        here = seat if rules is seat.rules else evolve(seat, rules=rules)
        right = list(choices(seat.rows, rules, seat.place))
        splits = [choice for choice in right if isinstance(choice, Split)]
        if len(splits) < len(right):
            return []
        method = cuts_only(rules)
        outcomes.append(list(judge_cut(here, method)) if method else [_early_stop(here, splits)])
        if not outcomes[-1]:
            return []
    return max(outcomes, key=lambda found: (GRADES.index(found[0].grade), -(found[0].gap or 0)))


def _early_stop(seat: Seat, right: Sequence[Split]) -> Finding:
    """The finding on a leaf where every right choice is a split."""
    grade: Grade = "rounding" if _stops_here(seat, seat.nudged(1)) else "violation"
    return seat.finding(
        "stop.early",
        grade,
        f"no stop case holds, and the best split gains {words.rounded(right[0].gain)}",
        chosen="a leaf",
        best=tuple(dict.fromkeys(words.question(split.test) for split in right)),
        scores=(ZERO, right[0].gain),
    )


def judge_case(seat: Seat) -> Iterator[Finding]:
    """Whether the stop case that the leaf states is one that holds."""
    if (stated := seat.node.stop) and stated not in _cases(seat):
        message = f"the leaf says {stated.value}, but it is not so that {REASONS[stated]}"
        yield seat.finding("stop.case", "violation", message, chosen=stated.value)


def _cases(seat: Seat) -> Iterator[Stop]:
    rows, rules, place, steps = seat.rows, seat.rules, seat.place, seat.rules.dialect or TEXTBOOK
    yield from [Stop.PRUNED] * bool(rules.pruning)
    yield from steps.stops(rows, rules, place)
    if not (best := steps.select(contenders(rows, rules, place), rows, rules)):
        yield from (Stop.NO_SPLIT, exhausted(rows, rules, testable(rows, rules, place)))
    for split in best:
        yield from steps.vetoes(split, rows, rules, place)
    yield from (choice for choice in choices(rows, rules, place) if isinstance(choice, Stop))


def judge_answer(seat: Seat) -> Iterator[Finding]:
    """Whether the node's answer, if it gives one, has the least error."""
    given, node = seat.node.answer, seat.place.informant(seat.rows.summary)
    if given is None or (given,) == node.answers:
        return
    chosen, best = words.answer(given), tuple(map(words.answer, node.answers))
    if isinstance(node, Tally):
        weight = dict(zip(node.classes, node.counts, strict=True)).get(str(given), ZERO)
        scores, slack = (weight, max(node.counts)), 2 * seat.dialect.drift(node) * node.weight
        message = f"{chosen} has weight {words.rounded(weight)} of {words.rounded(node.weight)}"
        message += "" if seat.rows.summary.weight else " in the parent of this empty node"
        gap = scores[1] - weight
    else:
        given, right = Fraction(given), node.answers[0]
        if isinstance(node, Medians):
            right = min(max(given, node.low), node.high)
        scores, gap, slack = (given, right), abs(right - given), seat.dialect.value_slack(node)
        chosen, best = words.rounded(given, 17), (words.rounded(right, 17),)
        message = f"the {'median' if isinstance(node, Medians) else 'mean'} is {best[0]}"
        if isinstance(node, Medians) and gap > slack:
            # Rounded weights can tip the half-way point, at next to no cost in error.
            pairs = ((e.weight, node.loss(given, e.target)) for e in seat.rows.sample.examples)
            gap = (
                sum((w * loss for w, loss in pairs), ZERO) / node.weight - node.error / node.weight
            )
            gap = gap if seat.rows.summary.weight else abs(right - given)
            slack = seat.dialect.slack(node, (), seat.rules)
    grade: Grade = "tie" if not gap else "rounding" if gap <= slack else "violation"
    if grade != "tie" or not seat.node.test:
        yield seat.finding("leaf.value", grade, message, chosen=chosen, best=best, scores=scores)
