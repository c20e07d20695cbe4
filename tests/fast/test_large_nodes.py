"""The screen against the sweep on tables past a small node's size, and what it leaves behind."""

import gc
import warnings

import numpy as np
import pytest
from attrs import evolve

import treelaws as tl
from tests.tables import ABSOLUTE, ENTROPY, ERRORS, POISSON


def sample(rules, gaps):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=600).round(2), random.integers(0, 5, 600)])
    y = np.abs(X.sum(axis=1) + random.normal(size=600)).round().clip(0, 3).astype(int)
    X[random.random(X.shape) < gaps] = np.nan
    return tl.from_arrays(X, y), evolve(rules, max_depth=3)


@pytest.mark.parametrize(
    ("rules", "gaps"),
    [
        *((rules, 0) for rules in (tl.CART, ENTROPY, ERRORS, tl.CART_REGRESSION, POISSON, tl.J48)),
        *((rules, 0.1) for rules in (tl.CART, ABSOLUTE, tl.C45, tl.J48)),
        (evolve(tl.CART, missing="surrogates", priors=[0.1, 0.2, 0.3, 0.4]), 0.1),
        (evolve(tl.C45, numeric_penalty=True, thresholds="training", min_leaf=30), 0.1),
    ],
)
def test_the_screen_writes_the_file_that_the_sweep_does(rules, gaps):
    data, rules = sample(rules, gaps)
    tree = tl.grow(data, rules)
    assert tl.to_json(tree) == tl.to_json(tl.grow(data, rules, plain=True))
    assert tl.check(tree, data).verdict == "conforms"


@pytest.mark.parametrize("running", [True, False])
def test_the_collector_is_left_as_it_was_even_after_an_error(running):
    def fail(_):
        raise KeyboardInterrupt

    (gc.enable if running else gc.disable)()
    try:
        with pytest.raises(KeyboardInterrupt):
            tl.grow(*sample(tl.CART, 0), progress=fail)
        assert gc.isenabled() is running
    finally:
        gc.enable()


def test_progress_begins_before_any_leaf_and_sums_to_one():
    shares = []
    tl.grow(*sample(tl.C45, 0.1), progress=shares.append)
    assert shares[0] > 0 and min(shares) >= 0 and sum(shares) == pytest.approx(1)


def test_many_shared_rows_with_no_limit_on_depth_get_a_warning():
    data = tl.read_table({"x": [1, 2, *[None] * 5001], "y": ["P", *["Q"] * 5002]})
    with pytest.warns(tl.RulesWarning, match="max_depth=10"):
        tl.grow(data, tl.C45)
    with warnings.catch_warnings(action="error"):
        tl.grow(data, tl.C45, max_depth=10)
