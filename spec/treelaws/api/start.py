"""The root of any piece of work: its rules, its rows and its place."""

from collections.abc import Callable
from typing import Any

from attrs import evolve, frozen

from treelaws.api.tables import as_dataset
from treelaws.audit.foreign import ForeignNode, ForeignTree
from treelaws.audit.rounding import dialect_of
from treelaws.core.dataset import Dataset
from treelaws.core.errors import require
from treelaws.core.place import Place
from treelaws.core.rows import PlainRows, Rows, Sample, prepared
from treelaws.core.rules import Rules
from treelaws.core.summary import Summary
from treelaws.formats.rules_file import rules_from_json
from treelaws.screen.rows import screened

Progress = Callable[[float], None]
"""Called with each further share of the work that is done."""


@frozen
class Start:
    """``stated`` is the rules as a tree records them, and ``rules`` as they apply to these rows."""

    stated: Rules
    rules: Rules
    rows: Rows
    place: Place

    def on_leaf(self, progress: Progress | None) -> Callable[[Summary], None] | None:
        whole = float(self.rows.summary.rows)
        return progress and (lambda summary: progress(float(summary.rows) / whole))


def as_rules(rules: Any) -> Rules:
    """Rules given as such, by a preset's name, or as a rules file's JSON."""
    require(
        not hasattr(rules, "__array__") and not isinstance(rules, list),
        "these are not rules: for X and y, use from_arrays(X, y)",
    )
    return rules if isinstance(rules, Rules) else rules_from_json(rules)


def needs_validation(rules: Rules) -> bool:
    return rules.pre_pruning or any(method.validates for method in rules.pruning)


def start(data: Any, rules: Rules, validation: Any, plain: bool, ties: bool = True) -> Start:
    """A validation table that no pruning method uses asks for pre-pruning."""
    if validation is not None and not needs_validation(rules):
        rules = evolve(rules, pre_pruning=True)
    require(
        validation is not None or not needs_validation(rules),
        "these rules prune against a validation table: give it with --validation",
    )
    dialect = dialect_of(rules)
    data = prepared(dialect.seen(as_dataset(data, None, rules)), rules)
    rows = PlainRows(Sample.of(data), rules) if plain else screened(data, rules, ties)
    place = Place(validation=None if validation is None else held_out(validation, data, rules))
    return Start(rules, dialect.settled(rules, rows.summary), rows, place)


def held_out(validation: Any, data: Dataset, rules: Rules) -> Sample:
    """The validation rows, read as the training rows were."""
    return Sample.of(dialect_of(rules).seen(as_dataset(validation, shaped_like(data))))


def shaped_like(data: Dataset) -> ForeignTree:
    """A tree that says only what the columns of this data set are."""
    return ForeignTree([ForeignNode(answer="")], None, data.attributes, data.target.attribute)
