"""A foreign node where it meets its data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from treelaws.audit.findings import Finding, Grade
from treelaws.audit.foreign import ForeignNode, ForeignTree
from treelaws.audit.rounding import Dialect
from treelaws.core.grow import Site
from treelaws.core.place import Condition, Place
from treelaws.core.rows import Rows
from treelaws.core.rules import Rules
from treelaws.core.splits import Test


@frozen
class Seat:
    """A node, the rows that reach it, and how it is to be judged."""

    tree: ForeignTree
    rules: Rules
    dialect: Dialect
    rows: Rows
    place: Place
    number: int = 0
    conditions: tuple[Condition, ...] = ()

    @property
    def node(self) -> ForeignNode:
        return self.tree.nodes[self.number]

    def finding(self, rule: str, grade: Grade, message: str, **details: Any) -> Finding:
        return Finding(self.number, rule, grade, message, self.conditions, **details)

    def nudged(self, sign: int) -> Rules:
        return self.dialect.nudged(self.rules, self.rows, self.place, sign)

    def children(self, test: Test, sites: Sequence[Site]) -> list[Seat]:
        """The seats below. A test that parts nothing does not count toward the depth."""
        idle = sum(bool(rows.summary.weight) for rows, _ in sites) < 2
        return [
            Seat(
                self.tree,
                self.rules,
                self.dialect,
                rows,
                evolve(place, path=self.place.path) if idle else place,
                number,
                (*self.conditions, (test, k)),
            )
            for k, (number, (rows, place)) in enumerate(zip(self.node.children, sites, strict=True))
        ]
