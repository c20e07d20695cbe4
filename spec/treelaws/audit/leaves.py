"""Judging a leaf: its stop, and its answer."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from treelaws.audit.choices import as_chosen, choices
from treelaws.audit.pruned import judge_cut
from treelaws.audit.remarks import GRADES, ALeaf, Cause, Grade, Remark
from treelaws.audit.rounding import drift, value_error
from treelaws.audit.visit import Visit
from treelaws.core.decision import compete
from treelaws.core.predict import mean_loss
from treelaws.core.site import Site
from treelaws.core.splits import Split
from treelaws.core.stops import NoSplit, Pruned, Stop
from treelaws.core.summary import Medians, Summary, Tally
from treelaws.exact.logs import difference
from treelaws.exact.numbers import ZERO


def judge_stop(visit: Visit) -> Remark | None:
    """The mildest remark on the leaf's stop, of all the ways that it may have been decided."""
    remarks = []
    for site in visit.audit.dialect.narrowed(visit.site, None):
        right = list(choices(site))
        splits = [choice for choice in right if isinstance(choice, Split)]
        if len(splits) < len(right):
            return None
        here = visit.at(site)
        remark = judge_cut(here) if site.rules.pruning else _early_stop(here, splits)
        if remark is None:
            return None
        remarks.append(remark)
    return min(remarks, key=_severity)


def _severity(remark: Remark) -> tuple[int, Fraction]:
    assert remark.scores
    return -GRADES.index(remark.grade), difference(*remark.scores)


def _early_stop(visit: Visit, right: Sequence[Split]) -> Remark:
    """The remark on a leaf where every right choice is a split."""
    excused = any(isinstance(choice, Stop) for choice in choices(visit.audit.stricter(visit.site)))
    grade: Grade = "rounding" if excused else "violation"
    scores = (ZERO, right[0].gain)
    return visit.remark("stop.early", grade, Cause.NO_STOP_HOLDS, ALeaf(), as_chosen(right), scores)


def judge_case(visit: Visit) -> Remark | None:
    """Whether the stop case that the leaf states is one that holds."""
    stated = visit.node.stop
    if stated is None or stated in _cases(visit.site):
        return None
    return visit.remark("stop.case", "violation", Cause.FALSE_STOP, stated, stop=stated)


def _cases(site: Site) -> Iterator[Stop]:
    if site.rules.pruning:
        yield Pruned()
    yield from site.steps.stops(site)
    decision = compete(site)
    if not decision.best:
        yield NoSplit()
    for split in decision.best:
        yield from site.steps.vetoes(site, split)
    yield from (own for own in (*decision.outcomes, *choices(site)) if isinstance(own, Stop))


def judge_answer(visit: Visit) -> Iterator[Remark]:
    """Whether the node's answer, if it gives one, has the least error."""
    given, node = visit.node.answer, visit.site.own_or_parent
    if given is None or (given,) == node.answers:
        return
    if isinstance(node, Tally):
        remark = _judge_class(visit, str(given), node)
    else:
        remark = _judge_number(visit, Fraction(given), node)
    if remark.grade != "tie" or not visit.node.test:
        yield remark


def _judge_class(visit: Visit, given: str, node: Tally) -> Remark:
    weight = dict(zip(node.classes, node.counts, strict=True)).get(given, ZERO)
    scores = (weight, max(node.counts))
    grade = _grade(scores[1] - weight, 2 * drift(node, visit.audit.unit) * node.weight)
    remark = visit.remark(
        "leaf.value", grade, Cause.CLASS_WEIGHT, given, node.answers, scores, weight=node.weight
    )
    return remark if visit.site.summary.weight else remark.qualified(Cause.IN_EMPTY_NODE)


def _judge_number(visit: Visit, given: Fraction, node: Summary) -> Remark:
    site, cause, right = visit.site, Cause.MEAN, Fraction(node.answers[0])
    if isinstance(node, Medians):
        cause, right = Cause.MEDIAN, min(max(given, node.low), node.high)
    grade = _grade(abs(right - given), value_error(node, visit.audit.unit))
    if cause is Cause.MEDIAN and grade == "violation" and site.summary.weight:
        # Rounded weights can tip the half-way point, at next to no cost in error.
        excess = mean_loss(Medians, [given] * len(site.sample.rows), site.sample.examples)
        grade = _grade(excess - node.error / node.weight, visit.audit.gain_error(site))
    return visit.remark("leaf.value", grade, cause, given, [right], (given, right))


def _grade(gap: Fraction, error: Fraction) -> Grade:
    if not gap:
        return "tie"
    return "rounding" if gap <= error else "violation"
