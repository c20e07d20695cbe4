"""Making data sets."""

from collections.abc import Collection, Iterable
from typing import Any

from attrs import evolve

from treelaws.api.trees import AnyTree, on_table
from treelaws.audit.foreign import ForeignTree
from treelaws.core.dataset import Attribute, Categorical, Column, Dataset
from treelaws.core.rules import Rules
from treelaws.core.tree import Tree
from treelaws.exact.errors import require
from treelaws.libraries.presets import dialect_of
from treelaws.tables.advice import option
from treelaws.tables.columns import MISSING_MARKERS
from treelaws.tables.frames import sheet_of, vector
from treelaws.tables.reading import Reading, as_in_tree, tested
from treelaws.tables.sheet import Sheet, unused_name


def read_table(
    source: Any,
    target: str | int | None = None,
    *,
    weight: str | int | None = None,
    categorical: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    missing: str | Iterable[str] = MISSING_MARKERS,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    skip_lines: Collection[int] = (),
    header: bool = True,
    drop_unlabelled: bool = False,
    like: Tree | ForeignTree | None = None,
) -> Dataset:
    """A data set from a CSV, TSV or ARFF file, a data frame, an array, records or columns.

    :param source: a path, an open file, ``"example:jeeves"``, or a table in memory.
    :param target: the column to predict. By default the last. A number may be a position.
    :param weight: a column of row weights.
    :param categorical: columns whose numbers are categories.
    :param ignore: columns to leave out.
    :param missing: the texts that mean a missing value.
    :param encoding: the file's encoding. It is never guessed.
    :param separator: the character between cells. By default it is detected.
    :param decimal: the decimal mark, ``"."`` or ``","``. Naming it also admits grouped digits.
    :param skip_lines: lines to pass over, counted from 1.
    :param header: whether the first line names the columns. If not, they are x0, x1, ...
    :param drop_unlabelled: whether rows with no target are passed over, and not refused.
    :param like: a tree whose names, types and target the columns are to take.
    """
    reading = Reading(
        target=target,
        weight=weight,
        categorical=categorical,
        ignore=ignore,
        missing=missing,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        skip_lines=skip_lines,
        header=header,
        drop_unlabelled=drop_unlabelled,
    )
    return reading.dataset(source, ForeignTree.of(like) if like else None)


def from_arrays(
    X: Any,
    y: Any,
    weights: Any = None,
    *,
    categorical: str | Iterable[str] = (),
    missing: str | Iterable[str] = MISSING_MARKERS,
) -> Dataset:
    """A data set with the target ``y``. Its attributes are x0, x1, ... unless X names them."""
    sheet = sheet_of(X)
    target, weight = unused_name("y", sheet.columns), unused_name("weight", sheet.columns)
    columns, declared = {**sheet.columns, target: vector(y)}, dict(sheet.declared)
    require(len(columns[target]) == len(next(iter(columns.values()))), "X and y differ in length")
    if any(issubclass(kind, str) for kind in set(map(type, columns[target]))):
        stated = sheet_of(y.to_frame()).declared.values() if hasattr(y, "to_frame") else ()
        declared[target] = evolve(next(iter(stated), Categorical(target, ())), name=target)
    columns |= {} if weights is None else {weight: vector(weights)}
    reading = Reading(
        target=target,
        weight=None if weights is None else weight,
        categorical=categorical,
        missing=missing,
    )
    return reading.dataset(evolve(sheet, columns=columns, declared=declared))


def as_dataset(data: Any, like: ForeignTree | None = None, rules: Rules | None = None) -> Dataset:
    """The data set, read if need be, with the columns and types that a tree gives it."""
    if not isinstance(data, Dataset):
        drops = rules is not None and dialect_of(rules).drops_unlabelled
        return Reading(drop_unlabelled=drops).dataset(data, like)
    if like is None:
        return data
    reader, names = Reading(missing=()).reader(sheet_of(data)), data.cells

    def retyped(column: Column, kind: Attribute | None) -> Column:
        same = kind is None or kind == column.attribute
        return column if same else reader.column(column.name, kind)

    require(
        data.target.name not in tested(like),
        f"the tree tests {data.target.name!r}: name the target with {option('target')}",
    )
    held = {column.name: column for column in data.columns}
    columns = (retyped(held[name], kind) for name, kind in as_in_tree(like, names, names).items())
    stated = None if isinstance(like.target, str) else like.target
    return Dataset(columns, retyped(data.target, stated), data.weights)


def sheet_and_reading(data: Any) -> tuple[Sheet, Reading]:
    """A table as its source holds it, and how it is read if nothing is said."""
    reading = Reading(target=data.target.name) if isinstance(data, Dataset) else Reading()
    return reading.sheet(data), reading


def tree_and_table(
    tree: AnyTree, data: Any, target: str | int | None = None, weight: str | int | None = None
) -> tuple[Tree | ForeignTree, Any]:
    """The tree, read with the table's help, and the table, which is not read twice."""
    sheet, reading = sheet_and_reading(data)
    reading = evolve(reading, target=reading.target if target is None else target, weight=weight)
    return on_table(tree, sheet, reading), data if isinstance(data, Dataset) else sheet
