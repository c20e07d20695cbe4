from attrs import evolve

import treelaws as tl
from tests.tables import table


def working(rows, method, rules=tl.CART, **options):
    text = str(tl.explain(table(rows), evolve(rules, pruning=[method]), **options))
    return [line.strip() for line in text.split("\n\n")[-1].split("\n")]


def test_cost_complexity_shows_risk_and_rent_from_the_bottom_up():
    """The squared errors are 2 in the lower branch and 134/3 at the root, over three rows."""
    assert working("1:0 2:2 3:9", tl.CostComplexity(1), tl.CART_REGRESSION)[1:] == [
        "At x0 <= 2.5 (2 rows)",
        "a leaf       risk 0.666667 + 1 × α = 1.66667",
        "the subtree  risk 0 + 2 × α = 2",
        "prune to a leaf",
        "At the root (3 rows)",
        "a leaf       risk 14.8889 + 1 × α = 15.8889",
        "the subtree  risk 0.666667 + 2 × α = 2.66667",
        "keep the subtree",
    ]


def test_the_other_methods():
    held_out = table("1:P 2:P 2:P")
    assert working("1:P 2:Q", tl.ReducedError(), validation=held_out)[2:] == [
        "a leaf       loses 0", "the subtree  loses 2", "prune to a leaf",
    ]  # fmt: skip
    assert working("1:P 2:Q", tl.Collapse())[2:4] == [
        "a leaf       loses 1",
        "the subtree  loses 0",
    ]
    assert "the subtree  0 wrong, counted as 1.5" in working("1:P 2:Q", tl.ErrorBased())
    assert working("1:P", tl.Collapse())[1:] == ["the tree is a single leaf"]
