"""From any source to a data set: which column is what."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Any, cast

from attrs import evolve, field, frozen

from treelaws.audit.foreign import ForeignTree
from treelaws.core.dataset import Attribute, Categorical, Column, Dataset, Numeric
from treelaws.core.routing import Presence, Threshold
from treelaws.exact.errors import InputError, require
from treelaws.exact.numbers import Number
from treelaws.tables.arff import START, read_arff
from treelaws.tables.columns import MISSING_MARKERS, ColumnReader
from treelaws.tables.delimited import read_delimited
from treelaws.tables.frames import sheet_of
from treelaws.tables.likely_mistakes import likely_mistakes
from treelaws.tables.matching import compares
from treelaws.tables.sheet import Sheet, find, named, warn
from treelaws.tables.sources import read_text


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


@frozen(kw_only=True)
class Reading:
    """How to read a table. :func:`treelaws.read_table` describes each field."""

    target: str | None = None
    weight: str | None = None
    categorical: tuple[str, ...] = field(default=(), converter=_names)
    ignore: tuple[str, ...] = field(default=(), converter=_names)
    missing: tuple[str, ...] = field(default=MISSING_MARKERS, converter=_names)
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    skip_lines: Collection[int] = ()
    header: bool = True
    drop_unlabelled: bool = False

    def sheet(self, source: Any) -> Sheet:
        require(self.decimal in (None, ".", ","), "the decimal mark is a point or a comma")
        if isinstance(source, Sheet):
            return source
        if not (isinstance(source, str | os.PathLike) or hasattr(source, "readline")):
            return sheet_of(source)
        text, skip = read_text(source, self.encoding), set(self.skip_lines)
        if START.match(text):
            return read_arff(text, skip)
        return read_delimited(text, self.separator, skip, self.header, self.categorical)

    def reader(self, sheet: Sheet) -> ColumnReader:
        return ColumnReader(sheet, self.missing, self.decimal)

    def dataset(self, source: Any, like: ForeignTree | None = None) -> Dataset:
        """The data set. Given a tree, columns take its names, types and roles."""
        sheet = self.sheet(source)
        names, reader = sheet.columns, self.reader(sheet)
        alone = sheet.separator and len(names) == 1
        require(not alone, "the table has only one column: name its separator with --separator")
        ignored = {named(name, names) for name in self.ignore}
        weight = self.weight or (like and like.weight and not sheet.weights and like.weight)
        weight = named(weight, names) if weight else None
        usable = [name for name in names if name not in ignored and name != weight]
        require(usable, "no column is left to be the target")
        target = named(self.target or (like and like.target_name) or usable[-1], names)
        require(target in usable, f"the target {target!r} cannot also be ignored, or be the weight")
        wanted: dict[str, Attribute | None] = {name: None for name in usable if name != target}
        kinds = {
            named(name, names): Categorical(named(name, names), ()) for name in self.categorical
        }
        if like:
            wanted = as_in_tree(like, wanted, names)
            require(
                target not in wanted, f"the tree tests {target!r}: name the target with --target"
            )
        columns = [reader.column(name, kind or kinds.get(name)) for name, kind in wanted.items()]
        stated = like.target if like and isinstance(like.target, Numeric | Categorical) else None
        labels = reader.column(target, stated or kinds.get(target))
        if sheet.lines and isinstance(labels.attribute, Categorical) and not sheet.declared:
            in_rows = self.header and target in labels.attribute.values
            require(
                not in_rows or self.target,
                f"the first line ends with {target!r}, which is also a class below it: "
                f"if it is data, use --no-header, and if not, --target {target}",
            )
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
                    f"{sheet.skipping(row)}, or --drop-unlabelled for all such rows. "
                    "If its text is a class, change --na"
                )
        kept = (w * (y is not None) for w, y in zip(cells, target.cells, strict=True))
        return Column(Numeric(name or ""), kept)


def tested(tree: ForeignTree) -> dict[str, Attribute | None]:
    """Each attribute that the tree tests, with the type that it states or that its tests imply."""
    stated = {attribute.name: attribute for attribute in tree.attributes}
    kinds: dict[str, Attribute | None] = {}
    for test in (node.test for node in tree.nodes if node.test):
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
    reader, names = reading.reader(sheet), sheet.columns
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
    target = named(reading.target, names) if reading.target else find(tree.target_name or "", names)
    stated = None if isinstance(tree.target, str) else tree.target
    return columns, reader.column(target, stated) if target else None
