"""``check``, ``exporter``, ``conform`` and ``vectors``."""

import signal
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from treelaws.api import checking
from treelaws.api.trees import to_dot, to_svg
from treelaws.audit.rounding import UNITS
from treelaws.cli import methods
from treelaws.cli import options as shared
from treelaws.cli.console import STATUS, emit, progress_bar, say
from treelaws.exact.errors import InputError, require
from treelaws.files.json_values import loads
from treelaws.render.report import Report
from treelaws.tables.sources import replace_file

REPORTS: dict[str, Any] = {"text": str, "json": Report.to_json, "dot": to_dot, "svg": to_svg}

grading_options = shared.together(
    click.option("--strict", is_flag=True, help="Count a difference of rounding as a violation."),
    click.option(
        "--precision",
        type=shared.Named(list(UNITS)),
        help="The learner's numbers. By default float64.",
    ),
)


@click.command()
@click.argument("tree")
@click.argument("data")
@shared.format_option(*REPORTS)
@shared.output_option
@grading_options
@click.option("--all", "in_full", is_flag=True, help="List every finding, even ties.")
@click.option(
    "--diagnosis/--no-diagnosis",
    default=True,
    help="Whether to try neighbouring rules on a tree that fails.",
)
@shared.rule_options
@methods.method_options("--prune", "--method")
@shared.file_options
@shared.plain_option
def check(
    strict: bool, precision: str | None, diagnosis: bool, in_full: bool, **options: Any
) -> None:
    """Say whether a tree is right, and if not why not.

    TREE is a tree file, a nested dict, scikit-learn's export_text, rpart's print, or the text of
    J48, Id3 or C4.5.

    \b
    Examples:
      treelaws check tree.json data.csv
      treelaws check homework.json example:jeeves --rules id3 --format json
      treelaws check output.txt data.arff
    """
    tree, data, rules = shared.tree_and_data(options)
    rules, validation = methods.with_pruning(rules, options), methods.validation_of(options, data)
    with progress_bar("Checking") as progress:
        report = checking.check(
            tree,
            data,
            rules,
            validation=validation,
            strict=strict,
            precision=precision,
            diagnose=diagnosis,
            plain=options["plain"],
            progress=progress,
        )
    form = shared.form_of(options, REPORTS)
    emit(report.to_text(in_full) if form == "text" else REPORTS[form](report), options["output"])
    sys.exit(STATUS[report.verdict])


@click.command()
@click.argument("library", type=shared.Named(["rpart"]))
def exporter(library: str) -> None:
    """Print the code that saves a library's trees for check.

    \b
    Example:
      treelaws exporter rpart > write_treelaws.R
    """
    emit((files(f"treelaws.libraries.{library}") / "exporter.R").read_text("utf-8"))


@click.command()
@click.argument("command", nargs=-1, required=True)
@click.option("--seed", type=int, default=0, show_default=True, help="Repeats a run.")
@click.option(
    "--cases",
    type=click.IntRange(1),
    default=400,
    show_default=True,
    help="How many tables to try.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0.01, 86400),
    default=10,
    show_default=True,
    help="Seconds for each case.",
)
@click.option("--numeric-only", is_flag=True, help="No categorical attributes.")
@click.option("--categorical-only", is_flag=True, help="No numeric attributes.")
@click.option("--whole-labels", is_flag=True, help="Classes are 0, 1, 2, ...")
@click.option("--no-limits", is_flag=True, help="Do not vary max_depth, min_split and min_leaf.")
@click.option(
    "--no-extremes", is_flag=True, help="No neighbouring floats, and no huge or tiny numbers."
)
@click.option("--with-weights", is_flag=True, help="Send row weights.")
@click.option("--with-missing", is_flag=True, help="Send missing values, as null.")
@click.option("--with-queries", is_flag=True, help="Ask for predictions on query rows.")
@click.option("--replay", metavar="JSON", help="Put just this case, as a report gives it.")
@shared.format_option("text", "json")
@shared.output_option
@grading_options
@shared.rule_options
def conform(command: tuple[str, ...], replay: str | None, **options: Any) -> None:
    """Find a learner's smallest bug.

    COMMAND is run without a shell. It reads a case from each line of its input, and answers
    each with a tree on one line.

    \b
    Examples:
      treelaws conform --rules cart -- node learner.js
      treelaws conform --rules id3 --categorical-only --no-limits -- python id3.py
    """
    from hypothesis.configuration import set_hypothesis_home_dir

    from treelaws import testing

    require(
        not (options["numeric_only"] and options["categorical_only"]),
        "choose one of --numeric-only and --categorical-only",
    )
    # Being told to end must end the learner too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory() as scratch, progress_bar("Testing") as progress:
        set_hypothesis_home_dir(scratch)
        campaign = testing.conform(
            command,
            shared.rules_of(options),
            cases=[testing.Case.of(loads(replay))] if replay else options["cases"],
            progress=progress,
            numeric=not options["categorical_only"],
            categorical=not options["numeric_only"],
            limits=not options["no_limits"],
            extremes=not options["no_extremes"],
            **{
                name: options[name]
                for name in ("seed", "timeout", "precision", "strict", "whole_labels")
            },
            **{name: options[f"with_{name}"] for name in ("weights", "missing", "queries")},
        )
    emit(
        campaign.to_json() if shared.form_of(options, ["json"]) == "json" else str(campaign),
        options["output"],
    )
    sys.exit(STATUS[campaign.verdict])


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
def vectors(folder: Path) -> None:
    """Write the test vectors, and their schema, as JSON files.

    \b
    Example:
      treelaws vectors tests/vectors
    """
    from treelaws.testing.vectors import vector_files

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    for name, text in vector_files().items():
        replace_file(folder / name, text)
        say(f"wrote {folder / name}")
