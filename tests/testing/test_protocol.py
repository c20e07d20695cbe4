import json
import shlex
import sys

import psutil
import pytest
from click.testing import CliRunner
from hypothesis import given

import treelaws as tl
from tests.testing import gallery
from treelaws.cli import main
from treelaws.testing import Case, cases, conform


def python(code):
    return [sys.executable, "-c", f"import json, os, subprocess, sys, time\n{code}"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (
            "input(); sys.exit('out of cheese')",
            "status 1 and no answer. Its standard error:\nout of cheese",
        ),
        ("print('thinking', file=sys.stderr, flush=True); time.sleep(60)", "thinking"),
        ("while True: sys.stdout.write('x' * 9999)", "flooded"),
        ("while True: print()", "no answer in"),
        ("while True: sys.stderr.write('x' * 9999)", "no answer in"),
        ("while True: print('hello')", "is not JSON"),
        ("sys.stdout.buffer.write(b'\\xff\\n')", "can't decode"),
        ("print(json.dumps({'id': -1}))", "without the id"),
        ("print(json.dumps({'id': json.loads(input())['id']}))", 'no "tree" or "skip"'),
        (
            "while True: print(json.dumps(json.loads(input()) | {'tree': {'nodes': []}}))",
            "not valid",
        ),
        ("os.close(1); time.sleep(60)", "closed its output"),
    ],
)
def test_a_broken_learner_gives_a_finding(code, words, monkeypatch):
    monkeypatch.setattr("treelaws.testing.learner.START_SECONDS", 0)
    (found,) = conform(python(code), cases=1, timeout=3).counterexamples
    assert found.rule == "learner.protocol"
    assert words in found.report.findings[0].message


@pytest.mark.parametrize("then", ["time.sleep(60)", "sys.exit(1)"])
def test_no_process_is_left_behind(tmp_path, then):
    note = tmp_path / "pids"
    code = f"""child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
print(os.getpid(), child.pid, file=open({str(note)!r}, "a"), flush=True)
input()
{then}"""
    assert conform(python(code), cases=1, timeout=3).verdict == "violates"
    pids = set(map(int, note.read_text().split()))
    # A signal takes a moment to arrive. An orphan that no one collects stays as a zombie.
    _, left = psutil.wait_procs([p for p in psutil.process_iter() if p.pid in pids], timeout=2)
    assert len(pids) >= 2
    assert {process.status() for process in left} <= {"zombie"}


@pytest.mark.parametrize("code", ["import no_such_library", "input(); import no_such_library"])
def test_a_learner_that_cannot_start_is_bad_input(code):
    result = CliRunner().invoke(main, ["conform", "--cases", "5", "--", *python(code)])
    assert (result.exit_code, "No module named 'no_such_library'" in result.output) == (2, True)


def test_a_slow_start_is_not_charged_to_the_first_case():
    code = "time.sleep(2.5); print(json.dumps(json.loads(input()) | {'skip': 'no'}))"
    case = Case.on(tl.read_table("example:jeeves"), tl.CART)
    assert conform(python(code), cases=[case], timeout=1.5).outcomes == {"skipped": 1}


def test_skipping_every_case_is_undecided():
    assert conform(lambda case: None, cases=5).verdict == "undecided"
    assert conform(lambda case: {"id": case["id"], "skip": "no"}, cases=5).outcomes == {
        "skipped": 5
    }


def test_a_command_is_run_without_a_shell():
    with pytest.raises(tl.InputError, match="cannot run"):
        conform(["echo one; echo two"], cases=1)


def test_a_seed_repeats_a_run_and_the_report_replays():
    def run(*words):
        result = CliRunner().invoke(main, ["conform", "--format", "json", *words])
        return result.exit_code, json.loads(result.stdout)

    words = [
        "--seed",
        "5",
        "--cases",
        "40",
        "--",
        sys.executable,
        gallery.__file__,
        "FirstRowAnswers",
    ]
    status, report = run(*words)
    assert (status, report) == (1, run(*words)[1])
    (found,) = report["counterexamples"]
    assert (found["rule"], len(found["X"]), len(found["y"])) == ("leaf.value", 3, 3)
    assert run(*shlex.split(found["replay"])[2:])[1]["counterexamples"] == [found]


def ourselves(request, spoil=lambda answers: answers):
    case = Case.of(request)
    tree = tl.grow(case.data, case.rules)
    answers = tl.predict(tree, [list(query) for query in case.queries])
    return {
        "id": request["id"],
        "tree": json.loads(tl.to_json(tree)),
        "predictions": spoil(answers),
    }


@pytest.mark.parametrize("rules", ["cart", "c45", "cart-regression"])
def test_weights_missing_values_and_queries(rules):
    options = {"cases": 40, "weights": True, "missing": True, "queries": True}
    assert conform(ourselves, rules, **options).outcomes == {"conforms": 40}
    backwards = conform(lambda request: ourselves(request, lambda a: a[::-1]), rules, **options)
    assert [found.rule for found in backwards.counterexamples] == ["tree.predictions"]


@given(cases(categorical=False, whole_labels=True, limits=False))
def test_options_narrow_the_cases(case):
    request = case.request()
    assert set(request) == {"id", "rules", "attributes", "X", "y"}
    assert request["rules"] == {
        "name": "cart",
        "criterion": "gini",
        "max_depth": None,
        "min_split": 2,
        "min_leaf": 1,
    }
    assert {attribute["kind"] for attribute in request["attributes"]} == {"numeric"}
    assert {type(label) for label in request["y"]} == {int}
    assert Case.of(json.loads(json.dumps(request))) == case
