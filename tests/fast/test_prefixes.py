from unittest.mock import patch

import pytest
from attrs import evolve
from hypothesis import given

import treelaws as tl
from tests.tables import ABSOLUTE, ENTROPY, outcomes, problems, root, table, two_classes
from treelaws.core.routing import Presence, Subset
from treelaws.fast.tiers import swept


def top(rows, rules=tl.CART, **changes):
    data, rules = table(rows), evolve(rules, **changes)
    assert tl.grow(data, rules, plain=True) == tl.grow(data, rules)
    return tl.grow(data, rules).root


def many(k, targets):
    return " ".join(f"{chr(97 + j)}:{y}" for j in range(k) for y in targets(j))


@pytest.mark.parametrize("rules", [tl.CART, ENTROPY, tl.CART_REGRESSION])
@pytest.mark.parametrize("gaps", ["", " ?:0 ?:0", " ?:1"])
@pytest.mark.parametrize("first", [0, 1])
def test_past_the_limit_prefixes_find_the_best_subset(rules, gaps, first):
    node = top(many(20, lambda j: [(j + first) % 2] * (1 + j % 3)) + gaps, rules)
    assert node.test.values == tuple("acegikmoqs")
    assert [child.summary.error for child in node.children] == [0, 0]


def test_past_the_limit_missing_values_may_stand_alone():
    assert top(many(17, lambda j: [0]) + " ?:1").test == Presence("x0")
    assert top(many(17, lambda j: [1]) + " ?:0").test == Presence("x0")


def test_past_the_limit_nothing_is_approximated():
    three = many(17, lambda j: [j % 3])
    for rows, rules in [
        (three, tl.CART),
        (three, ABSOLUTE),
        (many(17, lambda j: [int(j == 5)]), evolve(tl.CART, min_leaf=2)),
    ]:
        with pytest.raises(tl.InputError, match=r"'x0' has 17 categories.*limit for that is 16"):
            tl.grow(table(rows), rules)
    assert top(three, categories="one-vs-rest", max_depth=1).test == Subset("x0", ("c",))
    sixteen = tl.grow(table(many(16, lambda j: [min(j, 2)])), evolve(tl.CART, max_depth=1))
    assert sixteen.root.test.values == ("a", "b")


@given(
    problems(
        (tl.CART, ENTROPY, tl.CART_REGRESSION),
        False,
        kinds="c",
        widths=(1,),
        fewest=6,
        most=12,
        missing=True,
    )
)
def test_prefixes_past_the_limit_choose_as_all_subsets_do(problem):
    data, rules = two_classes(problem[0]), problem[1]
    every = list(outcomes(root(data, rules)))
    with patch("treelaws.fast.sweep.MAX_CATEGORIES", 1):
        few = list(outcomes(swept(root(data, rules))))
    assert few == every or few[0].gain == every[0].gain == 0


def test_tied_prefixes_come_in_order():
    with patch("treelaws.fast.sweep.MAX_CATEGORIES", 1):
        for rows in ("a:0 b:1 c:2", "a:2 b:1 c:0", "a:1 b:0 c:2", "a:1 b:2 c:0"):
            found = [s.test.values for s in outcomes(swept(root(table(rows), tl.CART_REGRESSION)))]
            assert len(found) == 2 and found == sorted(found)
        assert top("a:0", tl.CART_REGRESSION).stop == tl.Pure()
    letters = top(many(20, lambda j: [int(j not in (0, 9, 16))]))
    assert letters.test.values == ("a", "j", "q")
