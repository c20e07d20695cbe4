"""Models as functions: their cells, their answers, and the rows that tell two apart."""

import math

import pytest
from attrs import evolve

from treelaws.audit.functions import Function, Inputs, Pair, _shortest, parting
from treelaws.audit.regions import MISSING, Axis, End, Fork, forks, grid, meetings
from treelaws.audit.search import Budget

P, Q = End(1, "P"), End(2, "Q")


def number(cut, low=P, high=Q, missing=None, name="x", node=0):
    return Fork(node, name, [cut], [], [low, high], missing or low)


def among(values, inside=P, outside=Q, name="x"):
    return Fork(0, name, [], values, [*[inside] * len(values), outside], outside)


def pair(one, other, kind="float64", allow_missing=True, defaults=None):
    one, other = (own if isinstance(own, Function) else Function([own]) for own in (one, other))
    return Pair(one, other, kind, allow_missing, defaults or {"x": 0.0, "z": 0.0})


def test_a_fork_takes_each_value_to_its_step():
    fork, named = number(1.0, missing=End(3, "R")), among(["a"])
    assert [fork.step(value).answer for value in (1.0, 1.5, None)] == ["P", "Q", "R"]
    assert [named.step(value).answer for value in ("a", "b")] == ["P", "Q"]


def test_a_shared_fork_is_listed_once():
    shared = number(1.0)
    top = number(2.0, shared, shared)
    assert forks(top, top, P) == [top, shared]
    assert "steps" not in repr(top) and "missing" not in repr(top)


def test_the_cells_of_an_attribute():
    trees = [number(cut) for cut in (2.0, 1.0, -9.0, 9.0, -10.0)]
    axis = grid(trees, 9.0)["x"]
    assert (axis.ends, axis.present) == ([-9.0, 1.0, 2.0, 9.0], 0b11110)
    assert [axis.cells(tree) for tree in trees] == [
        [0b1110, 0b10000],
        [0b110, 0b11000],
        [0b10, 0b11100],
        [0b11110, 0],
        [0, 0b11110],
    ]


def test_one_more_category_stands_for_all_that_no_test_names():
    assert grid([among(["a"])], 9.0)["x"].categories == ["a", "unseen"]
    assert grid([among(["unseen", "unseen1"])], 9.0)["x"].categories[-1] == "unseen2"
    assert Axis([], ["a", "b", "c"]).cells(among(["b"])) == [0b100, 0b1010]


def test_two_trees_meet_only_where_a_row_can_be():
    one, other = number(1.0, missing=End(3, "R")), number(2.0)

    def met(missing):
        found = meetings(one, other, grid([one, other], 9.0), missing, budget)
        return sorted((a.answer, b.answer, region["x"]) for a, b, region in found)

    budget = Budget()
    assert met(0) == [("P", "P", 0b10), ("Q", "P", 0b100), ("Q", "Q", 0b1000)]
    assert budget.nodes - budget.left == 6
    assert met(1)[-1] == ("R", "P", MISSING)


def test_the_greatest_input_under_a_cut():
    wide, narrow = Inputs("float64", {}), Inputs("float32", {})
    assert (wide.cut(1 + 2**-30, False), narrow.cut(1 + 2**-30, False)) == (1 + 2**-30, 1.0)
    assert wide.cut(1.0, True) == 1 + 2**-24


def score(*values):
    return End(0, values)


def test_a_sum_of_trees_with_each_link():
    trees = [number(0.0, score(-3.0), score(1.0)), score(2.0)]
    total = Function(trees, base=(-0.5,))
    assert (total.at({"x": 1.0}).answer, total.size) == ((2.5,), 5.5)
    chance = evolve(total, link="logistic").at({"x": 1.0}).answer
    assert chance == pytest.approx((1 / (1 + math.exp(-2.5)),))
    wide = Function([score(1000.0, 0.0, 1000.0)], base=(0.0, 0.0, math.log(3)), link="softmax")
    assert wide.at({}).answer == pytest.approx((0.25, 0, 0.75))
    assert Function([P]).size == 0


def test_a_row_with_no_one_end_is_asked_of_the_model():
    assert Function([End(4, None)], otherwise=lambda row: "R").at({}).answer == "R"
    assert Function([P], otherwise=lambda row: "R").at({}) is P


@pytest.mark.parametrize(
    ("a", "b", "precision", "agreed"),
    [
        (P, End(9, "P"), "float64", True),
        (P, End(9, None), "float64", None),
        (End(9, None), P, "float64", None),
        (End(0, "1"), score(1.0), "float64", True),
        (score(1.0), End(0, "1"), "float64", True),
        (End(0, "01"), score(1.0), "float64", False),
        (score(1.0), score(1.0, 1.0), "float64", None),
        (score(-4.0), score(-4 + 2.0**-46), "float64", True),
        (score(-4 + 2.0**-46), score(-4.0), "float64", True),
        (score(4.0), score(4 - 3 * 2.0**-47), "float64", False),
        (score(4.0), score(4 - 2.0**-21), "float32", True),
        (score(4.0), score(4 - 3 * 2.0**-22), "float32", False),
        (score(1.0, 1.0), score(1.0, 2.0), "float64", False),
        (End(0, (1.0,), 0.25), End(0, (1.5,), 0.25), "float64", None),
        (End(0, (1.0,), 0.25), score(1.5), "float64", False),
    ],
)
def test_when_two_answers_agree(a, b, precision, agreed):
    assert pair(Function([P], precision), P).agree(a, b) is agreed


def test_a_mean_near_zero_is_rounded_on_the_scale_of_the_smaller_model():
    models = pair(score(64.0), score(640.0))
    assert models.agree(score(0.0), score(2.0**-48)) is True
    assert models.agree(score(0.0), score(1.01 * 2.0**-48)) is False


def test_each_tree_of_a_sum_may_add_a_rounding():
    def differ(gap):
        one, other = (Function([score(x)], "float32", base=(0.0,)) for x in (4.0, 4 - gap))
        return pair(one, other).differ_on({})

    assert (differ(2.9 * 2.0**-21), differ(3.1 * 2.0**-21)) == (False, True)
    lone = (Function([score(x)], "float32") for x in (4.0, 4 - 2.0**-20))
    assert pair(*lone).differ_on({})


def test_a_witness_is_short_and_has_as_few_missing_values_as_it_can():
    assert pair(number(1.25), number(1.25)).compare() == (None, True)
    assert pair(number(1.25), number(7.5)).compare() == ({"x": 2.0, "z": 0.0}, False)
    assert pair(among(["a"]), among(["a", "b"])).compare()[0]["x"] == "b"
    gaps = pair(number(1.0), number(1.0, missing=Q))
    assert gaps.compare() == ({"x": None, "z": 0.0}, False)
    assert evolve(gaps, allow_missing=False).compare() == (None, True)
    both = number(1.0, P, P, number(1.0, P, P, Q, "z"))
    assert pair(both, P).compare()[0] == {"x": None, "z": None}
    one = number(1.0, P, number(1.0, P, P, Q, "z"), number(1.0, P, P, Q, "z"))
    assert pair(one, P).compare()[0] == {"x": 2.0, "z": None}
    far = number(-12345.5, Q, number(3.0, P, Q))
    assert pair(far, P).compare()[0]["x"] == 4.0


def test_no_row_is_past_the_largest_input():
    cast = Function([number(1e39)], casts=True)
    assert pair(cast, P).compare() == pair(P, cast).compare() == (None, True)
    assert pair(number(1e39), P).compare()[0]["x"] == 2e39
    assert pair(number(-1e39, Q, P), P).compare()[0]["x"] == -1e39


def test_sums_that_cannot_be_matched_tree_by_tree_are_not_called_the_same():
    one, two = Function([score(2.0)], base=(0.0,)), Function([score(1.0)] * 2, base=(0.0,))
    assert pair(one, two).compare() == (None, False)
    assert pair(one, evolve(one, base=(1.0,))).compare() == ({"x": 0.0, "z": 0.0}, False)
    near = (evolve(one, base=(x,)) for x in (1.0, 1 + 2.0**-52))
    assert pair(*near).compare() == (None, True)
    assert pair(End(0, None), P).compare() == (None, False)


@pytest.mark.parametrize(
    ("low", "high", "shortest"),
    [
        (-1.0, 1.0, 0.0),
        (0.0, 1.0, 0.0),
        (-1.0, 0.0, 0.0),
        (0.25, 3.0, 1.0),
        (-3.0, -0.25, -1.0),
        (0.25, 0.3, 0.3),
        (0.25, 0.25, 0.25),
        (998.5, 3000.0, 999.0),
        (1000.5, 3000.0, 2000.0),
        (-3000.0, -1000.5, -2000.0),
        (1 + 2.0**-52, 1 + 2.0**-52, 1 + 2.0**-52),
    ],
)
def test_the_shortest_number_in_an_interval(low, high, shortest):
    assert _shortest(low, high) == shortest


@pytest.mark.parametrize(
    ("one", "other", "value", "parted"),
    [
        (number(1.0), number(3.0), 2.0, (0, 0, "threshold")),
        (number(1.0), number(1.0, missing=Q), None, (0, 0, "missing")),
        (number(1.0), number(3.0, End(7, "R")), 0.0, (1, 7, "leaf")),
        (number(1.0), number(1.0, name="z"), 0.0, (0, 0, "test")),
        (number(1.0), P, 0.0, (0, 1, "test")),
        (P, number(1.0), 0.0, (1, 0, "test")),
        (among(["a"]), among(["a", "b"]), "b", (0, 0, "test")),
    ],
)
def test_where_the_ways_of_a_row_part(one, other, value, parted):
    assert parting(one, other, {"x": value, "z": 0.0}) == parted


def test_a_gap_of_just_the_blur_is_not_known():
    assert pair(P, P).agree(End(0, (0.0,), 1 - 2.0**-48), score(1.0)) is None


def test_the_larger_model_sets_the_rounding_of_a_sum():
    one = Function([number(0.0, score(1.0), score(64.0))], "float32", base=(0.0,))
    other = Function([score(1 + 2.0**-18)], "float32", base=(0.0,))
    assert not pair(one, other).differ_on({"x": 0.0})


def stairs(ends):
    return Fork(0, "x", [float(k) for k in range(len(ends) - 1)], [], ends, ends[0])


def test_a_sure_difference_is_found_among_many_answers_that_are_not_known():
    unknown = [End(k, None) for k in range(300)]
    assert pair(stairs([*unknown, Q, *unknown[::-1]]), P).compare()[0]["x"] == 300
    assert pair(stairs([Q, *unknown]), P).compare()[0]["x"] == 0


def test_the_search_ends_at_two_hundred_sure_differences():
    many = stairs([End(k, "Q" if k % 2 else None) for k in range(1000)])
    doubts = pair(many, P)._doubts(many, P, grid([many], 1e9), 0, Budget())
    assert sum(sure for sure, _ in doubts) == 200


@pytest.mark.parametrize("fewest", [0, 1, 2])
def test_rows_with_few_missing_values_are_tried_before_the_many_that_have_more(fewest):
    def if_missing(names, step, otherwise=P):
        for name in names:
            step = Fork(0, name, [], [], [otherwise], step)
        return step

    many = stairs([End(k, "Q") for k in range(300)])
    names = "abc"[:fewest]
    defaults = dict.fromkeys("abcdx", 0.0)
    for tree in (
        if_missing(names, if_missing("d", many, Q)),
        if_missing(names, Fork(0, "d", [0.0], [], [many, Q], many)),
    ):
        row, _ = pair(tree, P, defaults=defaults).compare()
        assert [name for name in row if row[name] is None] == list(names)


def test_a_witness_lies_in_the_first_run_of_its_cells():
    tree = Fork(0, "x", [0.5, 0.75, 1.5, 3.0, 4.0], [], [P, Q, Q, P, Q, P], P)
    assert pair(tree, P).compare()[0]["x"] == 1.0
    assert pair(Fork(0, "x", [0.5, 0.75], [], [P, Q, P], P), P).compare()[0]["x"] == 0.6
    assert _shortest(1.0, 9.0) == 1.0


def test_a_missing_value_that_goes_low_on_one_side_and_high_on_the_other():
    assert parting(number(1.0), number(1.0, missing=End(5, "R")), {"x": None})[2] == "missing"


def test_a_category_that_no_test_names_takes_the_last_step():
    assert among(["a", "b"]).step("c") is Q
    assert Axis([1.0, 9.0], []).cells(number(1.0)) == [0b10, 0b100]


def test_two_ends_with_one_answer_are_two_ways():
    tree = number(1.0, End(1, "P"), End(1, "P"))
    assert len(list(meetings(tree, P, grid([tree], 9.0), 0, Budget()))) == 2
