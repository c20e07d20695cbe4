"""Predicting, and scoring predictions."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from attrs import evolve, frozen

from treelaws.api.tables import as_dataset, tree_and_table
from treelaws.api.trees import AnyTree, flat, on_table
from treelaws.audit.foreign import ForeignTree
from treelaws.core import predict as core
from treelaws.core.dataset import Answer, Attribute, Categorical, Column, Dataset, Numeric, Row
from treelaws.core.rules import CART
from treelaws.core.sample import Sample
from treelaws.core.summary import Moments, Tally
from treelaws.core.tree import Tree
from treelaws.exact.errors import InputError, require
from treelaws.libraries.presets import dialect_of
from treelaws.tables.labels import label
from treelaws.tables.matching import matched_to
from treelaws.tables.reading import Reading, query_columns
from treelaws.tables.sheet import Sheet

FRACTIONAL = re.compile(r"-?[0-9]+[./][0-9e+-]+")


@frozen
class Query:
    """Rows to predict, read as a tree's types, with their targets if the table has them."""

    tree: Tree | ForeignTree
    sheet: Sheet
    rows: Sequence[Row]
    truth: Column | None

    @staticmethod
    def of(tree: AnyTree, table: Any, reading: Reading) -> "Query":
        sheet = reading.sheet(table)
        own = _with_target(flat(tree := on_table(tree, sheet, reading)))
        columns, truth = query_columns(sheet, reading, own)
        size = len(next(iter(sheet.columns.values())))
        if own.rules and own.rules.dialect:
            unlabelled = Dataset(columns, Column(Numeric(""), [0] * size))
            columns = list(dialect_of(own.rules).seen(unlabelled).columns)
        rows = [{column.name: column.cells[row] for column in columns} for row in range(size)]
        if isinstance(tree, Tree):
            return Query(tree, sheet, rows, truth)
        assert not isinstance(own.target, str)
        target = truth.attribute if truth else own.target
        return Query(matched_to(own, [c.attribute for c in columns], target), sheet, rows, truth)

    def answers(self) -> list[Answer]:
        if isinstance(tree := self.tree, Tree):
            return [core.predict(tree, row) for row in self.rows]
        answers, dialect = [], dialect_of(tree.rules or CART)
        ends = (dialect.end(tree, row) for row in self.rows)
        for row, end in enumerate(ends):
            if omitted := tree.nodes[end].omits:
                where = self.sheet.where(row)
                raise InputError(f"{where} ends at node {end}, whose {omitted} is not given")
            if (answer := tree.nodes[end].answer) is None:
                raise InputError(
                    f"no branch of node {end} takes {self.sheet.where(row)}, "
                    "and the tree has no summary there to answer from"
                )
            answers.append(answer)
        return answers

    def shares(self) -> list[Mapping[str, Fraction]]:
        if not isinstance(tree := self.tree, Tree):
            raise InputError("class shares need a summary at every node, which this tree lacks")
        require(isinstance(tree.target, Categorical), "a regression tree has no class shares")
        return [core.class_shares(tree, row) for row in self.rows]


def predict(tree: AnyTree, table: Any) -> list[Answer]:
    """The class or the number for each row. The table may be anything that ``read_table`` takes."""
    return Query.of(tree, table, Reading()).answers()


def class_shares(tree: AnyTree, table: Any) -> list[Mapping[str, Fraction]]:
    """For each row, the chance of each class."""
    return Query.of(tree, table, Reading()).shares()


def accuracy(tree: AnyTree, data: Any) -> Fraction:
    """The share of the weight whose class the tree predicts."""
    return _score(tree, data, Categorical)


def mean_squared_error(tree: AnyTree, data: Any) -> Fraction:
    """The weighted mean of the squared errors of the tree's predictions."""
    return _score(tree, data, Numeric)


def scored(answers: Sequence[Answer], data: Dataset) -> Fraction:
    """The accuracy for classes, and the mean squared error for numbers."""
    given, truth = [answers[row] for row in data.rows], Sample.of(data).examples
    if isinstance(data.target.attribute, Numeric):
        return core.mean_loss(Moments.over((), data.target.attribute), given, truth)
    return 1 - core.mean_loss(Tally.of(), given, truth)


def _score(tree: AnyTree, data: Any, kind: type[Attribute]) -> Fraction:
    tree, data = tree_and_table(tree, data)
    own = _with_target(flat(tree), kind)
    require(isinstance(own.target, kind), "accuracy is for classes, and squared error for numbers")
    data = as_dataset(data, own)
    query = Query.of(
        tree if isinstance(tree, Tree) else own, data, Reading(target=data.target.name, missing=())
    )
    return scored(query.answers(), data)


def _with_target(tree: ForeignTree, otherwise: type[Attribute] | None = None) -> ForeignTree:
    """The tree with a kind of target. With nothing else to go by, only a fraction is no class."""
    if not isinstance(tree.target, str | None):
        return tree
    answers = sorted({label(node.answer) for node in tree.nodes if node.answer is not None})
    numeric = otherwise is Numeric if otherwise else any(map(FRACTIONAL.fullmatch, answers))
    numeric = tree.rules.measure.summary is not Tally if tree.rules else numeric
    name = tree.target or ""
    return evolve(tree, target=Numeric(name) if numeric else Categorical(name, answers))
