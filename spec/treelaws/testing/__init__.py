"""Test a tree learner against the specification, from its own test suite."""

from treelaws.testing.campaign import Campaign, Counterexample, assert_conforms, conform
from treelaws.testing.case import Case
from treelaws.testing.strategies import cases, datasets

__all__ = ["Campaign", "Case", "Counterexample", "assert_conforms", "cases", "conform", "datasets"]
