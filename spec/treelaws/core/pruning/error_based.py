"""C4.5's error-based pruning: judge each leaf by a pessimistic estimate of its errors."""

from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import count
from statistics import NormalDist

from attrs import field, frozen

from treelaws.core.errors import require
from treelaws.core.exact import ONE, Exact, exact, total
from treelaws.core.grow import descend, leaf
from treelaws.core.place import Place
from treelaws.core.pruning.fold import Method, Priced
from treelaws.core.recursion import Recursion, run
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules, not_negative, one_of
from treelaws.core.stopping import Stop
from treelaws.core.summary import Tally
from treelaws.core.tree import Branch, Leaf, Node, leaves

DIGITS = Context(prec=70)
"""The working precision, for 50 right digits. This is the one inexact quantity in ``core``."""

PI = Decimal("3.141592653589793238462643383279502884197169399375105820974944592307816")


@frozen
class ErrorBased(Method):
    """Take a leaf, or else the heaviest child raised, if it costs at most ``margin`` more."""

    confidence: Fraction = field(default=Fraction(1, 4), converter=exact)
    raising: bool = one_of(True, False)
    margin: Fraction = field(default=Fraction(1, 10), converter=exact, validator=not_negative)

    def __attrs_post_init__(self) -> None:
        require(
            Fraction(1, 10**9) <= self.confidence < 1, "confidence must be from 1e-9 to below 1"
        )

    def cost(self, leaf: Leaf, rows: Rows, rules: Rules, place: Place) -> Exact:
        require(isinstance(leaf.summary, Tally), "error-based pruning needs a class target")
        return pessimistic_errors(leaf.summary.weight, leaf.summary.error, self.confidence)

    def choose(
        self, cut: Priced, kept: Priced, rows: Rows, rules: Rules, place: Place
    ) -> Priced | Node:
        assert isinstance(kept.node, Branch)
        if not self.raising:
            return cut if cut.cost <= kept.cost + self.margin else kept
        heaviest = max(reversed(kept.node.children), key=lambda child: child.summary.weight)
        raised = run(refit(heaviest, rows, rules, place))
        cost = total(self.cost(each, rows, rules, place) for each in leaves(raised))
        if cut.cost <= min(kept.cost, cost) + self.margin:
            return cut
        return raised if cost <= kept.cost + self.margin else kept


def refit(node: Node, rows: Rows, rules: Rules, place: Place) -> Recursion[Node]:
    """The same tests, with the summaries and answers of other rows."""
    if isinstance(node, Leaf):
        return leaf(rows.summary, Stop.PRUNED, place)
    sites = zip(node.children, descend(rows, node.test, rules, place), strict=True)
    children = yield (refit(child, part, rules, below) for child, (part, below) in sites)
    return Branch(rows.summary, node.test, children)


def pessimistic_errors(n: Fraction, e: Fraction, confidence: Fraction) -> Fraction:
    r"""An upper confidence limit on the errors of a leaf that gets e of its weight n wrong.

    .. math:: U = n \frac{h + z^2/2 + z \sqrt{h (1 - h/n) + z^2/4}}{n + z^2}, \quad h = e + 1/2

    >>> round(float(pessimistic_errors(Fraction(14), Fraction(5), Fraction(1, 4))), 6)
    6.76112
    """
    if not n or confidence > Fraction(1, 2):
        return e
    if e < 1:
        flawless = n * (1 - Fraction(DIGITS.power(_decimal(confidence), _decimal(1 / n))))
        return (1 - e) * flawless + e * pessimistic_errors(n, ONE, confidence)
    if (h := e + Fraction(1, 2)) >= n:
        return max(n, e)
    z = normal_deviate(confidence)
    root = Fraction(DIGITS.sqrt(_decimal(h * (1 - h / n) + z * z / 4)))
    return Fraction(_decimal(n * (h + z * z / 2 + z * root) / (n + z * z)))


@cache
def normal_deviate(tail: Fraction) -> Fraction:
    r"""The z that a standard normal variable exceeds with this chance, by Newton's method.

    .. math:: \Phi(z) = \frac12 + \varphi(z) (z + z^3/3 + z^5/(3 \cdot 5) + \dots)
    """
    with localcontext(DIGITS):
        z = Decimal(-NormalDist().inv_cdf(float(tail)))
        for _ in range(4):
            series, term, odd = Decimal(0), z, count(3, 2)
            while series + term != series:
                series, term = series + term, term * z * z / next(odd)
            density = (-z * z / 2).exp() / (2 * PI).sqrt()
            z += _decimal(Fraction(1, 2) - tail) / density - series
    return Fraction(z)


def _decimal(x: Fraction) -> Decimal:
    return DIGITS.divide(x.numerator, x.denominator)
