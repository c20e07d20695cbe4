from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import evolve
from distributed import Client
from hypothesis import given, settings
from sklearn.datasets import load_diabetes

import treelaws as tl
from tests.tables import PRESETS, problems

WHOLE_TABLE = (evolve(tl.CART, thresholds="training"), evolve(tl.J48, min_branch_weight=1))


@settings(max_examples=60)
@given(problems((*PRESETS, *WHOLE_TABLE), fewest=16, most=24, missing=True, weights=True))
def test_an_executor_gives_the_same_tree_and_progress_sums_to_one(problem):
    done, alone = [], []
    with ThreadPoolExecutor(2) as executor:
        assert tl.grow(*problem, executor=executor, progress=done.append) == tl.grow(
            *problem, progress=alone.append
        )
    assert [sum(done), sum(alone)] == pytest.approx([1, 1])


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results():
    data = tl.from_arrays(*load_diabetes(return_X_y=True))
    tree = tl.grow(data, tl.CART_REGRESSION)
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        executor = client.get_executor()
        assert tl.grow(data, tl.CART_REGRESSION, executor=executor) == tree
        assert tl.choose_alpha(tree, data, folds=3, executor=executor) == tl.choose_alpha(
            tree, data, folds=3
        )
