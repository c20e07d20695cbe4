"""CSV and TSV, as spreadsheets, R and pandas save them."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from attrs import frozen

from treelaws.exact.errors import InputError, require
from treelaws.exact.notation import NUMBER
from treelaws.tables.advice import option
from treelaws.tables.numbers import THOUSANDS
from treelaws.tables.sheet import Sheet, check_size, distinct_names, tidy, warn

END = "\0"
"""No text holds this. As a last line it shows a quote left open, by being swallowed."""

BATCH = 256
RULE = re.compile(r"(?=.*(--|==|:-|-:)|\s*\|\s*-)(?=.*[|+]|.*\S +\S)[\s|+:=-]+")
TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|gesamt|totale|合计|总计|合計):?", re.I)


def read_delimited(
    text: str, separator: str | None, skip: Collection[int], header: bool, keep: Collection[str]
) -> Sheet:
    """The sheet. In the columns to ``keep``, a word such as Total is a category."""
    lines = ["\n" if k in skip else line + "\n" for k, line in enumerate(text.split("\n"), 1)]
    lines = _without_rules(lines)
    separator = {"tab": "\t", "\\t": "\t"}.get(separator or "", separator) or _separator(lines)
    require(len(separator) == 1 and separator not in '"\n\r', "a separator is a character, or tab")
    check_size(text.count(separator))
    rows = _rows(lines, separator)
    top, names = next(rows, (0, []))
    require(names, "the table is empty")
    if not header:
        rows, names = chain([(top, names)], rows), [f"x{k}" for k in range(len(names))]
    numbers, lengths, columns = _transposed(rows)
    require(numbers, "the table has no rows below its header")
    names = [name.strip() for name in names]
    unnamed = not names[0] or len(columns) > len(names)
    labelled = unnamed and len(columns) > 2 and len(set(columns[0])) == len(numbers) > 1
    if labelled and set(lengths) == {len(names) + 1} and any(columns[-1]) and all(names):
        names.insert(0, "")  # R's write.table gives the row labels no heading.
    _refuse_ragged(names, columns, numbers, lengths, top)
    kept = [
        (name, cells) for name, cells in zip(names, columns, strict=False) if name or any(cells)
    ]
    if labelled and not names[0] and all(name for name, _ in kept[1:]):
        warn("the first column has no name, so it is left out as row labels")
        del kept[0]
    title = f"if that line is a title, use {option('skip_lines', top)}"
    for position, (name, _) in enumerate(kept, 1):
        require(name, f"line {top} gives column {position} no name: name it or, {title}")
    advice = f"; if that line is data, use {option('header', False)}; {title}"
    names = distinct_names((name for name, _ in kept), f"line {top}", advice)
    named = dict(zip(names, (cells for _, cells in kept), strict=True))
    sheet = Sheet(named, numbers, separator=separator)
    dotted = [
        c for own in named.values() for c in islice(own, 100) if "." in c and NUMBER.fullmatch(c)
    ]
    if separator == ";" and dotted and all(map(THOUSANDS.fullmatch, dotted)):
        warn(
            f"the point in {dotted[0]} may group thousands: it is decimal "
            f"unless {option('decimal')} says not"
        )
    _refuse_strays(sheet, {tidy(name).casefold() for name in keep})
    return sheet


def _without_rules(lines: list[str]) -> list[str]:
    """The lines, with the rules that Markdown and its kin draw around a header left blank."""
    filled = list(islice((k for k, line in enumerate(lines) if line.strip()), 3))
    if not any(RULE.fullmatch(lines[k]) for k in filled):
        return lines
    return ["\n" if RULE.fullmatch(line) else line for line in lines]


def _separator(lines: Sequence[str]) -> str:
    from clevercsv import Detector

    filled = (line[:2000] for line in lines if line.strip(",;\t| \n"))
    sample = "".join(islice(filled, 100))[:10_000]
    # Spaces also stand beside other separators and inside cells, so they compete with none.
    marks = [mark for mark in ",;\t|" if mark in sample] or [" "]
    sample = re.sub(r"(?m)^ +| +$| (?= )", "", sample) if marks == [" "] else sample
    dialect = Detector().detect(sample, delimiters=marks) if sample else None
    unclear = f"the separator is unclear: name it with {option('separator')}"
    require(dialect is not None or not sample, unclear)
    return (dialect and dialect.delimiter) or ","


def _rows(lines: Sequence[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line where it starts."""
    reader = csv.reader(chain(lines, [END]), delimiter=separator, skipinitialspace=True)
    start, blank = 1, 0
    try:
        for row in reader:
            if reader.line_num > len(lines):
                require(row == [END], f"line {start} opens a quote that is never closed")
            elif any(map(str.strip, row)):
                if blank:
                    warn(f"line {blank} has only empty cells, and is passed over")
                yield start, row
                blank = 0
            elif len(row) > 1 or lines[start - 1].strip():
                blank = blank or start
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"line {start} opens a quote that is never closed, "
            f"or has a cell of over {csv.field_size_limit():,} characters"
        ) from None


@frozen
class Packed(Sequence[str]):
    """A column's cells, joined a batch at a time. As separate texts they would fill the memory."""

    batches: list[str]
    size: int

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(batch.split(END) for batch in self.batches)

    def __getitem__(self, row: Any) -> Any:
        batch, position = divmod(range(self.size)[row], BATCH)
        return self.batches[batch].split(END)[position]


def _transposed(rows: Iterator[tuple[int, list[str]]]) -> tuple[list[int], list[int], list[Packed]]:
    """Each row's line and length, and the columns, with short rows padded."""
    numbers: list[int] = []
    lengths: list[int] = []
    packed: list[list[str]] = []
    while batch := list(islice(rows, BATCH)):
        starts, cells = zip(*batch, strict=True)
        width = max(len(packed), *map(len, cells))
        check_size(width * (len(numbers) + len(batch)))
        packed += [[END * (BATCH - 1)] * (len(numbers) // BATCH) for _ in range(len(packed), width)]
        for own, column in zip_longest(packed, zip_longest(*cells, fillvalue="")):
            own.append(END.join(map(str.strip, column or [""] * len(batch))))
        numbers += starts
        lengths += map(len, cells)
    return numbers, lengths, [Packed(own, len(numbers)) for own in packed]


def _refuse_ragged(
    names: list[str], columns: list[Packed], numbers: list[int], lengths: list[int], top: int
) -> None:
    """Only empty cells past the last name may make a row longer or shorter."""
    width = max(k for k, name in enumerate(names, 1) if name)
    short = (row for row, length in enumerate(lengths) if length < width)
    long = (next(k for k, cell in enumerate(own) if cell) for own in columns[width:] if any(own))
    if (row := min(chain(islice(short, 1), long), default=None)) is not None:
        titled = row < 10 and lengths[row] > width and set(lengths[row:]) == {lengths[row]}
        titled = titled and len(lengths) > 2 * row
        culprits = [top, *numbers[:row]] if titled else [numbers[row]]
        raise InputError(
            f"line {numbers[row]} has {lengths[row]} cells, and the header on line {top} has "
            f"{width}: mend the row or, to pass over a title or a note, use "
            + option("skip_lines", *culprits)
        )


def _refuse_strays(sheet: Sheet, keep: Collection[str]) -> None:
    """A header among the rows, or a row of totals, would pass for data."""
    columns = sheet.columns
    first, cells = next(iter(columns.items()))
    for row in (k for k, cell in enumerate(cells) if cell == first):
        if all(tidy(own[row]) == name for name, own in columns.items()):
            raise InputError(
                f"{sheet.where(row)} repeats the header: if the first line is data, use "
                f"{option('header', False)}; if it names the columns, {sheet.skipping(row)}"
            )
    for name, own in columns.items():
        if TOTAL.fullmatch(own[-1]) and own.count(own[-1]) == 1 and name.casefold() not in keep:
            raise InputError(
                f"{sheet.where(-1)} looks like a row of totals ({own[-1]!r}): {sheet.skipping(-1)} "
                f"or, if it is data, {option('categorical', name)}"
            )
