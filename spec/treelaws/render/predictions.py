"""Predictions as CSV that a spreadsheet will not run."""

import csv
import io
from collections.abc import Mapping, Sequence
from fractions import Fraction

from treelaws.core.dataset import Answer
from treelaws.exact.notation import NUMBER, fraction, rounded
from treelaws.files.json_values import as_float
from treelaws.render.text import visible


def predictions_csv(answers: Sequence[Answer], shares: Sequence[Mapping[str, Fraction]]) -> str:
    """A row for each answer, with a column for each class if there are shares."""
    classes = list(shares[0]) if shares else []
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["prediction", *(_cell(f"share_{label}") for label in classes)])
    for row, answer in enumerate(answers):
        writer.writerow(map(_cell, [answer, *(shares[row][label] for label in classes)]))
    return text.getvalue()


def _cell(value: Answer) -> str:
    if isinstance(value, Fraction):
        rough = as_float(value)
        return (
            fraction(value)
            if value.denominator == 1
            else repr(rough)
            if rough
            else rounded(value, 17)
        )
    # A spreadsheet that splits at semicolons starts a new cell after one.
    parts = visible(value).split(";")
    runs = (part.lstrip(' "')[:1] in set("=+-@") and not NUMBER.fullmatch(part) for part in parts)
    return ";".join(f"'{part}" if risky else part for risky, part in zip(runs, parts, strict=True))
