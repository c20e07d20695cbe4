"""Hypothesis strategies for tables of the kinds that have caught real libraries."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve
from hypothesis import strategies as st

from treelaws.api.start import as_rules
from treelaws.core.dataset import Attribute, Categorical, Dataset, Numeric
from treelaws.core.rules import CART, Rules
from treelaws.core.summary import Rates, Tally
from treelaws.exact.errors import require
from treelaws.testing.case import Case

ORDINARY_NUMBERS: Sequence[Sequence[float]] = (
    range(2),
    range(3),
    range(6),
    (-2.5, -1, -0.25, 0, 0.1, 0.3, 0.5, 10),
    (0.001, 0.002, 0.003, 0.004),
    range(-20, 200),
    (7,),
)
EXTREME_NUMBERS: Sequence[Sequence[float]] = (
    [1 + k * 2.0**-52 for k in range(4)],
    range(2**24, 2**24 + 4),
    [k / 10**9 for k in range(4)],
)
ORDINARY_TARGETS: Sequence[Sequence[float]] = (
    range(3),
    range(-5, 13),
    (0.1, 0.2, 0.7, 9.8),
    (0, 1, 2, 100),
    (3.3,),
)
EXTREME_TARGETS: Sequence[Sequence[float]] = (range(10**8, 10**8 + 3), (0, 2e-8, 5e-8))


@st.composite
def cases(
    draw: st.DrawFn,
    rules: Rules | str = CART,
    *,
    numeric: bool = True,
    categorical: bool = True,
    whole_labels: bool = False,
    limits: bool = True,
    extremes: bool = True,
    weights: bool = False,
    missing: bool = False,
    queries: bool = False,
) -> Case:
    """Cases for a learner that follows these rules.

    :param numeric: whether there may be numeric attributes.
    :param categorical: whether there may be categorical attributes.
    :param whole_labels: whether classes are 0, 1, 2, ... and not letters.
    :param limits: whether to vary those of max_depth, min_split and min_leaf that are not set.
    :param extremes: whether to use neighbouring floats, and huge and tiny numbers.
    :param weights: whether rows have weights.
    :param missing: whether values may be missing.
    :param queries: whether to ask for predictions.
    """
    rules = as_rules(rules)
    require(numeric or categorical, "a table needs numeric or categorical attributes")
    require(not missing or rules.missing != "refuse", "these rules refuse missing values")

    def one_of(options: Sequence[Any]) -> Any:
        return draw(st.sampled_from(options))

    def cells(values: Sequence[Any], size: int) -> list[Any]:
        # A large number taken modulo a few is spread evenly, where a small one favours the ends.
        picks = st.lists(st.integers(0, 2**20), min_size=size, max_size=size)
        return [values[(pick + pick // 1021) % len(values)] for pick in draw(picks)]

    size = one_of((4, 1, 2, 3, 5, 6, 6, 7, 7, 8, 8, 8, 10, 12, 16, 28, 40))
    attributes: list[Attribute] = []
    pools: list[Sequence[Any]] = []
    for k in range(one_of((1, 2, 2, 3))):
        if numeric and not (categorical and draw(st.booleans())):
            wide = [ORDINARY_NUMBERS[5]] * 8 if size > 20 else []
            usual = [*ORDINARY_NUMBERS, *ORDINARY_NUMBERS[1:4]]
            pools.append(one_of([*usual, *(EXTREME_NUMBERS if extremes else ()), *wide]))
            attributes.append(Numeric(f"x{k}"))
        else:
            pools.append(
                "abcdefghij"[: one_of((2, 3, 4, 4, 5, 1, *((9, 10, 9, 10) if size > 10 else ())))]
            )
            attributes.append(Categorical(f"x{k}", pools[-1]))
    gappy = [[*pool, *[None] * (missing * one_of((0, 1 + len(pool) // 3)))] for pool in pools]
    if rules.measure.summary is Tally:
        targets: Sequence[Any] = (range(4) if whole_labels else "PQRS")[
            : one_of((2, 2, 2, 3, 3, 4, 1))
        ]
    else:
        targets = one_of(
            [*ORDINARY_TARGETS, *ORDINARY_TARGETS[:2], *(EXTREME_TARGETS if extremes else ())]
        )
        if rules.measure.summary is Rates:
            targets = [abs(target) for target in targets]
    varied = {"max_depth": (0, 1, 1, 2, 3), "min_split": (3, 4, 5, 6), "min_leaf": (2, 2, 3)}
    for name, values in varied.items() if limits else ():
        if getattr(rules, name) == getattr(CART, name) and one_of((False, False, False, True)):
            rules = evolve(rules, **{name: one_of(values)})
    asked = [[*pool, *_between(pool)] for pool in gappy]
    return Case(
        rules,
        attributes,
        zip(*(cells(pool, size) for pool in gappy), strict=True),
        cells(targets, size),
        cells(one_of(((1, 2, 5), (0.1, 0.25, 1, 3), (1, 1, 20))), size) if weights else (),
        zip(*(cells(pool, 8) for pool in asked), strict=True) if queries else (),
    )


def _between(pool: Sequence[Any]) -> list[float]:
    """Values that may fall on a threshold."""
    numbers = [value for value in pool[:8] if isinstance(value, int | float)]
    return sorted({(a + b) / 2 for a in numbers for b in numbers})


def datasets(rules: Rules | str = CART, **options: bool) -> st.SearchStrategy[Dataset]:
    """The tables of :func:`cases`, as data sets."""
    return cases(rules, **options).map(lambda case: case.data)
