"""The definitions again, by brute force and apart from ``core``.

A row is (number, weight, fraction)."""

from decimal import Context
from fractions import Fraction
from functools import cache
from itertools import combinations, product

from treelaws.core.dataset import Numeric

TINY = Fraction(1, 10**40)


def number(cell):
    return Fraction(str(cell))


@cache
def log2(x):
    context = Context(prec=60)
    return Fraction(context.ln(context.divide(x.numerator, x.denominator))) / Fraction(
        context.ln(2)
    )


def entropy(weights):
    shares = [Fraction(w) / sum(weights) for w in weights if w]
    return -sum(p * log2(p) for p in shares)


def all_rows(data):
    weights = data.weights.cells if data.weights else [1] * len(data.target.cells)
    return [(k, number(w), Fraction(1)) for k, w in enumerate(weights) if w]


def weight(rows):
    return sum(w for _, w, _ in rows)


def class_weights(data, rows):
    labels = {data.target.cells[k] for k, _, _ in rows}
    return {y: sum(w for k, w, _ in rows if data.target.cells[k] == y) for y in labels}


def impurity(data, rows, criterion):
    if criterion.endswith("-error") or criterion == "poisson":
        pairs = [(number(data.target.cells[k]), w / weight(rows)) for k, w, _ in rows]
        if criterion == "absolute-error":
            return min(sum(p * abs(y - m) for y, p in pairs) for m, _ in pairs)
        mean = sum(p * y for y, p in pairs)
        if criterion == "poisson":
            return sum(p * y * log2(y / mean) for y, p in pairs if y)
        return sum(p * (y - mean) ** 2 for y, p in pairs)
    shares = [w / weight(rows) for w in class_weights(data, rows).values()]
    if criterion == "gini":
        return sum(p * (1 - p) for p in shares)
    return 1 - max(shares) if criterion == "misclassification" else entropy(shares)


def gain(data, parts, criterion):
    rows = [row for part in parts for row in part]
    after = sum(weight(p) / weight(rows) * impurity(data, p, criterion) for p in parts if p)
    return impurity(data, rows, criterion) - after


def partitions(column, rows, rules):
    """Each candidate as its branches, and the rows that are shared among them."""
    absent = [row for row in rows if column.cells[row[0]] is None]
    values = sorted({column.cells[k] for k, _, _ in rows} - {None})
    if isinstance(column.attribute, Numeric):
        ways = [[values[:k], values[k:]] for k in range(1, len(values))]
    elif rules.categories == "multiway":
        ways = [[[v] for v in values]] * (len(values) > 1)
    else:
        sizes = range(1, 2 if rules.categories == "one-vs-rest" else len(values))
        sides = [
            side for size in sizes for side in combinations(values, size) if size < len(values)
        ]
        ways = [[side, [v for v in values if v not in side]] for side in sides]
    for way in ways:
        parts = [[row for row in rows if column.cells[row[0]] in block] for block in way]
        if not absent or rules.missing == "fractional":
            yield parts, absent
        else:
            yield from (([p + absent * (p is side) for p in parts], []) for side in parts)
    if absent and values and rules.missing == "each-side":
        yield [[row for row in rows if row not in absent], absent], []


def shared(parts, absent):
    shares = [weight(p) / sum(map(weight, parts)) for p in parts]
    return [
        p + [(k, w * s, f * s) for k, w, f in absent] for p, s in zip(parts, shares, strict=True)
    ]


def decision(data, rows, rules, depth=0):
    """Whether the node may be a leaf, and its right splits as (attribute, sets of rows)."""
    mixed = impurity(data, rows, rules.criterion)
    small = sum(f for _, _, f in rows) < rules.min_split
    if mixed < max(TINY, rules.min_impurity - TINY) or small or depth == rules.max_depth:
        return True, set()
    standing = []
    for column in data.columns:
        own = []
        for parts, absent in partitions(column, rows, rules):
            children = shared(parts, absent)
            large = all(sum(f for _, _, f in child) >= rules.min_leaf for child in children)
            if rules.criterion == "poisson":
                large = large and all(any(data.target.cells[k] for k, _, _ in p) for p in parts)
            if large and all(weight(part) >= rules.min_leaf_weight for part in parts):
                score = g = gain(data, parts, rules.criterion) * (1 - weight(absent) / weight(rows))
                if rules.criterion == "gain-ratio":
                    score = g / entropy([*map(weight, parts), weight(absent)])
                own.append((g, score, (column.name, frozenset(map(frozenset, children)))))
        standing += [[s for s in own if s[0] > max(g for g, _, _ in own) - TINY]] * bool(own)
    if rules.average_gain and standing:
        mean = sum(own[0][0] for own in standing) / len(standing)
        standing = [own for own in standing if own[0][0] > mean - TINY]
    best = {
        s
        for chosen in product(*standing)
        for s in chosen
        if s[1] > max(c[1] for c in chosen) - TINY
    }
    least = max(rules.min_gain - TINY, TINY if rules.zero_gain == "stop" else -TINY)
    made = {split for g, _, split in best if g > least}
    return not best or any(g <= least for g, _, _ in best), made
