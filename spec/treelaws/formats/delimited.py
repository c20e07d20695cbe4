"""CSV and TSV, as spreadsheets, R and pandas save them."""

import csv
import re
from collections.abc import Collection, Sequence
from itertools import chain

from treelaws.core.errors import InputError, require
from treelaws.formats.sheet import Sheet, check_size, distinct_names, tidy, warn

END = "\0"
"""A last line that no text holds. If a cell swallows it, a quote was left open."""

TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|sum|summe|gesamt|totale?|合计|总计|合計):?", re.IGNORECASE
)


def read_delimited(
    text: str, separator: str | None, skip: Collection[int], header: bool, keep: Collection[str]
) -> Sheet:
    """The sheet. A total in a column that is in ``keep`` is taken for a category."""
    lines = ["\n" if k in skip else line + "\n" for k, line in enumerate(text.split("\n"), 1)]
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator) or _separator(lines)
    require(
        len(separator) == 1 and separator not in '"\n\r', "--separator is one character, or tab"
    )
    check_size(text.count(separator) + len(lines))
    numbers, rows = _rows(lines, separator)
    del lines
    require(rows, "the table is empty")
    names = rows.pop(0) if header else [f"x{k}" for k in range(len(rows[0]))]
    top = numbers.pop(0) if header else numbers[0]
    require(rows, "the table has no rows below its header")
    columns = _columns(names, rows, numbers, top)
    del rows
    kept = [
        (name, cells)
        for name, cells in zip(names, columns, strict=False)
        if name.strip() or any(cells)
    ]
    if len(kept) > 2 and all(name.strip() for name, _ in kept[1:]) and not kept[0][0].strip():
        if len(set(kept[0][1])) == len(numbers):
            warn("the first column has no name, so it is left out as row labels")
            del kept[0]
    for position, (name, _) in enumerate(kept, 1):
        require(
            name.strip(),
            f"line {top} gives column {position} no name: name it or, if that line is a title, use --skip-line {top}",
        )
    advice = f" or, if that line is data, use --no-header, and if a title, --skip-line {top}"
    tidied = distinct_names((name for name, _ in kept), f"line {top}", advice)
    sheet = Sheet(
        dict(zip(tidied, (cells for _, cells in kept), strict=True)), numbers, separator=separator
    )
    _refuse_strays(sheet, {tidy(name).casefold() for name in keep})
    return sheet


def _separator(lines: Sequence[str]) -> str:
    from clevercsv import Detector

    sample = "".join(line[:2000] for line in lines[:200] if line.strip(",;\t| \n"))[:20_000]
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"]) if sample else None
    require(dialect is not None or not sample, "the separator is unclear: name it with --separator")
    return (dialect and dialect.delimiter) or ","


def _rows(lines: Sequence[str], separator: str) -> tuple[list[int], list[list[str]]]:
    """Each row that is not blank, and the line where it starts."""
    reader = csv.reader(chain(lines, [END]), delimiter=separator, skipinitialspace=True)
    numbers, rows, start = [], [], 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                numbers.append(start)
                rows.append(row)
            start = reader.line_num + 1
    except csv.Error:
        limit = csv.field_size_limit()
        raise InputError(
            f"line {start} opens a quote that is never closed, or has a cell of over {limit:,} characters"
        ) from None
    require(rows.pop() == [END], f"line {numbers.pop()} opens a quote that is never closed")
    return numbers, rows


def _columns(
    names: list[str], rows: list[list[str]], numbers: Sequence[int], top: int
) -> list[list[str]]:
    """The cells by column. Only empty cells past the last name may make a row longer or shorter."""
    width = max(k for k, name in enumerate(names, 1) if name.strip())
    lengths = set(map(len, rows))
    if lengths == {len(names) + 1} and width > 1 and all(row[-1].strip() for row in rows):
        if len({row[0] for row in rows}) == len(rows) > 1:
            names.insert(0, "")  # R's write.table gives the row labels no heading.
            width += 1
    for number, row in zip(numbers, rows, strict=True) if lengths != {width} else ():
        if len(row) < width or any(map(str.strip, row[width:])):
            culprit = top if number == numbers[0] and len(row) > width else number
            raise InputError(
                f"line {number} has {len(row)} cells, and the header on line {top} has {width}: "
                f"mend the row or, if line {culprit} is a title or a note, use --skip-line {culprit}"
            )
    return [[row[k].strip() for row in rows] for k in range(width)]


def _refuse_strays(sheet: Sheet, keep: Collection[str]) -> None:
    """A header among the rows, or a row of totals, would pass for data."""
    columns = sheet.columns
    first, cells = next(iter(columns.items()))
    for row in (k for k, cell in enumerate(cells) if cell == first) if first in cells else ():
        if all(tidy(own[row]) == name for name, own in columns.items()):
            raise InputError(f"{sheet.where(row)} repeats the header: {sheet.skipping(row)}")
    for name, own in columns.items():
        if TOTAL.fullmatch(own[-1]) and own.count(own[-1]) == 1 and name.casefold() not in keep:
            raise InputError(
                f"{sheet.where(-1)} looks like a row of totals ({own[-1]!r}): {sheet.skipping(-1)} "
                f"or, if it is data, --categorical {name}"
            )
