"""What a report says, beyond the rule and the grade."""

from fractions import Fraction as F

import pytest
from attrs import evolve

import treelaws as tl
from tests.tables import ABSOLUTE, by, cut, says, table, tree_file

P, Q = says("P"), says("Q")
RAISING = evolve(tl.CART, pruning=[tl.ErrorBased()], max_depth=1)


def violations(nodes, rows, rules):
    report = tl.check(tree_file(*nodes), table(rows), rules)
    return [finding for finding in report.findings if finding.grade == "violation"]


@pytest.mark.parametrize(
    ("nodes", "rows", "rules", "message"),
    [
        (
            [says("P", summary={"counts": {"P": 2}})],
            "1:P",
            tl.CART,
            "the node gives its counts of P as 2, and the data give 1",
        ),
        (
            [says("P", summary={"impurity": 0})],
            "1:P 1:P 1:Q",
            tl.CART,
            "the node gives its impurity as 0, and the data give 0.444444444444",
        ),
        ([Q], "1:P 1:P 1:Q", tl.CART, "Q has weight 1 of 3"),
        (
            [by("multiway", "abz", 1, 2, 3), P, Q, P],
            "a:P b:Q b:Q",
            tl.ID3,
            "P has weight 1 of 3 in the parent of this empty node",
        ),
        ([says(1)], "1:0 1:0 1:1", tl.CART_REGRESSION, "the mean is 0.33333333333333333"),
        ([says(1)], "1:0 1:0 1:1", ABSOLUTE, "the median is 0"),
        (
            [by("multiway", "ab", 1, 2), P, Q],
            "a:P b:Q d:Q c:Q",
            tl.ID3,
            "no branch takes 'c', 'd', so 2 of the rows are lost",
        ),
    ],
)
def test_a_message_gives_both_figures(nodes, rows, rules, message):
    assert [finding.message for finding in violations(nodes, rows, rules)] == [message]


@pytest.mark.parametrize(
    ("nodes", "rows", "message"),
    [
        ([cut(1, 1, 2, attribute="z"), P, Q], "1:P 2:Q", "there is no column 'z'"),
        ([by("subset", "2", 1, 2), P, cut(1, 3, 4), P, Q], "1:P 2:Q", "but it has categories"),
        ([cut(1, 1, 2), P, by("subset", "2", 3, 4), P, Q], "1:P 2:Q", "but it holds numbers"),
        ([cut(1, 1, 3), P, Q], "1:P 2:Q", "has a child 3, but there is no such node"),
        ([P, P, Q], "1:P", "node 1 cannot be reached"),
    ],
)
def test_a_tree_that_does_not_fit_is_bad_input(nodes, rows, message):
    with pytest.raises(tl.InputError, match=message):
        violations(nodes, rows, tl.CART)


def test_class_counts_do_not_fit_a_numeric_target():
    with pytest.raises(tl.InputError, match="counts classes"):
        violations([says(1, summary={"counts": {"1": 1}})], "1:1", tl.CART_REGRESSION)


def test_a_class_is_counted_under_any_spelling():
    assert violations([says(1, summary={"counts": {"1.0": 1}})], "1:1", tl.CART) == []


def test_an_empty_node_has_nothing_to_round():
    for stated, count in [(0, 0), (1e-30, 1)]:
        empty = says("Q", summary={"impurity": stated})
        nodes = [by("multiway", "abz", 1, 2, 3), P, Q, empty]
        assert len(violations(nodes, "a:P b:Q b:Q", tl.ID3)) == count


def test_strictness_fails_rounding_alone():
    data = table("1:0 1:0 1:1")
    verdicts = [
        tl.check(tree_file(says(mean)), data, tl.CART_REGRESSION, strict=strict).verdict
        for mean in ("1/3", 1 / 3)
        for strict in (False, True)
    ]
    assert verdicts == ["conforms", "conforms", "conforms", "violates"]


def test_a_replay_gives_the_gap_where_both_tests_part_the_rows():
    """The cuts at 1 and at 2 gain 1/6 and 1/2."""
    (finding, *_) = violations([cut(1, 1, 2), P, Q], "1:P 2:P 3:Q 3:Q " * 4, RAISING)
    assert (finding.rule, finding.gap) == ("split.best", F(1, 3))


def test_swapped_children_are_found_at_their_own_path():
    nodes = [cut(1, 1, 2), says("R"), cut(2, 4, 3), P, Q]
    (finding, *_) = violations(nodes, "1:R 1:R 1:R 2:P 3:Q", tl.CART)
    assert (finding.node, finding.rule, finding.path) == (2, "split.children", "x0 > 1")


def test_a_diagnosis_reads_the_least_gain_off_the_tree():
    """The root gains 7/18, the branch below it 1/9, and a third would gain nothing."""
    nodes = [cut(1, 1, 2), says("R"), cut(2, 3, 4), P, Q]
    rows = "1,0:R 1,0:R 1,0:R 1,0:R 1,0:R 1,0:R 2,0:P 2,0:P 3,0:P 3,0:Q 3,1:P 3,1:Q"
    found = tl.check(tree_file(*nodes), table(rows)).diagnosis
    assert "--min-gain 0.111" in found


def test_a_diagnosis_may_be_that_the_tree_was_not_pruned():
    rules = evolve(tl.CART, pruning=[tl.CostComplexity(1)])
    report = tl.check(tree_file(cut(1, 1, 2), P, Q), table("1:P 2:Q"), rules)
    assert report.diagnosis == ("--prune none",)
