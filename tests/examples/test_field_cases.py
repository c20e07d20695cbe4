"""Inputs that show a kind of mistake seen in a real library, each with its right answer."""

from fractions import Fraction as F

import pytest
from attrs import evolve

import treelaws as tl
from tests.tables import ABSOLUTE, cut, faults, outcomes, root, says, table, tree_file
from treelaws.core.candidates import candidates
from treelaws.core.impurity import squared_error
from treelaws.core.routing import Presence, Subset, Threshold
from treelaws.core.tree import leaves


def best(rows, rules=tl.CART, weights=()):
    return list(outcomes(root(table(rows, weights), rules)))


def test_a_tie_is_no_bug():
    found = [(s.test, s.gain) for s in best("0,0:0 0,1:0 1,0:0 1,1:1")]
    assert found == [(Threshold(name, F(1, 2)), F(1, 8)) for name in ("x0", "x1")]


def test_threshold_rounding():
    tree = tl.grow(tl.from_arrays([[0.1], [0.5]], [0, 1]))
    assert (tree.root.test.threshold, tl.predict(tree, [[0.3]])) == (F(3, 10), ["0"])
    assert tl.predict(tl.grow(tl.from_arrays([[0.1], [0.5]], [0, 1]), "scikit-learn"), [[0.3]]) == [
        "1"
    ]


@pytest.mark.parametrize("low", [1.0, 1 + 2**-52])
def test_neighbouring_floats(low):
    data = tl.from_arrays([[low], [low + 2**-52]], ["P", "Q"])
    assert tl.predict(tl.from_json(tl.to_json(tl.grow(data))), data) == ["P", "Q"]


def test_integers_past_float32():
    data = table("16777216:0 16777217:1")
    assert [len(leaves(tl.grow(data, rules).root)) for rules in ("cart", "scikit-learn")] == [2, 1]


def test_statistics_with_missing_rows():
    (split,) = best("?:0 ?:2 1:1 2:9 3:11", tl.CART_REGRESSION)
    assert (split.test, split.gain) == (Threshold("x0", F(3, 2), 0), F(486, 25))
    assert list(map(squared_error, split.branches)) == [F(2, 3), 1]


def test_one_value_plus_missing():
    assert [(s.test, s.gain) for s in best("5:0 5:0 ?:1")] == [(Presence("x0"), F(4, 9))]


def test_weighted_median():
    start = root(table("1:0 2:4 3:5 4:9", (1, 1, 1, 4)), ABSOLUTE)
    splits = candidates(start, start.data.attributes)
    assert start.summary.error == 18
    assert [sum(part.error for part in split.branches) for split in splits] == [9, 8, 5]
    assert [split.test.threshold for split in outcomes(start)] == [F(7, 2)]


def test_sorted_prefixes_fail_under_absolute_error():
    (split,) = best("a:0 a:0 a:0 b:2 b:2 b:5 c:0 c:3 c:3 d:5 d:5 d:5", ABSOLUTE)
    assert (split.test.values, sum(part.error for part in split.branches)) == (("a", "c"), 12)


def test_sorted_prefixes_fail_with_a_leaf_size():
    assert [s.test for s in best("c:0 c:0 b:0 a:1", evolve(tl.CART, min_leaf=2))] == [
        Subset("x0", ("a", "b"))
    ]


def test_cancellation():
    (split,) = best("1:1e8 2:1e8 3:100000001 4:100000001", tl.CART_REGRESSION)
    assert (squared_error(split.known), split.gain, split.test.threshold) == (
        F(1, 4),
        F(1, 4),
        F(5, 2),
    )


def test_the_denominator_of_gain_ratio():
    top = tl.explain(table("a,a,k:P b,a,k:P c,b,k:Q d,b,k:Q"), tl.C45).nodes[0]
    assert ([split.score for split in top.splits], top.barred) == ([F(1, 2), 1], ("x2",))


def test_which_risk_is_pruned():
    data = table("1:0 1:0 2:0 2:0 2:1")
    paths = [tl.pruning_path(tl.grow(data), data, risk) for risk in ("error", "impurity")]
    assert [[(s.alpha, s.leaves) for s in path] for path in paths] == [
        [(0, 1)],
        [(0, 2), (F(4, 75), 1)],
    ]


def test_no_endless_recursion():
    top = tl.grow(table("7,1:P 7,1:Q 7,2:P 7,2:Q")).root
    assert top.test == Threshold("x1", F(3, 2))
    assert [child.stop for child in top.children] == [tl.NoAttributes()] * 2


def test_an_unseen_category():
    tree = tl.grow(table("a,u:P a,v:Q a,v:Q b,u:R b,v:R b,w:R b,w:R"), tl.ID3)
    assert tl.predict(tree, [["a", "w"], ["a", "new"], ["new", "u"]]) == ["Q", "Q", "R"]


def test_a_printed_threshold():
    data, nodes = table("0.001:0 0.003:1"), [cut("0.00", 1, 2), says(0), says(1)]
    assert faults(tl.check(tree_file(*nodes, decimals=2), data)) == [(0, "split.best", "rounding")]
    assert tl.check(tree_file(*nodes, decimals=4), data).verdict == "violates"
    assert tl.check(tree_file(*nodes), data).verdict == "violates"
