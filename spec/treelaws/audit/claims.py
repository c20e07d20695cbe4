"""Judging what a node states of its rows."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import get_args

from attrs import asdict, fields
from toolz import concat, unique

from treelaws.audit.foreign import Claim
from treelaws.audit.remarks import Cause, Grade, Remark
from treelaws.audit.rounding import value_error
from treelaws.audit.visit import Visit
from treelaws.core.summary import Summary, Tally
from treelaws.exact.errors import InputError
from treelaws.exact.logs import Exact, Logs
from treelaws.exact.numbers import ONE, ZERO

LAST_DIGIT = Fraction(1, 200)
"""A figure may be rounded to two decimals or five digits. A wider blur is reported where used."""

BY_CLASS = ("counts", "shares")
_HELD = (own.name for kind in get_args(Summary) if kind is not Tally for own in fields(kind))
QUANTITIES = tuple(unique(["rows", "weight", "error", "impurity", *_HELD]))


def claims_of(summary: Summary) -> list[Claim]:
    """Everything that a summary says."""
    if not isinstance(summary, Tally):
        return [Claim(name, value) for name, value in asdict(summary, recurse=False).items()]
    counts = zip(summary.counts, summary.classes, strict=True)
    return [Claim("rows", summary.rows), *(Claim("counts", *pair) for pair in counts)]


def judge_claims(visit: Visit) -> Iterator[Remark]:
    """A figure within its rounding bound decides nothing, and gets no remark."""
    node = visit.node
    claims: Sequence[Claim] = node.claims
    if node.summary and node.summary != visit.site.summary:
        claims = [*claims, *claims_of(node.summary)]
    for claim in claims:
        if (right := _truth(claim, visit)) is None or claim.value == right:
            continue
        (stated, _), (true, uncertainty) = _estimate(claim.value), _estimate(right)
        beyond = abs(stated - true) - uncertainty - _error(claim, true, visit)
        if beyond > min(claim.blur, max(LAST_DIGIT, abs(true) * LAST_DIGIT**2)):
            grade: Grade = "rounding" if beyond <= claim.blur else "violation"
            own, scores = claim.value, (claim.value, right)
            yield visit.remark(
                "node.counts", grade, Cause.FALSE_FIGURE, own, [right], scores, claim=claim
            )


def _estimate(x: Exact) -> tuple[Fraction, Fraction]:
    """A fraction near the number, and how far from it that may be."""
    if not isinstance(x, Logs):
        return x, ZERO
    value, error = x.rough
    return (Fraction(value), Fraction(error)) if error < math.inf else x.estimate(40)


def _truth(claim: Claim, visit: Visit) -> Exact | None:
    site, summary = visit.site, visit.site.summary
    if claim.quantity == "shares" and summary.weight:
        summary = visit.audit.dialect.answering(site)
    if claim.quantity in BY_CLASS:
        if not isinstance(summary, Tally):
            raise InputError("the tree counts classes, but the target is a number")
        count = dict(zip(summary.classes, summary.counts, strict=True)).get(str(claim.label), ZERO)
        return count / summary.weight if claim.quantity == "shares" and count else count
    if claim.quantity == "impurity":
        return site.rules.measure.impurity(summary) if summary.weight else ZERO
    # A tree grown under another criterion may state figures that this summary does not keep.
    return getattr(summary, claim.quantity, None)


def _error(claim: Claim, right: Fraction, visit: Visit) -> Fraction:
    site, node, audit = visit.site, visit.site.summary, visit.audit
    if not node.weight:
        return ZERO
    match claim.quantity:
        case "impurity":
            return audit.dialect.impurity_error(site, audit.floats)
        case "error":
            dearest = max(concat(node.losses), default=ONE) if isinstance(node, Tally) else ONE
            return node.weight * audit.gain_error(site) * dearest
        case "shares":  # One may be found as 1 less the others, or be bounded by the parent's.
            return 4 * audit.floats.drift(site.parent or node)
        case "total":
            return node.weight * value_error(node, audit.floats)
        case "low" | "high":
            return value_error(node, audit.floats)
        case _:
            return 4 * audit.floats.drift(node) * abs(right)
