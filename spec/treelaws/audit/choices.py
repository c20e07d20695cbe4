"""The right choices at a node, with the ties that only validation rows or floats tell apart."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from attrs import evolve

from treelaws.audit.rounding import Dialect
from treelaws.core.dataset import Answer
from treelaws.core.decision import contenders, decide
from treelaws.core.exact import exact
from treelaws.core.place import Place
from treelaws.core.rows import PlainRows, Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Split, Subset, Test, Threshold, arity
from treelaws.core.stopping import Stop
from treelaws.core.summary import Medians, Summary


def choices(rows: Rows, rules: Rules, place: Place) -> Iterator[Stop | Split]:
    """The decision, with each best split in every form that sends validation rows differently."""
    if not place.validation:
        yield from decide(rows, rules, place)
        return
    for choice in decide(rows, evolve(rules, pre_pruning=False), place):
        if isinstance(choice, Stop):
            yield choice
            continue
        for test in _forms(choice, rows, rules, place):
            least, most = worsening(test, rows, rules, place) if rules.pre_pruning else (0, 0)
            yield from [evolve(choice, test=test)] * (least <= 0) + [Stop.VALIDATION] * (most > 0)


def _forms(split: Split, rows: Rows, rules: Rules, place: Place) -> Iterator[Test]:
    assert place.validation
    test, here = split.test, rows.values(split.test.attribute)
    held_out = PlainRows(place.validation, rules).values(test.attribute) - here
    forms = [test]
    if isinstance(test, Threshold) and split.gap and rules.thresholds == "midpoint":
        low, high = map(exact, split.gap)
        inside = sorted(v for v in map(exact, held_out - {None}) if low < v < high)
        forms += [evolve(test, threshold=v) for v in [low, *inside] if inside]
    elif isinstance(test, Subset) and (unseen := sorted(held_out - {None})):
        forms.append(evolve(test, values=(*test.values, *unseen)))
    yield from forms
    if None in held_out and rules.missing == "each-side" and test.missing is None:
        for form in forms:
            yield from (evolve(form, missing=k) for k in range(arity(form)))  # type: ignore[arg-type]


def answers(summary: Summary, place: Place) -> Sequence[Answer]:
    """The right answers among which the validation rows find the worst and the best."""
    own = place.informant(summary)
    if isinstance(own, Medians) and place.validation:
        held_out = {Fraction(example.target) for example in place.validation.examples}
        return [*own.answers, own.low, own.high, *(y for y in held_out if own.low < y < own.high)]
    return own.answers


def worsening(test: Test, rows: Rows, rules: Rules, place: Place) -> tuple[Fraction, Fraction]:
    """The least and the most that a split adds to the validation loss, over tied answers."""
    node, parts = rows.summary, [part.summary for part in rows.partition(test)]
    *below, untaken = place.below(test, node, parts, rules)
    own = [untaken.loss(node, a) - place.loss(node, a) for a in answers(node, place)]
    losses = [[p.loss(s, a) for a in answers(s, p)] for p, s in zip(below, parts, strict=True)]
    return sum(map(min, losses), min(own)), sum(map(max, losses), max(own))


def rough_choices(rows: Rows, rules: Rules, place: Place, dialect: Dialect) -> list[Stop | Split]:
    """The right choices, and those that the library's floats could take for right."""
    rows = PlainRows(rows.sample, rules)
    hard, easy = (dialect.nudged(rules, rows, place, sign) for sign in (1, -1))
    found = list(choices(rows, hard, place))
    if next(dialect.stops(rows, easy, place), None):
        return found
    best = next((choice for choice in found if isinstance(choice, Split)), None)
    splits = list(contenders(rows, easy, place))
    if best is None and (sure := dialect.select(contenders(rows, hard, place), rows, hard)):
        best = sure[0]
    for split in splits:
        parts = (*split.branches, *(best.branches if best else ()))
        close = best is None or split.gain + dialect.slack(rows.summary, parts, rules) >= best.gain
        if close and not next((easy.dialect or dialect).vetoes(split, rows, easy, place), None):
            found.append(split)
    return found


def distinct(found: Sequence[Stop | Split], rows: Rows, place: Place) -> list[Stop | Split]:
    """One choice for each different future: one stop, and one test for each partition."""
    if len(found) == 1:
        return list(found)
    samples = [rows.sample, *filter(None, [place.validation])]

    def future(choice: Stop | Split) -> object:
        if isinstance(choice, Stop):
            return None
        divided = [sample.divide(choice.test) for sample in samples]
        parts = [
            tuple(tuple(e.row for e in s.examples) for s in p) for p in zip(*divided, strict=True)
        ]
        return frozenset(parts[:-1]), parts[-1]

    firsts: dict[object, Stop | Split] = {}
    for choice in found:
        firsts.setdefault(future(choice), choice)
    return list(firsts.values())
