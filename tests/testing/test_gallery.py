import sys

import pytest

from tests.testing import gallery
from treelaws.testing import assert_conforms, conform

MANY_ROWS = {"AtMostTwentyCuts": 22, "GivesUpPastEightCategories": 9}


def each_in_ci(step, names):
    """One name in so many. The others are left to the long runs."""
    long = pytest.mark.long
    return [pytest.param(name, marks=long if k % step else ()) for k, name in enumerate(names)]


@pytest.mark.slow
@pytest.mark.parametrize("name", each_in_ci(5, gallery.WRONG))
def test_small_tables_catch_each_wrong_learner(name):
    command = [sys.executable, gallery.__file__, name]
    campaign = conform(command, gallery.WRONG[name].rules, max_rows=40)
    assert campaign.verdict == "violates"
    assert min(len(found.case.y) for found in campaign.counterexamples) <= MANY_ROWS.get(name, 8)


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["cart", "id3", "c45", "cart-regression"])
@pytest.mark.parametrize(
    ("learner", "most"),
    [
        (gallery.RightByChance, 40),
        pytest.param(gallery.RightTakingTheLast, 40, marks=pytest.mark.long),
        pytest.param(gallery.Right, 300, marks=pytest.mark.long),
    ],
)
def test_right_learners_pass_however_they_break_ties(learner, most, rules):
    assert conform(learner(), rules, max_rows=most).outcomes == {"conforms": 400}


def test_assert_conforms_shows_the_counterexample_and_the_diagnosis():
    assert_conforms(gallery.Right(), "cart", cases=30)
    with pytest.raises(
        AssertionError, match=r"(?s)stop.early, on 4 rows.*--zero-gain stop.*Replay"
    ):
        assert_conforms(gallery.StopsAtZeroGain(), "cart", cases=120, limits=False)
