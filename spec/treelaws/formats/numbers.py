"""A column of text read as numbers, each exactly the decimal that was written."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from treelaws.audit.words import NUMBER, decimal_of
from treelaws.core.errors import InputError

NOT_PLAIN = re.compile(r"[^0-9.eE+\-\n]|[eE][+-]?[0-9]{3}")
INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)
DRESSED = re.compile(r"[-+(−]?[$€£¥]? ?[-+−]?[0-9]+([.,' ’\xa0\u202f][0-9]+)*\s?[%$€£¥]?\)?")
"""A number with a currency, a percent sign, brackets or grouping."""

THOUSANDS = {mark: re.compile(rf"[+-]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}") for mark in ".,"}
GROUPED = {
    point: re.compile(
        rf"[+-]?[1-9][0-9]{{0,2}}([{other} '’\xa0\u202f][0-9]{{3}})+([{point}][0-9]*)?"
    )
    for point, other in (".,", ",.")
}


def plain_numbers(cells: Sequence[str]) -> list[Any] | None:
    """The cells as floats if each float means its cell, or else as decimals; or ``None``."""
    if NOT_PLAIN.search("\n".join(cells)):
        return None
    try:
        floats = list(map(float, cells))
    except ValueError:
        return None
    # Any decimal of up to 15 digits is the shortest that spells its float.
    for cell, number in (
        zip(cells, floats, strict=True) if max(map(len, cells), default=0) > 15 else ()
    ):
        if len(cell) > 15 and (short := repr(number)) != cell:
            if not math.isfinite(number) or Decimal(short) != decimal_of(cell):
                return list(map(decimal_of, cells))
    return floats


def pointed(cell: str, mark: str, grouped: bool) -> str | None:
    """The cell with a decimal point and no grouping, if it is a number with this decimal mark."""
    cell = cell.replace("−", "-")
    if grouped and GROUPED[mark].fullmatch(cell):
        cell = re.sub(f"[^0-9{mark}+-]", "", cell)
    if mark == ",":
        cell = cell.translate(str.maketrans(",.", ".,"))
    return cell if NUMBER.fullmatch(cell) else None


def all_numbers(cells: Sequence[str]) -> list[Any]:
    """Cells that are known to be numbers, with a decimal point."""
    return plain_numbers(cells) or list(map(decimal_of, cells))


def looks_numeric(cell: str) -> bool:
    return bool(pointed(cell, ".", False) or pointed(cell, ",", False) or DRESSED.fullmatch(cell))


def decimal_mark(cells: Sequence[str], separator: str | None, commas: bool) -> str:
    """The column's decimal mark. ``commas`` tells whether other columns have decimal commas."""
    marked = {mark: [cell for cell in cells if mark in cell] for mark in ".,"}
    mark = "," if len(marked[","]) > len(marked["."]) else "."
    doubtful = separator != ";" if mark == "," else commas
    if doubtful and marked[mark] and all(map(THOUSANDS[mark].fullmatch, marked[mark])):
        raise AmbiguousError(marked[mark][0])
    return mark


class AmbiguousError(InputError):
    """A cell such as 1,234 may be about one, or about a thousand."""
