"""Predicting, and scoring predictions."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from attrs import evolve, frozen

from treelaws.api.tables import as_dataset
from treelaws.api.trees import AnyTree, flat
from treelaws.audit import words
from treelaws.audit.foreign import ForeignTree, respelt
from treelaws.audit.rounding import Dialect
from treelaws.core import predict as core
from treelaws.core.dataset import Answer, Categorical, Column, Dataset, Numeric
from treelaws.core.errors import InputError, require
from treelaws.core.summary import Tally
from treelaws.core.tree import Tree
from treelaws.formats.sheet import Sheet
from treelaws.formats.table import Reading, query_columns


@frozen
class Query:
    """Rows to predict, read as a tree's types, with their targets if the table has them."""

    tree: Tree | ForeignTree
    sheet: Sheet
    rows: Sequence[core.Row]
    truth: Column | None

    @staticmethod
    def of(tree: AnyTree, table: Any, reading: Reading) -> "Query":
        own, sheet = flat(tree), reading.sheet(table)
        columns, truth = query_columns(sheet, reading, own)
        size = len(next(iter(sheet.columns.values())))
        if own.rules and isinstance(own.rules.dialect, Dialect):
            unlabelled = Dataset(columns, Column(Numeric(""), [0] * size))
            columns = list(own.rules.dialect.seen(unlabelled).columns)
        rows = [{column.name: column.cells[row] for column in columns} for row in range(size)]
        spelt = tree if isinstance(tree, Tree) else respelt(own, [c.attribute for c in columns])
        return Query(spelt, sheet, rows, truth)

    def answers(self) -> list[Answer]:
        if isinstance(tree := self.tree, Tree):
            return [core.predict(tree, row) for row in self.rows]
        answers: list[Answer] = []
        for row, end in enumerate(map(tree.end, self.rows)):
            if (answer := tree.nodes[end].answer) is None:
                raise InputError(
                    f"no branch of node {end} takes {self.sheet.where(row)}, "
                    "and the tree has no summary there to answer from"
                )
            numeric = isinstance(tree.target, Numeric) or (
                tree.rules and tree.rules.measure.summary is not Tally
            )
            classes = isinstance(tree.target, Categorical) or (tree.rules and not numeric)
            answers.append(
                words.number_of(answer) if numeric else words.label(answer) if classes else answer
            )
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
    data = as_dataset(data, flat(tree))
    return scored(predict(tree, data), data, classes=True)


def mean_squared_error(tree: AnyTree, data: Any) -> Fraction:
    """The weighted mean of the squared errors of the tree's predictions."""
    data = as_dataset(data, flat(tree))
    return scored(predict(tree, data), data, classes=False)


def scored(answers: Sequence[Answer], data: Dataset, classes: bool) -> Fraction:
    """The accuracy, or else the mean squared error, on the rows that take part."""
    own, truth = [answers[row] for row in data.rows], list(map(data.example, data.rows))
    if classes:
        spelt = [evolve(e, target=words.spelling(words.label(e.target))) for e in truth]
        return core.accuracy([words.spelling(words.label(answer)) for answer in own], spelt)
    require(isinstance(data.target.attribute, Numeric), "a squared error needs a numeric target")
    return core.mean_squared_error(list(map(words.number_of, own)), truth)
