"""What the fields of a record may hold. An invalid value cannot be built."""

from collections.abc import Callable, Iterable
from types import UnionType
from typing import TypeVar, get_args

from attrs import Attribute

from treelaws.exact.errors import require
from treelaws.exact.logs import Exact

T = TypeVar("T")
Amount = TypeVar("Amount", bound=Exact | int | None)


def as_tuple(items: Iterable[object]) -> tuple[object, ...]:
    """The items, in a form that cannot change."""
    return tuple(items)


def one_of(*options: T) -> Callable[[object, "Attribute[T]", T], None]:
    """A validator that admits just these values."""

    def check(_: object, field: "Attribute[T]", value: T) -> None:
        listed = ", ".join(map(str, options))
        require(value in options, f"{field.name} must be one of {listed}, not {value!r}")

    return check


def not_negative(_: object, field: "Attribute[Amount]", value: Amount) -> None:
    """A validator that admits zero or more, or no value."""
    require(value is None or value >= 0, f"{field.name} must not be negative")


def each_a(kind: type | UnionType) -> Callable[..., None]:
    """A validator that admits a list of records of this kind."""

    kinds = get_args(kind) if isinstance(kind, UnionType) else (kind,)

    def check(_: object, field: "Attribute[object]", items: Iterable[object]) -> None:
        names = " or ".join(each.__name__ for each in kinds)
        for item in items:
            require(isinstance(item, kind), f"{field.name} lists {names} values, not {item!r}")

    return check


def positive(_: object, field: "Attribute[int | None]", value: int | None) -> None:
    """A validator that admits one or more, or no value."""
    require(value is None or value >= 1, f"{field.name} must be 1 or more")
