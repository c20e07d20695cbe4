import sys

import pytest

from tests.testing import gallery
from treelaws.testing import assert_conforms, conform

RIGHT = (gallery.Right, gallery.RightTakingTheLast, gallery.RightByChance)
MANY_ROWS = {"AtMostTwentyCuts": 22, "GivesUpPastEightCategories": 9}


@pytest.mark.slow
@pytest.mark.parametrize("name", gallery.WRONG)
def test_default_settings_catch_each_wrong_learner(name):
    campaign = conform([sys.executable, gallery.__file__, name], gallery.WRONG[name].rules)
    assert campaign.verdict == "violates"
    assert len(campaign.counterexamples[0].case.y) <= MANY_ROWS.get(name, 8)


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["cart", "id3", "c45", "cart-regression"])
@pytest.mark.parametrize("learner", RIGHT)
def test_right_learners_pass_however_they_break_ties(learner, rules):
    assert conform(learner(), rules).outcomes == {"conforms": 400}


def test_assert_conforms_shows_the_counterexample_and_the_diagnosis():
    assert_conforms(gallery.Right(), "cart", cases=30)
    with pytest.raises(
        AssertionError, match=r"(?s)stop.early, on 4 rows.*--zero-gain stop.*Replay"
    ):
        assert_conforms(gallery.StopsAtZeroGain(), "cart", cases=120, limits=False)
