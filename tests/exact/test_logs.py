import math
import random
from decimal import Context, Decimal
from fractions import Fraction as F
from itertools import product

import pytest

from tests import oracle
from treelaws.exact.errors import InputError, PrecisionError
from treelaws.exact.logs import (
    BIT,
    Logs,
    Ratio,
    _certain_sign,
    compare,
    coprime_basis,
    log2,
    multiplicity,
    near,
)
from treelaws.exact.numbers import exact

THREE, FIVE = log2(F(3)), log2(F(5))


def test_numbers_mean_their_decimals():
    assert [exact(x) for x in (1e23, Decimal("1.10"), 3, F(1, 3))] == [
        10**23,
        F(11, 10),
        3,
        F(1, 3),
    ]
    with pytest.raises(InputError, match="finite"):
        exact(math.inf)


def test_arithmetic():
    assert 1 + THREE == log2(F(6)) == THREE + 1
    assert 2 - THREE == log2(F(4, 3)) == -(THREE - 2)
    assert 2 * THREE == log2(F(9)) == THREE / F(1, 2)
    assert THREE != "log2(3)" and Ratio(THREE, BIT) != "log2(3)"
    assert log2(F(1)).terms == (THREE - THREE).terms == ()
    assert not THREE < THREE and not Ratio(THREE, FIVE) < Ratio(THREE, FIVE)
    assert Ratio(THREE, FIVE) < 1 < Ratio(FIVE, THREE) != 1
    with pytest.raises(InputError, match="positive"):
        log2(F(0))


def test_a_tie_of_ratios_is_found_formally():
    assert Ratio(log2(F(9)), log2(F(25))) == Ratio(THREE, FIVE)
    assert Ratio(log2(F(36)), log2(F(6))) == 2
    assert Ratio(log2(F(15)), BIT) == THREE + FIVE


@pytest.mark.parametrize("digits", [13, 16, 20, 39, 45, 200])
def test_near_ties_are_settled(digits):
    above, tiny = log2(F(10**digits + 1, 10**digits)), F(1, 10**digits)
    assert (compare(THREE + above, THREE), compare(THREE, THREE + above)) == (1, -1)
    assert tiny < above < 2 * tiny
    assert Ratio(THREE, FIVE + above) < Ratio(THREE, FIVE) < Ratio(THREE + above, FIVE)


def test_precision_is_capped():
    with pytest.raises(PrecisionError, match="2560 digits"):
        compare(THREE + F(1, 10**2600), THREE)


@pytest.mark.parametrize(
    "scale", [F(10**400), F(1, 10**400), F(10**200), F(10**308), F(1, 10**160)]
)
def test_floats_that_overflow_or_underflow_decide_nothing(scale):
    assert compare(THREE * scale, FIVE * scale) == -1
    assert compare(Ratio(FIVE * scale, THREE * scale), Ratio(THREE * scale, FIVE * scale)) == 1
    assert Ratio(log2(F(9)) * scale, log2(F(25)) * scale) == Ratio(THREE * scale, FIVE * scale)


def test_estimates_keep_to_their_bounds():
    x, right = THREE * F(7, 3) - FIVE, oracle.log2(F(3)) * F(7, 3) - oracle.log2(F(5))
    for (value, error), most in ((x.rough, 1e-12), (x.estimate(40), 1e-39)):
        assert abs(F(value) - right) < error < most
    assert float(x) == float(right)
    assert float(log2(F(9)) - 2 * THREE) == float(Logs(())) == 0
    assert float(log2(F(10**38 + 1, 10**38))) == pytest.approx(
        1e-38 / math.log(2), rel=1e-15, abs=0
    )
    assert float(Ratio(THREE, FIVE)) == pytest.approx(math.log(3, 5), rel=1e-15)


def test_large_numbers_are_never_factored():
    p, q = 2**127 - 1, 2**521 - 1
    assert coprime_basis([p * q, p * p, 1]) == {p, q}
    assert multiplicity(p, p**3 * q) == 3
    assert log2(F(p * q)) == log2(F(p)) + log2(F(q))


def test_the_bounds_are_the_stated_ones():
    x = log2(F(4, 8)) + Logs(((4, F(-1)), (16, F(1))))
    assert x.rough == (1, 7 * 2**-45)
    assert x.estimate(40)[1] == pytest.approx(7e-40, rel=1e-15, abs=0)
    assert Logs(()).rough == (0, 2**-500)
    assert Logs(()).estimate(40) == (0, 0)
    assert (THREE * 10**400).rough == (0, math.inf)
    assert (FIVE + THREE).terms == ((3, 1), (5, 1))


@pytest.mark.parametrize("digits", [1, 12, 17, 19, 25, 38])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_small_sum_is_still_read_to_25_digits(digits, sign):
    t = F(3, 7 * 10**digits)
    ln = sum((-1) ** k * t ** (k + 1) / (k + 1) for k in range(40))
    right = sign * ln / F(Context(prec=60).ln(2))
    assert abs(near(sign * log2(1 + t)) / right - 1) < F(1, 10**25)


def test_an_estimate_decides_only_beyond_every_error():
    """Each of four numbers may be anywhere within its error, and ad - cb is extreme at a corner."""
    rng = random.Random(0)
    for _ in range(1500):
        four = [(F(rng.randint(-9, 9)), F(rng.choice([0, 0, 1, 2]))) for _ in range(4)]
        corners = [a * d - c * b for a, b, c, d in product(*((x - e, x + e) for x, e in four))]
        middle = four[0][0] * four[3][0] - four[2][0] * four[1][0]
        reach = sum(
            (abs(x) + dx) * (abs(y) + dy) - abs(x * y)
            for (x, dx), (y, dy) in (four[::3], four[1:3])
        )
        sign = _certain_sign(*four)
        assert sign == (middle > reach) - (middle < -reach)
        assert not sign or all(corner * sign > 0 for corner in corners)
    for huge in (1e200, -1e200):
        assert _certain_sign((huge, 0.0), (1.0, 0.0), (1.0, 0.0), (1e200, 0.0)) == 0
