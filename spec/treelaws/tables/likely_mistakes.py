"""What looks like a mistake in a table that could be read."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from treelaws.core.dataset import Categorical, Column, Numeric
from treelaws.exact.errors import InputError
from treelaws.tables.advice import option
from treelaws.tables.numbers import looks_numeric
from treelaws.tables.sheet import warn

# Signs and points beside a digit tell numbers, ranges and grades apart, and so are kept.
PUNCTUATION = re.compile(r"""[\s_'’"!?]|(?<!\d)[.,;:]|[.,;:](?!\d)|(?<=[^\W\d])-(?=[^\W\d])""")
ID = re.compile(r"(?i:(^|[\W_])id$)|[a-z]I[dD]$")
MEASURED = re.compile(r"0([-/: T]0)+Z?|0 ?[^\d]{1,6}")
FEWEST = 10
"""In fewer rows than this, a column may have a new value in each by chance."""


def likely_mistakes(attributes: Sequence[Column], target: Column) -> Iterator[str]:
    for column in (*attributes, target):
        seen: dict[str, str] = {}
        for value in column.attribute.values if isinstance(column.attribute, Categorical) else ():
            key = PUNCTUATION.sub("", unicodedata.normalize("NFKC", value)).casefold()
            if key and (other := seen.setdefault(key, value)) != value:
                yield (
                    f"{column.name!r} has the categories {other!r} and {value!r}, "
                    "which differ only in case, width or punctuation"
                )
                break
        ordered = (
            len(seen) > 4
            and len(shapes := {re.sub(r"[0-9][0-9.,]*", "0", v) for v in seen.values()}) == 1
        )
        if ordered and MEASURED.fullmatch(shapes.pop()) and column is not target:
            yield f"{column.name!r} holds dates or units, and is read as categories in no order"
    for name in (column.name for column in attributes if _identifies(column)):
        yield (
            f"{name!r} looks like an identifier, new in every row: "
            f"{option('ignore', name)} leaves it out"
        )
    numeric = [c for c in (*attributes, target) if isinstance(c.attribute, Numeric) and c.complete]
    if len(numeric) > 1 and len(target.cells) > 4 and all(map(_ends_with_total, numeric)):
        yield "each number in the last row is the sum of those above it, so it may be a total"


def _identifies(column: Column) -> bool:
    cells: Sequence[Any] = column.cells
    if len(cells) < FEWEST or not column.complete:
        return False
    if isinstance(column.attribute, Categorical) or ID.search(column.name):
        return len(set(cells[:1000])) == len(cells[:1000]) and len(set(cells)) == len(cells)
    return cells[0] == int(cells[0]) and all(c == cells[0] + k for k, c in enumerate(cells))


def _ends_with_total(column: Column) -> bool:
    cells: Sequence[Any] = column.cells
    *above, last = cells
    return bool(last) and last not in above and abs(sum(above) - last) * 10**9 <= abs(last)


def refuse_data_as_header(attributes: Sequence[Column], target: Column) -> None:
    """A first line that looks like the rows below it would be lost, if it is one of them."""
    columns = [*attributes, target]
    numeric = [c.name for c in columns if isinstance(c.attribute, Numeric)]
    repeated = [
        c.name
        for c in columns
        if isinstance(c.attribute, Categorical) and c.name in c.attribute.values
    ]
    counting = numeric == [str(k) for k in range(len(numeric))]  # As pandas numbers its columns.
    numbers = not counting and all(map(looks_numeric, numeric))
    advice = (
        f"if it is data, use {option('header', False)}, and if not, {option('target', target.name)}"
    )
    if target.name in repeated:
        raise InputError(
            f"the first line ends with {target.name!r}, which is also a class below it: {advice}"
        )
    # Above a column of classes, a word that is no class speaks for a header such as 2021,2022,y.
    doubted = numbers and isinstance(target.attribute, Numeric)
    alike = len(repeated) + len(numeric) if doubted or not numeric else 0
    if 2 * alike > len(columns):
        raise InputError(
            f"the first line looks like the rows below it, and not like names: {advice}"
        )
    if numbers:
        warn(f"the first line gives numbers as the names of numeric columns: {advice}")
