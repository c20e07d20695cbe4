"""A column of text read as numbers, each exactly the decimal that was written."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import compress
from operator import ne
from typing import Any

from treelaws.exact.notation import NUMBER, decimal_of

LONG_EXPONENT = re.compile(rb"e[+-]?[0-9]{3}")
INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)
DRESSED = re.compile(r"[-+(−]?[$€£¥]? ?[-+−]?[0-9]+([.,' ’\xa0\u202f][0-9]+)*\s?[%$€£¥]?\)?")
"""A number with a currency, a percent sign, brackets or grouping."""

THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
GROUPED = {
    point: re.compile(
        rf"[+-]?[1-9][0-9]{{0,2}}([{other} '’\xa0\u202f][0-9]{{3}})+([{point}][0-9]*)?"
    )
    for point, other in (".,", ",.")
}


def plain_numbers(cells: Sequence[str]) -> list[Any] | None:
    """The cells as floats if each float means its cell, or else as decimals; or ``None``."""
    joined = "\n".join(cells).encode(errors="replace").lower()
    if joined.translate(None, b"0123456789.e+-\n") or LONG_EXPONENT.search(joined):
        return None
    try:
        floats = list(map(float, cells))
    except ValueError:
        return None
    # Any decimal of up to 15 digits is the shortest that spells its float.
    if max(map(len, cells), default=0) > 15:
        shortest = list(map(repr, floats))
        others = compress(zip(shortest, cells, strict=True), map(ne, shortest, cells))
        if any(Decimal(short) != decimal_of(cell) for short, cell in others):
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


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number in some spelling, even one that is not read."""
    plain = any(pointed(cell, mark, grouped=False) for mark in ".,")
    return plain or bool(DRESSED.fullmatch(cell) or INFINITY.fullmatch(cell))
