"""Checking a tree, and diagnosing one that fails."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from attrs import evolve

from treelaws.api.start import EVERY_BEST, Progress, as_rules, start
from treelaws.api.tables import as_dataset
from treelaws.api.trees import AnyTree, flat, loaded
from treelaws.audit.diagnosis import neighbours
from treelaws.audit.dialect import Audit
from treelaws.audit.foreign import ForeignTree
from treelaws.audit.remarks import misshapes
from treelaws.audit.rounding import FLOAT64, UNITS
from treelaws.audit.tree import conforms, judge_tree
from treelaws.audit.walk import Audited
from treelaws.core.dataset import Dataset
from treelaws.core.rules import CART, Rules
from treelaws.core.site import Site
from treelaws.core.summary import Tally
from treelaws.exact.errors import InputError, require
from treelaws.libraries.presets import PRESETS, dialect_of
from treelaws.libraries.weka.dialect import J48
from treelaws.libraries.weka.printed import HEADER, read_weka
from treelaws.render import words
from treelaws.render.findings import worded
from treelaws.render.report import Report
from treelaws.tables.matching import matched_to

COMMON_PRESETS = ("id3", "c45", "cart", "scikit-learn", "scikit-learn-regression")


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
    root = start(data, stated, validation, None if plain else EVERY_BEST)
    site = root.site
    own = matched_to(own, site.data.attributes, site.data.target.attribute)
    audit = _audit(own, site, precision)
    done = judge_tree(audit, on_leaf=root.on_leaf(progress))
    diagnosis = []
    if diagnose and any(map(misshapes, done.remarks)):
        diagnosis = _diagnosis(own, data, root.stated, done, validation, precision)
    nodes = (evolve(node, summary=done.summaries.get(n)) for n, node in enumerate(own.nodes))
    drawn = evolve(own, nodes=nodes, target=site.data.target.attribute)
    findings, notes = tuple(map(worded, done.remarks)), audit.dialect.notes(site.rules)
    return Report(findings, tuple(diagnosis), notes, strict, drawn)


def _audit(tree: ForeignTree, root: Site, precision: str | None) -> Audit:
    unit = UNITS[precision] if precision else getattr(root.rules.dialect, "unit", FLOAT64)
    return Audit(tree, root, dialect_of(root.rules), unit)


def _diagnosis(
    tree: ForeignTree,
    data: Dataset,
    rules: Rules,
    done: Audited,
    validation: Any,
    precision: str | None,
) -> list[str]:
    """Single changes of the rules under which the tree conforms, or failing that other presets."""

    def holds(other: Rules) -> bool:
        with suppress(InputError):
            return conforms(_audit(tree, start(data, other, validation).site, precision))
        return False

    changes: Iterable[Any] = neighbours(tree, rules, done.summaries)
    found = [words.flags(change) for change in changes if holds(evolve(rules, **change))]
    if found or rules.dialect:
        return found
    classes = rules.measure.summary is Tally
    others = (
        name for name in COMMON_PRESETS if (PRESETS[name].measure.summary is Tally) == classes
    )
    return [f"--rules {name}" for name in others if PRESETS[name] != rules and holds(PRESETS[name])]
