"""A threshold that was rounded for printing is right if a right one rounds to it."""

import json
from fractions import Fraction as F

import pytest
from attrs import evolve

import treelaws as tl
from tests.tables import cut, says, table, tree_file

STUMP = evolve(tl.CART, max_depth=1)


def verdict(rows, threshold, answers, strict=False):
    branch = cut(threshold, 1, 2)
    branch["test"]["strict"] = strict
    tree = tl.from_json(json.dumps(tree_file(branch, *map(says, answers))))
    return tl.check(evolve(tree, blur=F(1, 100)), table(rows), STUMP).verdict


@pytest.mark.parametrize(
    ("threshold", "right"),
    [(0.9939, False), (0.994, True), (1.004, True), (1.006, True), (1.016, True), (1.0161, False)],
)
def test_the_reach_of_a_printed_threshold(threshold, right):
    expected = "conforms" if right else "violates"
    assert verdict("1.004:P 1.006:Q", threshold, "PQ") == expected
    assert verdict("-1.004:P -1.006:Q", -threshold, "QP") == expected
    assert verdict("1.004:P 1.006:Q", threshold, "PQ", strict=True) == expected


@pytest.mark.parametrize(
    ("answers", "expected"), [("PQ", "conforms"), ("QP", "conforms"), ("QQ", "violates")]
)
def test_each_right_threshold_in_reach_is_tried(answers, expected):
    assert verdict("1.001:P 1.002:Q 1.003:P", 1, answers) == expected


@pytest.mark.parametrize("heading", ["pruned", "unpruned"])
@pytest.mark.parametrize(
    ("printed", "expected"), [("0.123456", "conforms"), ("0.12345", "violates")]
)
def test_j48_prints_a_training_value_to_six_decimals(heading, printed, expected):
    text = f"J48 {heading} tree\n---\n\nx0 <= {printed}: P (4.0)\nx0 > {printed}: Q (4.0)\n"
    assert tl.check(text, table("0.1234564:P 5:Q " * 4)).verdict == expected
