"""Giving a column its type. A word among numbers is never silently a category."""

import re
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from types import NoneType
from typing import Any

import numpy as np
from attrs import frozen

from treelaws.audit.words import NUMBER, decimal_of, spelling
from treelaws.core.dataset import Attribute, Categorical, Column, Numeric
from treelaws.core.errors import InputError
from treelaws.core.exact import exact
from treelaws.dialects.nested import text_of
from treelaws.formats import numbers
from treelaws.formats.sheet import Sheet, tidy, warn

MISSING = ("", "?", "NA", "N/A", "NaN")


@frozen
class Typist:
    """Reads the columns of one sheet, with these markers of a missing value."""

    sheet: Sheet
    missing: Collection[str]
    decimal: str | None

    def column(self, name: str, wanted: Attribute | None) -> Column:
        """The column as the wanted type, or else as the declared one, or else as its cells show."""
        cells, declared = self.sheet.columns[name], self.sheet.declared.get(name)
        kind = wanted or declared
        called = wanted.name if wanted else name
        if name in self.sheet.unreadable:
            if not isinstance(wanted, Categorical):
                raise InputError(
                    f"{name!r} has {self.sheet.unreadable[name]}, and a tree tests only numbers and "
                    f"categories: use --ignore {name} or --categorical {name}"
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
        alike = {spelling(value): value for value in reversed(first)}
        listed = [*first, *(v for v in then if v not in first and spelling(v) not in alike)]
        known = {spelling(value): value for value in reversed(listed)}
        exactly = {tidy(value): value for value in listed} | {value: value for value in listed}

        def label(cell: Any) -> str | None:
            if cell is None or cell != cell:
                return None
            if (text := tidy(text_of(cell))) in exactly:
                return exactly.get(cell, exactly[text])
            if text in self.missing:
                return None
            return known.get(key := spelling(text), key if NUMBER.fullmatch(text) else text)

        try:
            labels = {cell: label(cell) for cell in set(cells) if cell == cell}
        except (InputError, TypeError) as error:
            raise InputError(f"{name!r} cannot be read as categories: {error}") from None
        new = sorted(
            set(filter(lambda v: v is not None, labels.values())) - set(listed), key=_order
        )
        return Column(Categorical(name, [*listed, *new]), map(labels.get, cells))

    def _numbers(self, name: str, cells: Any, insist: bool) -> Sequence[Any] | None:
        if isinstance(cells, np.ndarray):
            cells = cells.astype(float)
            if np.isfinite(cells).all():
                return cells.tolist()  # type: ignore[no-any-return]
            cells = cells.tolist()
        types = set(map(type, cells)) - {NoneType}
        if types <= {int} or types == {Fraction}:
            return cells  # type: ignore[no-any-return]
        if types == {bool} and not insist:
            return None
        if types <= {float, int, bool, Decimal, Fraction}:
            for row in (k for k, cell in enumerate(cells) if cell in (np.inf, -np.inf)):
                raise self._stray(name, row, str(cells[row]))
            convert = (lambda x: x) if types == {float} else self._exact
            return [None if cell is None or cell != cell else convert(cell) for cell in cells]
        if types != {str} or None in cells:
            try:
                cells = [None if c is None or c != c else text_of(c) for c in cells]
            except InputError as error:
                raise InputError(f"{name!r} cannot be read: {error}") from None
        elif name not in self.sheet.texts and self.decimal != "," and not self._commas:
            if not any(NUMBER.fullmatch(marker) for marker in self.missing):
                if found := self._plain(name, cells):
                    return found
        return self._spelt(name, cells, insist)

    @staticmethod
    def _exact(cell: Any) -> Fraction:
        return exact(decimal_of(str(cell)) if isinstance(cell, Decimal) else cell)

    @staticmethod
    def _plain(name: str, cells: Sequence[str]) -> list[Any] | None:
        try:
            return numbers.plain_numbers(cells)
        except InputError:
            return None  # The slower reading finds the line.

    def _spelt(self, name: str, cells: Sequence[str | None], insist: bool) -> Sequence[Any] | None:
        """Numbers in any spelling, or ``None`` for a column that is mostly words."""
        absent = {marker.casefold() for marker in self.missing}
        texts = {
            c: text
            for c in dict.fromkeys(cells)
            if c is not None and (text := c.strip()).casefold() not in absent
        }
        if not (insist or self._mostly_numbers(name, texts, cells)):
            return None
        try:
            mark = self.decimal or numbers.decimal_mark(
                list(texts.values()), self.sheet.separator, self._commas
            )
        except numbers.AmbiguousError as error:
            row = [cell and cell.strip() for cell in cells].index(error.args[0])
            raise InputError(
                f"{self.sheet.where(row)} has {error.args[0]!r} in {name!r}, where the mark may be decimal "
                "or may group thousands: name the decimal mark with --decimal"
            ) from None
        plain = {c: numbers.pointed(text, mark, bool(self.decimal)) for c, text in texts.items()}
        for cell, text in plain.items():
            try:
                if text is None:
                    raise self._stray(name, cells.index(cell), texts[cell])
                if len(text) > 15 or "e" in text or "E" in text:
                    decimal_of(text)
            except InputError as error:
                where = f"{self.sheet.where(cells.index(cell))}: " * (text is not None)
                raise InputError(f"{where}{error}") from None
        values = dict(
            zip(plain, numbers.all_numbers(list(filter(None, plain.values()))), strict=True)
        )
        if name in self.sheet.texts and not insist:
            warn(f"{name!r} holds numbers as text, and is read as categories")
            return None
        return [None if cell is None else values.get(cell) for cell in cells]

    def _mostly_numbers(self, name: str, texts: dict[str, str], cells: Sequence[Any]) -> bool:
        numeric = {
            cell
            for cell, text in texts.items()
            if numbers.looks_numeric(text) or numbers.INFINITY.fullmatch(text)
        }
        if not numeric or len(numeric) == len(texts):
            return bool(numeric) or (not texts and name not in self.sheet.texts)
        if 2 * sum(cell in numeric for cell in cells) >= sum(cell in texts for cell in cells):
            return True
        warn(
            f"{name!r} mixes words with numbers such as {min(numeric)!r}, and is read as categories"
        )
        return False

    @cached_property
    def _commas(self) -> bool:
        """Whether the first rows of a file show a decimal comma."""
        top = (cell for cells in self.sheet.columns.values() for cell in cells[:100])
        return bool(self.sheet.separator) and any(
            "," in c and numbers.pointed(c, ",", False) for c in top
        )

    def _stray(self, name: str, row: int, text: str) -> InputError:
        where, mark = self.sheet.where(row), f"--na {text[:40]!r}"
        if numbers.INFINITY.fullmatch(text):
            return InputError(
                f"{where} has an infinity in {name!r}: mend it, or make it missing with {mark}"
            )
        if numbers.looks_numeric(text):
            return InputError(
                f"{where} has {text[:40]!r} in {name!r}, which is not a plain number: remove any unit, "
                f"name the decimal mark with --decimal if digits are grouped, or use --categorical {name}"
            )
        return InputError(
            f"{where} has {text[:40]!r} in the numeric column {name!r}. If that means missing, use {mark}; "
            f"if the row holds units, totals or a note, {self.sheet.skipping(row)}; "
            f"if the column holds categories, use --categorical {name}"
        )


def _order(label: Any) -> tuple[bool, Decimal, str]:
    """Numbers by value, and then text by code point."""
    number = NUMBER.fullmatch(label) and len(label.lower().partition("e")[2]) < 9
    return not number, Decimal(label if number else 0), label


def doubts(column: Column, attribute: bool) -> Iterable[str]:
    """What looks like a mistake in a column that was read."""
    name, cells = column.name, column.cells
    if isinstance(column.attribute, Categorical):
        seen: dict[str, str] = {}
        for value in column.attribute.values:
            # Signs and points tell numbers, ranges and grades apart.
            key = re.sub(
                r"[\s_'’\"!?]|(?<![0-9])[.,;:]|[.,;:](?![0-9])|(?<=[^\W\d])-(?=[^\W\d])", "", value
            )
            if key and (other := seen.setdefault(key.casefold(), value)) != value:
                yield f"{name!r} has the categories {other!r} and {value!r}, which differ only in case or punctuation"
                break
        unique = len(column.attribute.values) >= len(cells) == len(set(cells))
    else:
        first = cells[0] if column.complete else None
        counting = (
            first is not None
            and first == int(first)
            and all(c == first + k for k, c in enumerate(cells))
        )
        unique = counting or (
            bool(re.search(r"(?i:(^|[\W_])id$)|[a-z]I[dD]$", name))
            and len(set(cells)) == len(cells)
        )
    if attribute and unique and len(cells) >= 10:
        yield f"{name!r} looks like an identifier, with a new value in every row: --ignore {name} leaves it out"
