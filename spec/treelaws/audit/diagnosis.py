"""Diagnosis: the neighbouring rules under which a faulty tree would be right."""

from collections.abc import Iterator, Mapping
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from math import floor
from typing import Any

from attrs import evolve

from treelaws.audit import words
from treelaws.audit.foreign import ForeignTree
from treelaws.core.exact import ZERO, near
from treelaws.core.impurity import CRITERIA, decrease
from treelaws.core.rules import CATEGORIES, MISSING, ZERO_GAIN, Rules
from treelaws.core.summary import Summary, Tally


def neighbours(
    tree: ForeignTree, rules: Rules, summaries: Mapping[int, Summary]
) -> Iterator[tuple[str, Rules]]:
    """Rules one change away, each with the options that make it. Limits are read off the tree."""
    classes = rules.measure.summary is Tally
    branches = {
        number: [summaries[child] for child in node.children if summaries[child].weight]
        for number, node in enumerate(tree.nodes)
        if node.children
    }
    real = {number: parts for number, parts in branches.items() if len(parts) > 1}
    gains = (decrease(rules.measure.impurity, summaries[n], parts) for n, parts in real.items())
    least = near(min(gains, default=ZERO))
    changes: dict[str, list[Any]] = {
        "zero_gain": [*ZERO_GAIN],
        "criterion": [name for name, c in CRITERIA.items() if (c.summary is Tally) == classes],
        "categories": [*CATEGORIES],
        "missing": [*MISSING[:2]] * (rules.missing != "refuse"),
        "max_depth": [max(len(path) for _, path in tree.paths())] * bool(real),
        "min_split": [floor(min((summaries[n].rows for n in real), default=rules.min_split))],
        "min_leaf": [
            floor(min((p.rows for ps in real.values() for p in ps), default=rules.min_leaf))
        ],
        "min_gain": [Fraction(Context(3, ROUND_FLOOR).divide(least.numerator, least.denominator))],
    }
    for name, values in changes.items():
        for value in values:
            if value != getattr(rules, name):
                text = words.spell(value) if isinstance(value, Fraction) else value
                yield f"--{name.replace('_', '-')} {text}", evolve(rules, **{name: value})
    if rules.pruning:
        yield "--prune none", evolve(rules, pruning=())
