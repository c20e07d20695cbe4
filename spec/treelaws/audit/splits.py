"""Judging a test: by the partition that it makes, and the score of that partition."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import evolve

from treelaws.audit import words
from treelaws.audit.choices import worsening
from treelaws.audit.findings import Finding, Grade, difference
from treelaws.audit.seat import Seat
from treelaws.core.decision import TEXTBOOK, contenders
from treelaws.core.exact import Score, maxima, near
from treelaws.core.rows import PlainRows, Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Presence, Split, Test, Threshold, branch
from treelaws.core.stopping import Stop
from treelaws.core.summary import Summary

ONE_BRANCH = "one branch takes every row"
REASONS = {
    Stop.NO_EXAMPLES: "no row reaches the node",
    Stop.PURE: "the node is pure",
    Stop.DEPTH: "the node is at max_depth",
    Stop.TOO_FEW_ROWS: "the node is too small to split",
    Stop.LOW_IMPURITY: "the impurity is too low",
    Stop.NO_ATTRIBUTES: "every attribute is constant here",
    Stop.NO_SPLIT: "no split is admissible",
    Stop.LOW_GAIN: "the gain is too low",
    Stop.VALIDATION: "the split does worse on the validation rows",
    Stop.PRUNED: "pruning cuts the subtree",
}


def measured(test: Test, rows: Rows, rules: Rules, parts: Sequence[Summary]) -> Split:
    """The split that a test makes here."""
    if rules.missing == "fractional" and None in rows.values(test.attribute):
        plain = PlainRows(rows.sample, rules)
        *taken, untaken = (part.examples for part in rows.sample.divide(test))
        known = plain.summarise([example for part in taken for example in part])
        unknown = plain.summarise(untaken) if untaken else None
        return Split(test, rules.measure, known, tuple(map(plain.summarise, taken)), unknown)
    return Split(test, rules.measure, rows.summary, tuple(parts))


def judge_split(
    seat: Seat, test: Test, parts: Sequence[Summary], right: Sequence[Stop | Split]
) -> Iterator[Finding]:
    """What there is to say of a test, given the right choices before any pre-pruning."""
    rows, rules, chosen = seat.rows, seat.rules, words.question(test)
    if sum(bool(part.weight) for part in parts) < 2:
        yield seat.finding("split.needless", "harmless", ONE_BRANCH, chosen=chosen)
        return
    if fault := _misshapen(test, rows, rules):
        yield seat.finding("split.form", "violation", fault, chosen=chosen, best=_named(right))
        return
    own = measured(test, rows, rules, parts)
    if not any(isinstance(other, Split) and _as_good(own, other, seat) for other in right):
        yield from _not_among_best(seat, own)
    elif len(right) > 1:
        message = f"one of {len(right)} equally good choices"
        yield seat.finding("split.best", "tie", message, chosen=chosen, best=_named(right))
    if rules.pre_pruning and worsening(test, rows, rules, seat.place)[0] > 0:
        yield seat.finding("stop.late", "violation", REASONS[Stop.VALIDATION], chosen=chosen)


def _named(right: Sequence[Stop | Split]) -> tuple[str, ...]:
    named = (words.question(c.test) if isinstance(c, Split) else "a leaf" for c in right)
    return tuple(dict.fromkeys(named))


def _misshapen(test: Test, rows: Rows, rules: Rules) -> str | None:
    if isinstance(test, Threshold | Presence) and rules.missing != "fractional":
        return None
    values = rows.values(test.attribute)
    if None in values and rules.missing == "fractional" and test.missing is not None:
        return "missing values take one branch, where the rules share them among all"
    if isinstance(test, Threshold | Presence):
        return None
    taken = [branch(test, value) for value in values - {None}]
    sizes = sorted(map(taken.count, set(taken)))
    if len(sizes) == 1:
        return None
    if None in values and test.missing not in (None, *taken):
        return "missing values have a branch to themselves beside others"
    if rules.categories == "multiway":
        return (
            "a branch takes several categories, where each has its own" if sizes[-1] > 1 else None
        )
    if len(sizes) > 2:
        return f"{len(sizes)} branches take rows, where the rules split in two"
    if rules.categories == "one-vs-rest" and sizes[0] > 1:
        return "both branches take several categories, where one should stand against the rest"
    return None


def _as_good(own: Split, other: Split, seat: Seat) -> bool:
    if own.test.attribute != other.test.attribute:
        return False
    if own.branches == other.branches:
        return True
    own, steps = evolve(own, penalty=other.penalty), seat.rules.dialect or TEXTBOOK
    same = own.gain == other.gain and own.score == other.score
    return same and steps.admits(own, seat.rows, seat.rules)


def _not_among_best(seat: Seat, own: Split) -> Iterator[Finding]:
    """Each limit that the split passes, and how far it falls short of the best."""
    rows, place, chosen = seat.rows, seat.place, words.question(own.test)
    rules, easy = (evolve(r, pre_pruning=False) for r in (seat.rules, seat.nudged(-1)))

    def barred(by: Rules) -> Iterator[tuple[str, str]]:
        steps = by.dialect or TEXTBOOK
        for stop in steps.stops(rows, by, place):
            yield from [("stop.late", REASONS[stop])] * (stop is not Stop.PURE)
        if not steps.admits(own, rows, by):
            yield "split.size", "a branch is smaller than the rules allow"

    def vetoed(by: Rules) -> Iterator[tuple[str, str]]:
        vetoes = (by.dialect or TEXTBOOK).vetoes(own, rows, by, place)
        return (("stop.late", REASONS[stop]) for stop in vetoes)

    if fault := next(barred(easy), None):
        yield seat.finding(fault[0], "violation", fault[1], chosen=chosen)
    elif not rows.summary.error:
        yield seat.finding("split.needless", "harmless", REASONS[Stop.PURE], chosen=chosen)
    else:
        short = _shortfall(seat, own, rules)
        if short and short.grade == "violation":
            # A better split that floats could bar by its size is no reason to blame this one.
            excused = _shortfall(seat, own, evolve(seat.nudged(1), pre_pruning=False))
            if not excused or excused.grade != "violation":
                short = evolve(short, grade="rounding")
        yield from filter(None, [short])
        if short and short.grade == "violation":
            return
        if fault := next(vetoed(easy), None):
            yield seat.finding(fault[0], "violation", fault[1], chosen=chosen)
        elif fault := next(barred(rules), None) or next(vetoed(rules), None):
            yield seat.finding(fault[0], "rounding", fault[1], chosen=chosen)


def _shortfall(seat: Seat, own: Split, rules: Rules) -> Finding | None:
    rows, steps, name = seat.rows, rules.dialect or TEXTBOOK, own.test.attribute
    best = steps.select(contenders(rows, rules, seat.place), rows, rules)
    attribute = next(a for a in rows.data.attributes if a.name == name)
    top = maxima(steps.candidates(rows, rules, [attribute]), lambda split: split.gain)
    own = evolve(own, penalty=top[0].penalty) if top else own
    if any(_as_good(own, other, seat) for other in best):
        return None

    def finding(
        rule: str, grade: Grade, message: str, scores: tuple[Score, Score] | None
    ) -> Finding:
        chosen = words.question(own.test)
        return seat.finding(rule, grade, message, chosen=chosen, best=_named(best), scores=scores)

    # A split that is admissible only by rounding, or that the dialect does not list, may win.
    unlisted = seat.dialect.partial or not steps.admits(own, rows, rules)
    if not best:
        return (
            None if unlisted else finding("split.best", "violation", REASONS[Stop.NO_SPLIT], None)
        )
    if seat.place.order(rules) and name != best[0].test.attribute:
        return finding("split.order", "violation", "the dictated order tests another first", None)
    slack = seat.dialect.slack(rows.summary, (*own.branches, *best[0].branches), rules)
    if rules.measure.by_ratio:
        if top and difference(own.gain, top[0].gain) > slack:
            message = (
                f"{words.question(top[0].test)} has the attribute's best gain, and stands for it"
            )
            return finding("split.best", "violation", message, (own.gain, top[0].gain))
        slack *= 2 / near(min(own.split_information, best[0].split_information))
    scores, measure = (own.score, best[0].score), "gain ratio" if rules.measure.by_ratio else "gain"
    message = (
        f"the {measure} is {words.rounded(own.score)}, and the best is {words.rounded(scores[1])}"
    )
    gap: Fraction = difference(*scores)
    if gap > 0 or (top and 0 < difference(own.gain, top[0].gain) <= slack):
        return finding("split.best", "rounding" if gap <= slack else "violation", message, scores)
    if unlisted:
        return None
    why = "the average-gain filter or a tie-break" if rules.average_gain else "the dialect"
    return finding("split.best", "violation", f"{message}, but {why} rules this split out", scores)


def lost_rows(seat: Seat, test: Test, parts: Sequence[Summary]) -> Iterator[Finding]:
    """Whether some rows go down no branch."""
    if lost := seat.rows.summary.rows - sum(part.rows for part in parts):
        cells = seat.rows.data.cells[test.attribute]
        values = {cells[example.row] for example in seat.rows.sample.divide(test)[-1].examples}
        listed = ", ".join(sorted("a missing value" if v is None else repr(v) for v in values))
        message = f"no branch takes {listed}, so {words.rounded(lost)} of the rows are lost"
        held = {words.label(cell) for cell in set(cells) if isinstance(cell, str)}
        for value in [v for v in getattr(test, "values", ()) if v not in held][:1]:
            message += f"; the test names {value!r}, which no row has"
        yield seat.finding("rows.lost", "violation", message, chosen=words.question(test))
