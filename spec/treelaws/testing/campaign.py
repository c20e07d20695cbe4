"""A campaign: many cases put to one learner, and a small counterexample for each rule it breaks."""

import os
import shlex
import time
import traceback
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import count
from typing import Any

import hypothesis
from attrs import evolve, field, frozen

from treelaws.api.growing import grow
from treelaws.api.start import Progress, as_rules, needs_validation
from treelaws.api.trees import to_text
from treelaws.core.rules import CART, Rules
from treelaws.exact.errors import InputError, require
from treelaws.files.json_values import dumps
from treelaws.files.tree_file import tree_to_json
from treelaws.render import words
from treelaws.render.report import Report, report_to_json
from treelaws.render.text import aligned, visible
from treelaws.testing import strategies
from treelaws.testing.case import Case, broken
from treelaws.testing.learner import Command, HangError, LearnerError
from treelaws.testing.shrinking import shrink, size

Learner = Callable[[dict[str, Any]], Any] | Sequence[str]
"""A function from a request to a tree or an answer, or the words of a command."""

SMALL, SHRINKS, TRIES = 6, 4, 500
"""A rule's failures are shrunk until one is small: so many at most, with so many tries each."""

IMPRECISE, BLURRED = "floats could not tell", "conforms only by its stated blur"
"""Outcomes that are counted apart, and do not change the verdict."""

CRASH_SECONDS = 8
"""Restarting a learner can be slow, so the time spent on its crashes is limited."""


@frozen
class Counterexample:
    """A case on which the learner breaks this rule, and the command that replays it."""

    rule: str
    case: Case
    report: Report
    replay: str

    def __str__(self) -> str:
        case, weight = self.case, ["weight"] if self.case.weights else []
        rows = (
            map(dumps, [*x, *case.weights[k : k + 1], y])
            for k, (x, y) in enumerate(zip(case.X, case.y, strict=True))
        )
        table = aligned([[*(a.name for a in case.attributes), *weight, "y"], *map(list, rows)])
        parts = {
            f"Table, under {dumps(case.request()['rules'])}": "\n".join(table),
            "The learner's tree": self.report.tree and to_text(self.report.tree),
            "A right tree": to_text(grow(case.data, case.rules)),
            "Report": str(self.report),
            "Replay": visible(self.replay),
        }
        lines = [f"== {self.rule}, on {words.counted(len(case.y), 'row')} =="]
        for title, text in parts.items():
            lines += (
                [f"{title}:", *(f"  {line}".rstrip() for line in text.split("\n"))] if text else []
            )
        return "\n".join(lines)


@frozen
class Campaign:
    """How the cases came out, with one counterexample for each rule that was broken."""

    seed: int
    outcomes: Mapping[str, int] = field(hash=False)
    counterexamples: tuple[Counterexample, ...]

    @property
    def verdict(self) -> str:
        """``conforms``, ``violates``, or ``undecided`` if no case was judged or one is open."""
        if self.counterexamples:
            return "violates"
        passed = any(self.outcomes.get(outcome) for outcome in ("conforms", IMPRECISE, BLURRED))
        return "conforms" if passed and not self.outcomes.get("undecided") else "undecided"

    def __bool__(self) -> bool:
        """A campaign is true only if the learner conforms."""
        return self.verdict == "conforms"

    def __str__(self) -> str:
        tally = ", ".join(f"{name}: {times}" for name, times in sorted(self.outcomes.items()))
        head = f"{self.verdict} (seed {self.seed}; cases by outcome: {tally})"
        return "\n\n".join([head, *map(str, self.counterexamples)])

    def to_json(self) -> str:
        """The campaign as JSON."""
        found = [
            {
                "rule": each.rule,
                **{key: value for key, value in each.case.request().items() if key != "id"},
                "tree": each.report.tree and tree_to_json(each.report.tree),
                **report_to_json(each.report),
                "replay": each.replay,
            }
            for each in self.counterexamples
        ]
        written = {"verdict": self.verdict, "seed": self.seed, "cases": self.outcomes}
        return dumps(written | {"counterexamples": found}, indent=1)


def conform(
    learner: Learner,
    rules: Rules | str = CART,
    *,
    seed: int = 0,
    cases: int | Sequence[Case] = 400,
    timeout: float = 10,
    precision: str | None = None,
    strict: bool = False,
    progress: Progress | None = None,
    **options: bool,
) -> Campaign:
    """Put cases to the learner, and shrink those that it fails.

    :param learner: the words of a command that speaks the protocol, or a function that takes a
        request and returns a tree, a whole answer, or ``None`` to skip the case.
    :param cases: how many cases to make, or the very cases to use, which are then not shrunk.
    :param timeout: the seconds that a command has for each case.
    :param options: those of :func:`cases`.
    """
    rules, numbers = as_rules(rules), count(1)
    require(not isinstance(learner, str) and learner, "a command is a list of words, and not empty")
    require(not needs_validation(rules), "the protocol has no validation table")
    made = _generated(rules, seed, cases, options) if isinstance(cases, int) else cases
    outcomes, shrunk = Counter[str](), Counter[str]()
    smallest: dict[str, Case] = {}
    answers: dict[Case, Any] = {}
    lost = 0.0

    def judged(case: Case, diagnose: bool = False) -> Report | None:
        nonlocal lost
        if case not in answers:
            began = time.monotonic()
            answers[case] = answer = _answer(ask, case.request(next(numbers)))
            if isinstance(answer, LearnerError):
                lost += CRASH_SECONDS if isinstance(answer, HangError) else time.monotonic() - began
        if isinstance(answer := answers[case], LearnerError):
            return broken(str(answer))
        skipped = answer is None or (
            isinstance(answer, Mapping) and isinstance(answer.get("skip"), str)
        )
        return None if skipped else case.judge(answer, precision, strict, diagnose)

    def breaks(case: Case) -> list[str]:
        report, grades = judged(case), ("violation", "rounding" if strict else "")
        return (
            sorted({f.rule for f in report.findings if f.grade in grades})
            if report is not None
            else []
        )

    def shrunken(case: Case, rule: str) -> Case:
        tries = count()
        return shrink(
            case,
            rules,
            lambda c: rule in breaks(c),
            lambda: next(tries) < TRIES and lost < CRASH_SECONDS,
        )

    with ExitStack() as stack:
        ask = (
            learner
            if callable(learner)
            else stack.enter_context(closing(Command(learner, timeout)))
        )
        for case in made:
            report = judged(case)
            outcomes[_outcome(report)] += 1
            for rule in breaks(case) if report is not None and report.verdict == "violates" else ():
                known = smallest.get(rule)
                if known is None or (
                    len(known.y) > SMALL and (shrunk[rule] < SHRINKS or size(case) < size(known))
                ):
                    shrunk[rule] += 1
                    small = shrunken(case, rule) if isinstance(cases, int) else case
                    smallest[rule] = min(known or small, small, key=size)
            if progress:
                progress(1 / len(made))
            if lost >= CRASH_SECONDS:
                break
    flags = ["--precision", precision] if precision else []
    if strict:
        flags.append("--strict")
    found = []
    for rule, case in sorted(smallest.items(), key=lambda pair: size(pair[1])):
        replay = f"conform(learner, cases=[Case.of({case.request()!r})])"
        if not callable(learner):
            replay = shlex.join(
                [
                    "treelaws",
                    "conform",
                    *flags,
                    "--replay",
                    dumps(case.request()),
                    "--",
                    *map(os.fspath, learner),
                ]
            )
        report = judged(case, diagnose=True)
        assert report is not None
        found.append(
            Counterexample(
                rule,
                case,
                evolve(report, findings=tuple(f for f in report.findings if f.grade != "tie")),
                replay,
            )
        )
    return Campaign(seed, dict(outcomes), tuple(found))


def assert_conforms(learner: Learner, rules: Rules | str = CART, **options: Any) -> None:
    """Raise ``AssertionError``, with the counterexamples, unless the learner conforms."""
    __tracebackhide__ = True
    if (campaign := conform(learner, rules, **options)).verdict != "conforms":
        raise AssertionError(str(campaign))


def _outcome(report: Report | None) -> str:
    if report is None:
        return "skipped"
    unchecked = {finding.rule for finding in report.findings if finding.grade == "unchecked"}
    if report.verdict == "undecided" and unchecked == {"tree.precision"}:
        return IMPRECISE
    stated_blur = report.tree and (
        report.tree.blur or any(c.blur for n in report.tree.nodes for c in n.claims)
    )
    leant_on = any(f.grade == "rounding" and not f.slight for f in report.findings)
    return BLURRED if report and stated_blur and leant_on else report.verdict


def _answer(ask: Callable[[dict[str, Any]], Any], request: dict[str, Any]) -> Any:
    try:
        return ask(request)
    except LearnerError as error:
        return error
    except Exception as error:
        if isinstance(ask, Command) and isinstance(error, InputError):
            raise
        return LearnerError(f"the learner raised an exception:\n{traceback.format_exc(-3).strip()}")


def _generated(rules: Rules, seed: int, number: int, options: Mapping[str, bool]) -> list[Case]:
    require(number > 0, "the number of cases must be positive")
    made: list[Case] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=number,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategies.cases(rules, **options))
    def collect(case: Case) -> None:
        made.append(case)

    collect()
    return made
