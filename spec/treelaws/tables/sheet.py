"""A table as its source holds it, before any column has a type."""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from attrs import field, frozen

from treelaws.core.dataset import Attribute
from treelaws.exact.errors import InputError, require
from treelaws.tables.advice import option

MAX_CELLS = 50_000_000


class TableWarning(UserWarning):
    """The table was read, but may not be what was meant."""


def warn(message: str) -> None:
    warnings.warn(message, TableWarning, stacklevel=2)


@frozen
class Sheet:
    """Named columns of text or Python values.

    ``declared`` holds the types that the source states, and ``unreadable`` the kinds of column
    that are neither numbers nor categories. ``lines`` gives each row's line in a file.
    """

    columns: Mapping[str, Sequence[Any]]
    lines: Sequence[int] | None = None
    declared: Mapping[str, Attribute] = field(factory=dict)
    unreadable: Mapping[str, str] = field(factory=dict)
    texts: Collection[str] = ()
    """Columns whose source holds text and numbers apart, and calls these text."""
    weights: Sequence[Any] | None = None
    separator: str | None = None

    def __attrs_post_init__(self) -> None:
        lengths = set(map(len, self.columns.values()))
        require(len(lengths) <= 1, "the columns differ in length")
        require(any(lengths), "the table has no rows")
        check_size(sum(lengths) * len(self.columns))

    def where(self, row: int) -> str:
        return f"row {row}" if self.lines is None else f"line {self.lines[row]}"

    def skipping(self, row: int) -> str:
        """How to leave a row out."""
        if self.lines is None:
            return "remove the row"
        return f"use {option('skip_lines', self.lines[row])}"


def check_size(cells: int) -> None:
    require(cells <= MAX_CELLS, f"the table is past the limit of {MAX_CELLS:,} cells")


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def distinct_names(names: Iterable[Any], where: str = "the table", advice: str = "") -> list[str]:
    tidied = [tidy(str(name)) for name in names]
    for name, times in Counter(tidied).items():
        require(times == 1, f"{where} names {times} columns {name!r}: rename them{advice}")
    return tidied


def find(name: str, names: Collection[str]) -> str | None:
    """The column of this name or, failing that, the only one with this name in another case."""
    if (name := tidy(name)) in names:
        return name
    alike = [other for other in names if other.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def named(name: str | int, names: Collection[str]) -> str:
    """The column of this name. A whole number that names none is a position."""
    if (found := find(str(name), names)) is None:
        if isinstance(name, Integral) and -len(names) <= int(name) < len(names):
            return list(names)[name]
        listed = ", ".join([*map(repr, list(names)[:30]), *["..."] * (len(names) > 30)])
        raise InputError(f"there is no column {name!r}. The columns are {listed}")
    return found


def unused_name(wanted: str, names: Collection[str]) -> str:
    """The wanted name or, if a column has it, a longer one than any column's."""
    return wanted + "_" * max(map(len, names)) if wanted in names else wanted
