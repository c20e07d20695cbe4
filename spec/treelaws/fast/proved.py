"""The rules that a trick is proved for. Under any others, a slower tier does the work."""

from collections.abc import Collection, Mapping

from attrs import fields, frozen

from treelaws.core.rules import Rules


@frozen
class Proved:
    """A field of ``Rules`` that is not named here, such as a new one, must keep its default."""

    for_values: Mapping[str, Collection[object]]
    for_any_value: Collection[str]

    def covers(self, rules: Rules) -> bool:
        return all(
            getattr(rules, own.name) in self.for_values.get(own.name, [own.default])
            for own in fields(Rules)
            if own.name not in self.for_any_value
        )


APPLIED_BY_CORE = (
    *("order", "max_depth", "min_split", "min_impurity", "min_gain", "zero_gain", "thresholds"),
    *("pre_pruning", "pruning", "dialect", "validation_ties", "max_leaves", "priors", "losses"),
    *("subsets", "leaf_size", "equal_leaves"),
)
"""These fields have no part in listing splits or dividing rows."""

LIMITS_AND_GUARDS = (
    *("min_leaf", "min_leaf_weight", "min_branch_weight", "average_gain", "numeric_penalty"),
)

WAYS_TO_DIVIDE = {
    "categories": ("subset", "multiway", "one-vs-rest"),
    "missing": ("each-side", "fractional", "surrogates", "refuse"),
}
