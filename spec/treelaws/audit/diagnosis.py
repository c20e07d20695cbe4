"""Diagnosis: the neighbouring rules under which a faulty tree might be right."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from math import floor
from typing import TypeAlias

from toolz import concat

from treelaws.audit.foreign import ForeignTree
from treelaws.core.impurity import CRITERIA, decrease
from treelaws.core.rules import CATEGORIES, ZERO_GAIN, Rules
from treelaws.core.summary import Summary, Tally
from treelaws.exact.logs import near
from treelaws.exact.numbers import ZERO

Change: TypeAlias = Mapping[str, object]
"""New values for some fields of the rules."""


def neighbours(
    tree: ForeignTree, rules: Rules, summaries: Mapping[int, Summary]
) -> Iterator[Change]:
    """Each change of one field. Limits are read off the tree."""
    classes = rules.measure.summary is Tally
    branches = {
        number: [summaries[child] for child in node.children if summaries[child].weight]
        for number, node in enumerate(tree.nodes)
    }
    real = {number: parts for number, parts in branches.items() if len(parts) > 1}
    gains = (decrease(rules.measure.impurity, summaries[n], parts) for n, parts in real.items())
    least = near(min(gains, default=ZERO))
    values: dict[str, Sequence[object]] = {
        "zero_gain": ZERO_GAIN,
        "criterion": [name for name, c in CRITERIA.items() if (c.summary is Tally) == classes],
        "categories": CATEGORIES,
        "missing": () if rules.missing == "refuse" else ("each-side", "fractional"),
        "max_depth": [max(len(path) for _, path in tree.trails())] if real else [],
        "min_split": [floor(min((summaries[n].rows for n in real), default=rules.min_split))],
        "min_leaf": [floor(min((p.rows for p in concat(real.values())), default=rules.min_leaf))],
        "min_gain": [Fraction(Context(3, ROUND_FLOOR).divide(least.numerator, least.denominator))],
        "pruning": [()],
    }
    for name, own in values.items():
        yield from ({name: value} for value in own if value != getattr(rules, name))
