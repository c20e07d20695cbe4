from math import log2
from statistics import mode


def entropy(rows):
    classes = [row["class"] for row in rows]
    shares = [classes.count(each) / len(rows) for each in set(classes)]
    return -sum(share * log2(share) for share in shares)


def grow(rows, values, parent_answer=None):
    def divide(attribute):
        return {v: [row for row in rows if row[attribute] == v] for v in values[attribute]}

    def entropy_after(attribute):
        return sum(len(part) / len(rows) * entropy(part) for part in divide(attribute).values())

    if not rows:  # An empty part.
        return parent_answer
    answer = mode(row["class"] for row in rows)  # The commonest class.
    varying = [attribute for attribute in values if len({row[attribute] for row in rows}) > 1]
    if entropy(rows) == 0 or not varying:  # Step 1.
        return answer
    best = min(varying, key=entropy_after)  # Step 2.
    return {best: {v: grow(part, values, answer) for v, part in divide(best).items()}}  # Step 3.
