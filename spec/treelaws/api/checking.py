"""Checking a tree, and diagnosing one that fails."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import evolve

from treelaws.api.start import Progress, Start, as_rules, start
from treelaws.api.tables import as_dataset
from treelaws.api.trees import AnyTree, flat, loaded
from treelaws.audit.diagnosis import neighbours
from treelaws.audit.foreign import ForeignTree, respelt
from treelaws.audit.rounding import UNITS, dialect_of
from treelaws.audit.seat import Seat
from treelaws.audit.walk import Audited
from treelaws.audit.whole import audit, conforms, misshapes
from treelaws.core.dataset import Dataset
from treelaws.core.errors import InputError, require
from treelaws.core.rules import CART, Rules
from treelaws.core.summary import Tally
from treelaws.dialects.presets import PRESETS
from treelaws.dialects.weka import J48
from treelaws.dialects.weka_text import HEADER, read_weka
from treelaws.formats.report import Report


def check(
    tree: AnyTree,
    data: Any,
    rules: Rules | str | None = None,
    *,
    validation: Any = None,
    strict: bool = False,
    precision: str | None = None,
    diagnose: bool = True,
    plain: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Whether the tree is one that the rules permit on this data, and if not why not.

    :param tree: a tree, a nested dict, a file of either, or the text that Weka's J48 or Id3 prints.
    :param rules: by default those that the tree records or its format implies, else ``CART``.
    :param strict: whether a difference of rounding is a violation.
    :param precision: the learner's numbers: ``float64`` (the default), ``float32`` or ``exact``.
    :param diagnose: whether to try neighbouring rules on a tree that fails.
    """
    require(precision in (None, *UNITS), f"precision must be one of {', '.join(UNITS)}")
    tree = loaded(tree)
    if isinstance(tree, str) and HEADER.search(tree := tree.replace("\r\n", "\n")):
        tree = read_weka(tree, data := as_dataset(data, None, J48))
    own = flat(tree)
    stated = as_rules(rules or own.rules or CART)
    data = as_dataset(data, own, stated)
    if own.unchecked:
        stated = evolve(stated, missing="each-side")
    root = start(data, stated, validation, plain)
    own = respelt(own, root.rows.data.attributes, root.rows.data.target.attribute)
    seat = _seat(own, root, precision)
    done = audit(seat, on_leaf=root.on_leaf(progress))
    misgrown = any(map(misshapes, done.findings))
    diagnosis = (
        _diagnosis(own, data, root, done, validation, precision) if diagnose and misgrown else ()
    )
    nodes = (evolve(node, summary=done.summaries.get(n)) for n, node in enumerate(own.nodes))
    drawn = evolve(own, nodes=nodes, target=root.rows.data.target.attribute)
    return Report(done.findings, tuple(diagnosis), seat.dialect.notes(), strict, drawn)


def _seat(tree: ForeignTree, root: Start, precision: str | None) -> Seat:
    dialect = dialect_of(root.rules)
    dialect = evolve(dialect, unit=UNITS[precision]) if precision else dialect
    return Seat(tree, root.rules, dialect, root.rows, root.place)


def _diagnosis(
    tree: ForeignTree,
    data: Dataset,
    root: Start,
    done: Audited,
    validation: Any,
    precision: str | None,
) -> Iterator[str]:
    """Single changes of the rules under which the tree conforms, or failing that other presets."""

    def holds(rules: Rules) -> bool:
        with suppress(InputError):
            return conforms(_seat(tree, start(data, rules, validation, plain=False), precision))
        return False

    rules = root.stated
    found = [words for words, other in neighbours(tree, rules, done.summaries) if holds(other)]
    yield from found
    for name in (
        ()
        if found or rules.dialect
        else ("id3", "c45", "cart", "scikit-learn", "scikit-learn-regression")
    ):
        other = PRESETS[name]
        if other != rules and (other.measure.summary is Tally) == (rules.measure.summary is Tally):
            yield from [f"--rules {name}"] * holds(other)
