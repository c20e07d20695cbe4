"""Classes and categories as text, and the different spellings of one label."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from treelaws.core.dataset import Answer, Attribute, Categorical
from treelaws.exact.errors import InputError
from treelaws.exact.notation import NUMBER, decimal_of, fraction, spell
from treelaws.exact.numbers import exact


def label(value: Answer) -> str:
    """A class or a category as text. A number is spelt by its value, so 1.0 is ``1``."""
    if isinstance(value, str):
        return value
    return fraction(value) if value.denominator == 1 else spell(value)


def spelling(text: str) -> str:
    """What is common to the ways of writing one label. A code such as 007 is not a number."""
    text = unicodedata.normalize("NFC", text.strip())
    if NUMBER.fullmatch(text) and not re.match(r"\+|-?0[0-9]", text):
        try:
            return label(Fraction(decimal_of(text)))
        except InputError:
            return text
    return text.lower() if text.lower() in ("true", "false") else text


def text_of(value: object) -> str:
    """A Python or NumPy value as the label of a class or a category."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, str | bool):
        return str(value)
    if isinstance(value, Integral | Real | Decimal):
        return label(exact(value))  # type: ignore[arg-type]
    raise InputError(f"a class or a category is text or a number, not {type(value).__name__}")


def as_declared(row: Mapping[str, Any], attributes: Iterable[Attribute]) -> dict[str, Any]:
    """A row whose categories are given by their ``spelling``, with each attribute's own labels."""
    labels = {
        (attribute.name, spelling(value)): value
        for attribute in attributes
        if isinstance(attribute, Categorical)
        for value in attribute.values
    }
    return {name: labels.get((name, cell), cell) for name, cell in row.items()}
