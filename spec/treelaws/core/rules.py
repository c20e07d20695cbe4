"""Rules: every choice that tells one learner from another, as plain data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from attrs import evolve, field, frozen

from treelaws.core.dataset import Answer, as_tuple
from treelaws.core.errors import require
from treelaws.core.exact import ONE, ZERO, Number, exact
from treelaws.core.impurity import CRITERIA, Criterion

if TYPE_CHECKING:
    from treelaws.core.decision import Steps
    from treelaws.core.pruning.fold import Method

CATEGORIES = ("subset", "multiway", "one-vs-rest")
MISSING = ("each-side", "fractional", "refuse")
ZERO_GAIN = ("split", "stop")
THRESHOLDS = ("midpoint", "training")


def one_of(*options: object) -> Any:
    """A field that holds one of these, and by default the first."""

    def check(_: object, attribute: Any, value: object) -> None:
        listed = ", ".join(map(str, options))
        require(value in options, f"{attribute.name} must be one of {listed}, not {value!r}")

    return field(default=options[0], validator=check)


def not_negative(_: object, attribute: Any, value: Any) -> None:
    require(value is None or value >= 0, f"{attribute.name} must not be negative")


def _pairs(where: Mapping[str, str | Number] | Iterable[Any]) -> tuple[tuple[str, Answer], ...]:
    return tuple((k, v if isinstance(v, str) else exact(v)) for k, v in dict(where).items())


@frozen
class Order:
    """A dictated order: test the first of these attributes that has a candidate.

    It holds below the branches that the values in ``where`` take, or everywhere.
    """

    attributes: tuple[str, ...] = field(converter=as_tuple)
    where: tuple[tuple[str, Answer], ...] = field(default=(), converter=_pairs)


@frozen(kw_only=True)
class Rules:
    """How a tree is to be grown. Vary a preset with ``attrs.evolve``.

    >>> evolve(CART, max_depth=3).max_depth
    3
    """

    criterion: str = field(default="gini")
    categories: str = one_of(*CATEGORIES)
    missing: str = one_of(*MISSING)
    order: tuple[Order, ...] = field(default=(), converter=as_tuple)

    max_depth: int | None = field(default=None, validator=not_negative)
    min_split: Fraction = field(default=Fraction(2), converter=exact, validator=not_negative)
    min_leaf: Fraction = field(default=ONE, converter=exact, validator=not_negative)
    min_leaf_weight: Fraction = field(default=ZERO, converter=exact, validator=not_negative)
    min_impurity: Fraction = field(default=ZERO, converter=exact, validator=not_negative)
    min_gain: Fraction = field(default=ZERO, converter=exact, validator=not_negative)
    zero_gain: str = one_of(*ZERO_GAIN)

    average_gain: bool = one_of(False, True)
    min_branch_weight: Fraction = field(default=ZERO, converter=exact, validator=not_negative)
    numeric_penalty: bool = one_of(False, True)
    thresholds: str = one_of(*THRESHOLDS)

    pre_pruning: bool = one_of(False, True)
    pruning: tuple[Method, ...] = field(default=(), converter=as_tuple)
    dialect: Steps | None = None

    def __attrs_post_init__(self) -> None:
        names = ", ".join(CRITERIA)
        require(self.criterion in CRITERIA, f"criterion must be one of {names}")

    @property
    def measure(self) -> Criterion:
        """The criterion that ``criterion`` names."""
        return CRITERIA[self.criterion]


CART = Rules(criterion="gini", categories="subset", missing="each-side")
CART_REGRESSION = evolve(CART, criterion="squared-error")
ID3 = Rules(criterion="entropy", categories="multiway", missing="refuse")
C45 = Rules(criterion="gain-ratio", categories="multiway", missing="fractional")
