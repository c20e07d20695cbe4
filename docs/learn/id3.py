from collections import Counter
from math import log2


def entropy(rows):
    counts = Counter(row[-1] for row in rows).values()
    return sum(n / len(rows) * log2(len(rows) / n) for n in counts)


def grow(rows, columns, parent_majority=None):
    """Each row ends with its class. ``columns`` lists each attribute's name and values."""
    if not rows:
        return parent_majority
    majority = Counter(row[-1] for row in rows).most_common(1)[0][0]
    varying = [k for k in range(len(columns)) if len({row[k] for row in rows}) > 1]
    if entropy(rows) == 0 or not varying:
        return majority
    parts = {k: {v: [row for row in rows if row[k] == v] for v in columns[k][1]} for k in varying}
    best = min(varying, key=lambda k: sum(len(part) * entropy(part) for part in parts[k].values()))
    return {columns[best][0]: {v: grow(part, columns, majority) for v, part in parts[best].items()}}
