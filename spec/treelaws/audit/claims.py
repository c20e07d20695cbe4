"""Judging what a node states of its rows."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import asdict

from treelaws.audit import words
from treelaws.audit.findings import Finding
from treelaws.audit.foreign import Claim
from treelaws.audit.seat import Seat
from treelaws.core.errors import require
from treelaws.core.exact import ZERO, Exact, Logs, near
from treelaws.core.summary import Summary, Tally

QUANTITIES = ("rows", "weight", "error", "impurity", "total", "squares", "low", "high")
BY_CLASS = ("counts", "shares")


def claims_of(summary: Summary) -> list[Claim]:
    """Everything that a summary says."""
    if not isinstance(summary, Tally):
        return [Claim(name, value) for name, value in asdict(summary).items()]
    counts = zip(summary.counts, summary.classes, strict=True)
    return [Claim("rows", summary.rows), *(Claim("counts", *pair) for pair in counts)]


def judge_claims(seat: Seat) -> Iterator[Finding]:
    """A figure within its rounding bound decides nothing, and gets no finding."""
    node, summary = seat.node, seat.rows.summary
    claims: Sequence[Claim] = node.claims
    if node.summary and node.summary != summary:
        claims = [*claims, *claims_of(node.summary)]
    for claim in claims:
        if (right := _truth(claim, seat)) is None or claim.value == right:
            continue
        estimate = Fraction(right.rough[0]) if isinstance(right, Logs) else right
        if abs(claim.value - estimate) > claim.blur + _slack(claim, right, seat):
            what = claim.quantity + (f" of {claim.label}" if claim.label is not None else "")
            stated, true = words.rounded(claim.value, 12), words.rounded(right, 12)
            yield seat.finding(
                "node.counts",
                "violation",
                f"the node gives its {what} as {stated}, and the data give {true}",
                chosen=stated,
                best=(true,),
                scores=(claim.value, right),
            )


def _truth(claim: Claim, seat: Seat) -> Exact | None:
    summary = seat.rows.summary
    if claim.quantity in BY_CLASS:
        require(isinstance(summary, Tally), "the tree counts classes, but the target is a number")
        assert isinstance(summary, Tally)
        count = dict(zip(summary.classes, summary.counts, strict=True)).get(str(claim.label), ZERO)
        return count / summary.weight if claim.quantity == "shares" and count else count
    if claim.quantity == "impurity":
        return seat.rules.measure.impurity(summary) if summary.weight else ZERO
    # A tree grown under another criterion may state figures that this summary does not keep.
    return getattr(summary, claim.quantity, None)


def _slack(claim: Claim, right: Exact, seat: Seat) -> Fraction:
    node, dialect = seat.rows.summary, seat.dialect
    if not node.weight:
        return ZERO
    match claim.quantity:
        case "impurity":
            estimated = Fraction(right.rough[1]) if isinstance(right, Logs) else ZERO
            return estimated + dialect.impurity_slack(node, seat.place, seat.rules)
        case "error":
            return node.weight * dialect.slack(node, (), seat.rules)
        case "total":
            return node.weight * dialect.value_slack(node)
        case "low" | "high":
            return dialect.value_slack(node)
        case _:
            return 4 * dialect.drift(node) * near(right)
