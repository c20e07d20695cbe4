"""A visit: one node of the judged tree, with the rows that reach it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import evolve, field, frozen

from treelaws.audit.dialect import Audit
from treelaws.audit.foreign import ForeignNode
from treelaws.audit.remarks import Cause, Choice, Grade, Remark
from treelaws.core.routing import Condition, Test
from treelaws.core.site import Site
from treelaws.exact.logs import Score
from treelaws.exact.recursion import Trail


@frozen(eq=False)
class Visit:
    audit: Audit
    site: Site
    number: int = 0
    conditions: Trail[Condition] = field(factory=Trail)

    @property
    def node(self) -> ForeignNode:
        return self.audit.tree.nodes[self.number]

    def at(self, site: Site) -> Visit:
        """The same visit, under other rules."""
        return self if site is self.site else evolve(self, site=site)

    def remark(
        self,
        rule: str,
        grade: Grade,
        cause: Cause,
        chosen: Choice | None = None,
        best: Iterable[Choice] = (),
        scores: tuple[Score, Score] | None = None,
        **facts: object,
    ) -> Remark:
        number, path = self.number, self.conditions
        return Remark(number, rule, grade, cause, path, chosen, tuple(best), scores, facts)

    def children(self, test: Test, sites: Sequence[Site]) -> list[Visit]:
        """The visits below. A test that parts nothing does not count toward the depth."""
        if sum(bool(site.summary.weight) for site in sites) < 2:
            sites = [evolve(site, path=self.site.path) for site in sites]
        return [
            Visit(self.audit, site, number, self.conditions.then((test, k)))
            for k, (number, site) in enumerate(zip(self.node.children, sites, strict=True))
        ]
