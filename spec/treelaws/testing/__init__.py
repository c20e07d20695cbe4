"""Test a tree learner, or an impurity, against the specification from its own test suite."""

from treelaws.testing.campaign import assert_conforms, conform
from treelaws.testing.case import Case
from treelaws.testing.laws import assert_impurity
from treelaws.testing.results import Campaign, Counterexample, Difference
from treelaws.testing.strategies import cases, counts, datasets, partitions, trees

__all__ = [
    "Campaign",
    "Case",
    "Counterexample",
    "Difference",
    "assert_conforms",
    "assert_impurity",
    "cases",
    "conform",
    "counts",
    "datasets",
    "partitions",
    "trees",
]
