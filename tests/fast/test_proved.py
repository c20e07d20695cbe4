from attrs import evolve, fields

import treelaws as tl
from tests.tables import table
from treelaws.api.start import start
from treelaws.core.candidates import splits
from treelaws.fast.proved import Proved
from treelaws.fast.screen.splits import screened_splits
from treelaws.fast.sweep import leading_splits


def test_a_field_that_a_trick_does_not_name_must_keep_its_default():
    others = [own.name for own in fields(tl.Rules) if own.name not in ("min_leaf", "criterion")]
    proved = Proved({"criterion": ("gini", "entropy")}, others)
    assert proved.covers(evolve(tl.ID3, max_depth=2))
    assert not proved.covers(evolve(tl.ID3, min_leaf=2))
    assert not proved.covers(tl.C45)


def test_work_goes_to_the_fastest_tier_that_is_proved_for_it(monkeypatch):
    def tier(rules):
        return start(table("1:0 2:1 ?:1"), rules).site.steps.splits

    shared_medians = evolve(tl.C45, criterion="absolute-error")
    assert tier(tl.CART) is tier(tl.C45) is screened_splits
    assert tier(shared_medians) is leading_splits
    monkeypatch.setattr("treelaws.fast.tiers.SWEEP", Proved({}, ()))
    assert tier(shared_medians) is splits
