"""Giving a column its type. A word among numbers is never silently a category."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice
from types import NoneType
from typing import Any

import numpy as np
from attrs import frozen

from treelaws.core.dataset import Attribute, Categorical, Column, Numeric
from treelaws.exact.errors import InputError, require
from treelaws.exact.notation import NUMBER, decimal_of
from treelaws.exact.numbers import exact
from treelaws.tables import numbers
from treelaws.tables.advice import option
from treelaws.tables.labels import spelling, text_of
from treelaws.tables.sheet import Sheet, tidy, warn

MISSING_MARKERS = ("", "?", "NA", "N/A", "NaN")
MOST_FAULTS = 10


@frozen
class ColumnReader:
    """Reads the columns of one sheet, with these markers of a missing value."""

    sheet: Sheet
    missing: Collection[str]
    decimal: str | None
    usual_in: Callable[[Attribute], bool] | None = None
    """Whether the usual markers hold too, in a column that is wanted as this attribute."""

    def columns(self, wanted: Mapping[str, Attribute | None]) -> list[Column]:
        """These columns. What is wrong with any of them is told all at once."""
        read, faults = [], []
        for name, kind in wanted.items():
            try:
                read.append(self.column(name, kind))
            except InputError as error:
                faults.append(str(error))
        if len(faults) > MOST_FAULTS:
            faults[MOST_FAULTS:] = [f"and {len(faults) - MOST_FAULTS} more columns cannot be read"]
        require(not faults, "\n".join(faults))
        return read

    def column(self, name: str, wanted: Attribute | None) -> Column:
        """The column as the wanted type, or else as the declared one, or else as its cells show."""
        if wanted and self.usual_in and self.usual_in(wanted):
            return self._with_usual.column(name, wanted)
        cells, declared = self.sheet.columns[name], self.sheet.declared.get(name)
        cells = cells if isinstance(cells, np.ndarray) else list(cells)
        kind = wanted or declared
        called = (wanted and wanted.name) or name
        if name in self.sheet.unreadable:
            if not isinstance(wanted, Categorical):
                raise InputError(
                    f"{name!r} has {self.sheet.unreadable[name]}, and a tree tests only numbers "
                    f"and categories: use {option('ignore', name)} or {option('categorical', name)}"
                )
            cells = [None if cell is None else str(cell) for cell in cells]
        if isinstance(kind, Categorical):
            own = declared.values if isinstance(declared, Categorical) else ()
            return self._categories(called, cells, kind.values, own)
        if (found := self._numbers(name, cells, insist=kind is not None)) is not None:
            return Column(Numeric(called), found)
        return self._categories(called, cells, (), ())

    def _categories(
        self, name: str, cells: Any, first: Sequence[str], then: Sequence[str]
    ) -> Column:
        """Listed values come first, and are never missing. 1 and 1.0 are one label."""
        cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
        if bool in set(map(type, cells)):  # In a set, True is 1.
            cells = [str(cell) if isinstance(cell, bool) else cell for cell in cells]
        alike = {spelling(value): value for value in reversed(first)}
        listed = [*first, *(v for v in then if v not in first and spelling(v) not in alike)]
        known = {spelling(value): value for value in reversed(listed)}
        exactly = {tidy(value): value for value in listed} | {value: value for value in listed}

        absent = set(map(spelling, self.missing))
        whole = first and all(
            value.removeprefix("-").isdigit() and value == spelling(value) for value in first
        )

        def label(cell: Any) -> str | None:
            if cell is None or cell != cell:
                return None
            if (text := tidy(text_of(cell))) in exactly:
                return exactly.get(cell, exactly[text])
            if (key := spelling(text)) in absent:
                if text and name in self.sheet.texts:
                    advice = f"see {option('missing')}"
                    warn(f"{name!r} holds the text {text!r}, which is read as missing: {advice}")
                return None
            # Classes that were grown from numbers are listed by value, however they were spelt.
            spelt = (numbers.pointed(text, m, bool(self.decimal)) for m in self.decimal or ".,")
            values = (text_of(decimal_of(n)) for n in filter(None, spelt) if whole)
            new = key if NUMBER.fullmatch(text) else text
            return next((known[k] for k in (key, *values) if k in known), new)

        try:
            labels = {cell: label(cell) for cell in set(cells) if cell == cell}
        except (InputError, TypeError) as error:
            raise InputError(f"{name!r} cannot be read as categories: {error}") from None
        new = sorted(
            set(filter(lambda v: v is not None, labels.values())) - set(listed), key=_order
        )
        if self.usual_in and first and (usual := [v for v in new if v in MISSING_MARKERS]):
            warn(
                f"{name!r} has {usual[0]!r}, which is read as a new category, since the tree has "
                f"its own markers of a missing value: see {option('missing')}"
            )
        return Column(Categorical(name, [*listed, *new]), map(labels.get, cells))

    def _numbers(self, name: str, cells: Any, insist: bool) -> Sequence[Any] | None:
        """The cells as numbers, or ``None`` if they are categories."""
        if isinstance(cells, np.ndarray):
            floats: list[float] = cells.astype(float).tolist()
            return floats if np.isfinite(cells).all() else self._values(name, floats, {float})
        held = set(map(type, cells))
        types = held - {NoneType}
        if types == {bool} and not insist:
            return None
        if types <= {float, int, bool, Decimal, Fraction}:
            return tuple(cells) if types <= {int, Fraction} else self._values(name, cells, types)
        if held != {str}:
            try:
                cells = [None if c is None or c != c else text_of(c) for c in cells]
            except InputError as error:
                raise InputError(f"{name!r} cannot be read: {error}") from None
        elif self._plain and name not in self.sheet.texts:
            with suppress(InputError):  # The slower reading finds the line.
                if found := numbers.plain_numbers(cells):
                    return found
        return self._spelt(name, cells, insist)

    def _values(self, name: str, cells: Sequence[Any], types: set[type]) -> list[Any]:
        """Python's numbers, as floats alone or as exact numbers alone."""
        for row in (k for k, cell in enumerate(cells) if cell in (np.inf, -np.inf)):
            raise self._stray(name, row, str(cells[row]))

        def value(cell: Any) -> Any:
            return exact(decimal_of(str(cell)) if isinstance(cell, Decimal) else cell)

        known = [cell if cell == cell else None for cell in cells]
        return known if types == {float} else [None if c is None else value(c) for c in known]

    def _spelt(self, name: str, cells: Sequence[str | None], insist: bool) -> Sequence[Any] | None:
        """Numbers in any spelling, or ``None`` for a column that is mostly words."""
        absent = {marker.casefold() for marker in self.missing}
        if codes := {spelling(marker) for marker in absent if NUMBER.fullmatch(marker)}:
            absent |= {
                c.strip().casefold()
                for c in set(cells)
                if c and spelling(c.replace(",", ".")) in codes
            }
        stripped = ((cell, cell.strip()) for cell in dict.fromkeys(cells) if cell is not None)
        texts = {cell: text for cell, text in stripped if text.casefold() not in absent}
        if name not in self.sheet.texts and self._plain:
            with suppress(InputError):
                if found := numbers.plain_numbers(list(texts.values())):
                    return list(map(dict[Any, Any](zip(texts, found, strict=True)).get, cells))
        if not (insist or self._mostly_numbers(name, texts, cells)):
            return None
        mark = self.decimal or self._mark(name, texts, cells)
        plain = []
        for cell, text in texts.items():
            if (number := numbers.pointed(text, mark, grouped=bool(self.decimal))) is None:
                raise self._stray(name, cells.index(cell), text)
            try:
                decimal_of(number)
            except InputError as error:
                raise InputError(f"{self.sheet.where(cells.index(cell))}: {error}") from None
            plain.append(number)
        if name in self.sheet.texts and not insist:
            warn(f"{name!r} holds numbers as text, and is read as categories")
            return None
        values = numbers.plain_numbers(plain) or map(decimal_of, plain)
        return list(map(dict[Any, Any](zip(texts, values, strict=True)).get, cells))

    def _mostly_numbers(self, name: str, texts: dict[str, str], cells: Sequence[Any]) -> bool:
        numeric = {cell for cell, text in texts.items() if numbers.looks_numeric(text)}
        if not numeric or len(numeric) == len(texts):
            return bool(numeric) or (not texts and name not in self.sheet.texts)
        if 2 * sum(cell in numeric for cell in cells) >= sum(cell in texts for cell in cells):
            return True
        warn(
            f"{name!r} mixes words with numbers such as {min(numeric)!r}, and is read as categories"
        )
        return False

    def _mark(self, name: str, texts: dict[str, str], cells: Sequence[Any]) -> str:
        """The column's decimal mark, unless it could as well group thousands, as in 1,234."""
        marked = {mark: [cell for cell, text in texts.items() if mark in text] for mark in ".,"}
        mark = "," if len(marked[","]) > len(marked["."]) else "."
        doubtful = self.sheet.separator != ";" if mark == "," else self._commas
        own = marked[mark]
        if doubtful and own and all(numbers.THOUSANDS.fullmatch(texts[cell]) for cell in own):
            raise InputError(
                f"{self.sheet.where(cells.index(own[0]))} has {own[0]!r} in {name!r}, where the "
                f"mark may be decimal or may group thousands: name it with {option('decimal')}"
            )
        return mark

    @cached_property
    def _with_usual(self) -> "ColumnReader":
        return ColumnReader(self.sheet, (*self.missing, *MISSING_MARKERS), self.decimal)

    @cached_property
    def _commas(self) -> bool:
        """Whether the first rows of a file show a decimal comma."""
        top = (cell for cells in self.sheet.columns.values() for cell in islice(cells, 100))
        commas = ("," in cell and numbers.pointed(cell, ",", grouped=False) for cell in top)
        return bool(self.sheet.separator) and any(commas)

    @cached_property
    def _plain(self) -> bool:
        """Whether whatever Python reads as a number is that number."""
        return not (self.decimal == "," or self._commas or any(map(NUMBER.fullmatch, self.missing)))

    def _stray(self, name: str, row: int, text: str) -> InputError:
        found, missing = (
            f"{self.sheet.where(row)} has {text[:40]!r} in",
            option("missing", text[:40]),
        )
        if numbers.INFINITY.fullmatch(text):
            return InputError(
                f"{found} {name!r}: mend that infinity, or make it missing with {missing}"
            )
        if numbers.looks_numeric(text):
            return InputError(
                f"{found} {name!r}, which is not a plain number: remove any unit, name the "
                f"decimal mark with {option('decimal')} if digits are grouped, "
                f"or use {option('categorical', name)}"
            )
        return InputError(
            f"{found} the numeric column {name!r}. If that means missing, use {missing}; "
            f"if the row holds units, totals or a note, {self.sheet.skipping(row)}; "
            f"if the column holds categories, use {option('categorical', name)}"
        )


def _order(label: Any) -> tuple[bool, Decimal, str]:
    """Numbers by value, and then text by code point."""
    number = NUMBER.fullmatch(label) and len(label.lower().partition("e")[2]) < 9
    return not number, Decimal(label if number else 0), label
