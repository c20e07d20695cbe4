import math

import pytest

from treelaws.testing import assert_impurity


def gini(counts):
    return 1 - sum((n / sum(counts)) ** 2 for n in counts)


def entropy(counts):
    return -sum(n / sum(counts) * math.log(n / sum(counts)) for n in counts if n)


@pytest.mark.parametrize("f", [gini, entropy, lambda c: 1e-20 * (1 - max(c) / sum(c))])
def test_impurities_pass(f):
    assert_impurity(f)


@pytest.mark.parametrize(
    ("f", "words"),
    [
        (lambda c: gini(c) + 0.1, r"purity fails: f\(\[0, 1\]\) = 0.1"),
        (lambda c: 0, "purity"),
        (lambda c: sum(n * math.log(n) for n in c), r"f\(\[0, 1\]\) raises ValueError"),
        (lambda c: gini(c) * (1 + (c[0] > c[1])), "symmetry"),
        (lambda c: gini(c) * sum(c), "scale"),
        (lambda c: gini(c) * (1 - gini(c)) ** 3, "maximum at equal shares"),
        (lambda c: gini(c) ** 2, "non-negative gain"),
    ],
)
def test_the_broken_law_is_named(f, words):
    with pytest.raises(AssertionError, match=words):
        assert_impurity(f)
