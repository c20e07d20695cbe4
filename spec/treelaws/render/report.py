"""A report, for people and for programs."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from attrs import field, frozen

from treelaws.audit.foreign import ForeignTree
from treelaws.audit.remarks import GRADES, verdict
from treelaws.exact.notation import rounded
from treelaws.files.json_values import as_float, dumps
from treelaws.render import words
from treelaws.render.findings import RULES, Finding
from treelaws.render.pictures import inline, preformatted
from treelaws.render.text import visible

SHOWN = 5
"""The most findings of one rule and grade that the text lists. JSON lists them all."""


@frozen
class Report:
    """What ``check`` found. ``diagnosis`` lists changes of rules under which the tree conforms."""

    findings: tuple[Finding, ...]
    diagnosis: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    strict: bool = False
    tree: ForeignTree | None = field(default=None, repr=False, eq=False)

    @property
    def verdict(self) -> str:
        """``conforms``, ``violates`` or ``undecided``."""
        return verdict((finding.grade for finding in self.findings), self.strict)

    def __str__(self) -> str:
        grades = Counter(finding.grade for finding in self.findings)
        tally = ", ".join(f"{grade}: {grades[grade]}" for grade in GRADES if grades[grade])
        lines = [f"{self.verdict} ({tally})" if tally else self.verdict]
        worst = max(self.findings, key=lambda finding: finding.share_lost, default=None)
        if worst and worst.share_lost:
            lost = rounded(100 * worst.share_lost, 3)
            lines.append(
                f"Worst gap: {_node(worst)} gives up {lost}% of the best score ({worst.grade})."
            )
        lines += [f"The tree conforms with {change}" for change in self.diagnosis]
        lines += self.notes
        ordered = sorted(
            self.findings,
            key=lambda f: (GRADES.index(f.grade), list(RULES).index(f.rule), -f.share_lost),
        )
        for (grade, rule), group in groupby(ordered, lambda finding: (finding.grade, finding.rule)):
            own = list(group)
            lines += ["", f"{rule} ({grade}): {RULES[rule]}"]
            lines += [line for finding in own[:SHOWN] for line in _described(finding)]
            if len(own) > SHOWN:
                lines.append(f"  and {len(own) - SHOWN} more, which --format json lists")
        return "\n".join(map(visible, lines))

    def to_json(self) -> str:
        """The report as JSON, with every finding."""
        return dumps(report_to_json(self), indent=1)

    def _repr_html_(self) -> str:
        return preformatted(str(self)) + (inline(self.tree, self.findings) if self.tree else "")


def report_to_json(report: Report) -> dict[str, Any]:
    return {
        "verdict": report.verdict,
        "findings": [_finding_to_json(finding) for finding in report.findings],
        "diagnosis": report.diagnosis,
        "notes": report.notes,
    }


def _finding_to_json(finding: Finding) -> dict[str, Any]:
    names = ("node", "rule", "grade", "path", "message", "chosen", "best", "exact_gap")
    gap = finding.gap
    written = {name: getattr(finding, name) for name in names}
    written["gap"] = None if gap is None else as_float(gap)
    return written | ({} if finding.tree is None else {"tree": finding.tree})


def _node(finding: Finding) -> str:
    node = f"node {finding.node}"
    return node if finding.tree is None else f"tree {finding.tree}, {node}"


def _described(finding: Finding) -> Sequence[str]:
    path = finding.conditions
    where = (
        finding.path if len(path) <= 8 else f"{words.path(path[:2])}, ..., {words.path(path[-5:])}"
    )
    first, *rest = (
        finding.message.split("\n") if finding.rule == "learner.protocol" else [finding.message]
    )
    lines = [f"  {_node(finding)}, at {where}: {first}", *(f"    {line}" for line in rest)]
    if finding.chosen:
        lines.append(f"    chosen: {finding.chosen}")
    if finding.best:
        more = f"; and {len(finding.best) - SHOWN} more" if len(finding.best) > SHOWN else ""
        lines.append(f"    right:  {'; '.join(finding.best[:SHOWN])}{more}")
    if gap := finding.gap:
        exactly, nearly = finding.exact_gap or "", rounded(gap)
        shown = exactly != nearly and len(exactly) < 200
        lines.append(f"    gap:    {nearly} = {exactly}" if shown else f"    gap:    {nearly}")
    return lines
