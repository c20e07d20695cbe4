"""From any source to a data set: which column is what."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Any, cast

from attrs import evolve, field, frozen
from toolz import concat

from treelaws.audit.foreign import ForeignTree
from treelaws.core.dataset import Attribute, Categorical, Column, Dataset, Numeric
from treelaws.core.routing import Presence, Threshold, surrogates_of
from treelaws.exact.errors import InputError, require
from treelaws.exact.numbers import Number
from treelaws.tables.advice import option
from treelaws.tables.arff import START, read_arff
from treelaws.tables.columns import MISSING_MARKERS, ColumnReader
from treelaws.tables.delimited import read_delimited
from treelaws.tables.frames import sheet_of
from treelaws.tables.likely_mistakes import likely_mistakes, refuse_data_as_header
from treelaws.tables.matching import compares
from treelaws.tables.sheet import Sheet, find, named, warn
from treelaws.tables.sources import table_text


def _names(names: str | int | Iterable[str | int]) -> tuple[str, ...]:
    return tuple(
        map(str, names if isinstance(names, Iterable) and not isinstance(names, str) else [names])
    )


def _given(name: str | int | None) -> str | int | None:
    return None if name == "" else name


def _each_named(listed: Iterable[str], names: Collection[str]) -> list[str]:
    """The columns of these names. A name that is no column's may list several, with commas."""
    parts = ([name] if find(name, names) else name.split(",") for name in listed)
    return [named(name, names) for name in concat(parts)]


@frozen(kw_only=True)
class Reading:
    """How to read a table. :func:`treelaws.read_table` describes each field."""

    target: str | int | None = field(default=None, converter=_given)
    weight: str | int | None = field(default=None, converter=_given)
    categorical: tuple[str, ...] = field(default=(), converter=_names)
    ignore: tuple[str, ...] = field(default=(), converter=_names)
    missing: tuple[str, ...] = field(default=MISSING_MARKERS, converter=_names)
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    skip_lines: Collection[int] = ()
    header: bool = True
    drop_unlabelled: bool = False
    held_out: bool = False
    """Whether it is a validation table, which may have categories that its tree does not list."""

    def sheet(self, source: Any) -> Sheet:
        require(self.decimal in (None, ".", ","), "the decimal mark is a point or a comma")
        if isinstance(source, Sheet):
            return source
        if not (isinstance(source, str | os.PathLike) or hasattr(source, "readline")):
            return sheet_of(source)
        text, skip = table_text(source, self.encoding), set(self.skip_lines)
        if START.match(text):
            return read_arff(text, skip)
        return read_delimited(text, self.separator, skip, self.header, self.categorical)

    def features(self, sheet: Sheet) -> list[str]:
        """The columns that have been given no other part, in order."""
        parts = [
            named(name, sheet.columns) for name in (self.target, self.weight) if name is not None
        ]
        taken = {*parts, *_each_named(self.ignore, sheet.columns)}
        return [name for name in sheet.columns if name not in taken]

    def target_in(self, sheet: Sheet) -> str:
        """The target, where no tree names it."""
        if self.target is not None:
            return named(self.target, sheet.columns)
        features = self.features(sheet)
        require(features, "no column is left to be the target")
        return features[-1]

    def reader(self, sheet: Sheet, na: Collection[str] | None = None) -> ColumnReader:
        """A reader with a tree's markers of a missing value, if this reading has none of its own.

        The usual markers then hold too, in each column where they can hide no category.
        """
        if na is None or self.missing != MISSING_MARKERS:
            return ColumnReader(sheet, self.missing, self.decimal)
        return ColumnReader(sheet, na, self.decimal, self._has_no_other_category)

    def _has_no_other_category(self, attribute: Attribute) -> bool:
        return isinstance(attribute, Numeric) or (bool(attribute.values) and not self.held_out)

    def dataset(self, source: Any, like: ForeignTree | None = None) -> Dataset:
        """The data set. Given a tree, columns take its names, types and roles."""
        sheet = self.sheet(source)
        names, reader = sheet.columns, self.reader(sheet, like.na if like else None)
        alone = sheet.separator and len(names) == 1
        require(
            not alone,
            f"the table has only one column: name its separator with {option('separator')}",
        )
        ignored = set(_each_named(self.ignore, names))
        weight = (
            self.weight if self.weight is not None or sheet.weights or not like else like.weight
        )
        weight = None if weight is None else named(weight, names)
        usable = [name for name in names if name not in ignored and name != weight]
        told, recorded = self.target is not None, like and like.target_name
        target = (
            named(recorded, names)
            if recorded and not told
            else evolve(self, weight=weight).target_in(sheet)
        )
        require(target in usable, f"the target {target!r} cannot also be ignored, or be the weight")
        wanted: dict[str, Attribute | None] = {name: None for name in usable if name != target}
        kinds = {name: Categorical(name, ()) for name in _each_named(self.categorical, names)}
        if like:
            wanted = as_in_tree(like, wanted, names)
            require(
                target not in wanted,
                f"the tree tests {target!r}: name the target with {option('target')}",
            )
        stated = like.target if like and isinstance(like.target, Numeric | Categorical) else None
        *columns, labels = reader.columns(
            {name: kind or kinds.get(name) for name, kind in {**wanted, target: stated}.items()}
        )
        if (
            self.header
            and sheet.lines
            and not (sheet.declared or told or (like and like.attributes))
        ):
            refuse_data_as_header(columns, labels)
        for mistake in likely_mistakes(columns, labels):
            warn(mistake)
        return Dataset(columns, labels, self.weights(sheet, weight, labels))

    def weights(self, sheet: Sheet, name: str | None, target: Column) -> Column | None:
        """The weights, with none for a row that has no target, if such rows are to be dropped."""
        weights = None
        if name or sheet.weights:
            own = sheet if name else evolve(sheet, columns={"": sheet.weights or ()})
            weights = self.reader(own).column(name or "", Numeric(name or ""))
            for row in (k for k, w in enumerate(weights.cells) if w is None or cast(Number, w) < 0):
                raise InputError(f"{sheet.where(row)} needs a weight of zero or more")
        if target.complete:
            return weights
        cells: Sequence[Any] = weights.cells if weights else [1] * len(target.cells)
        for row in (k for k, y in enumerate(target.cells) if y is None and cells[k]):
            if not self.drop_unlabelled:
                raise InputError(
                    f"{sheet.where(row)} has no value for the target {target.name!r}: "
                    f"{sheet.skipping(row)}, or {option('drop_unlabelled', True)} for all such "
                    f"rows. If its text is a class, change {option('missing')}"
                )
        kept = (w * (y is not None) for w, y in zip(cells, target.cells, strict=True))
        return Column(Numeric(name or ""), kept)


def tested(tree: ForeignTree) -> dict[str, Attribute | None]:
    """Each attribute that the tree tests, with the type that it states or that its tests imply."""
    stated = {attribute.name: attribute for attribute in tree.attributes}
    kinds: dict[str, Attribute | None] = {}
    main = [node.test for node in tree.nodes if node.test]
    for test in [*main, *(own.test for each in main for own in surrogates_of(each))]:
        name = test.attribute
        if kinds.get(name) is None:
            kinds[name] = stated.get(name)
        # Branches such as "<= 30" are a threshold on numbers, and names among categories.
        if kinds[name] is None and not (isinstance(test, Presence) or compares(test)):
            kinds[name] = Numeric(name) if isinstance(test, Threshold) else Categorical(name, ())
    return kinds


def as_in_tree(
    tree: ForeignTree, available: Collection[str], names: Collection[str]
) -> dict[str, Attribute | None]:
    """The attributes that the tree lists, or else all that are available, with any known type."""
    stated = {named(a.name, names): a for a in tree.attributes}
    used = {named(name, names): kind for name, kind in tested(tree).items()}
    if not stated:
        return {**dict.fromkeys(available), **used}
    if extra := [name for name in available if name not in stated and name not in used]:
        warn(f"the tree was not grown with {', '.join(map(repr, extra))}, which is left out")
    return {**stated, **{name: kind for name, kind in used.items() if name not in stated}}


def query_columns(
    sheet: Sheet, reading: Reading, tree: ForeignTree
) -> tuple[list[Column], Column | None]:
    """The columns that the tree tests, and its target if the sheet has one."""
    reader, names = reading.reader(sheet, tree.na), sheet.columns
    columns = [
        evolve(
            column := reader.column(named(name, names), kind),
            attribute=evolve(column.attribute, name=name),
        )
        for name, kind in tested(tree).items()
    ]
    for column, kind in zip(columns, tested(tree).values(), strict=True):
        if (
            isinstance(kind, Categorical)
            and kind.values
            and isinstance(column.attribute, Categorical)
        ):
            for value in column.attribute.values[len(kind.values) :][:1]:
                warn(
                    f"{column.name!r} has categories that the tree has not seen, such as {value!r}"
                )
    target = (
        named(reading.target, names)
        if reading.target is not None
        else find(tree.target_name or "", names)
    )
    stated = None if isinstance(tree.target, str) else tree.target
    return columns, reader.column(target, stated) if target else None
