"""The command line."""

import click

from treelaws.cli import judging, learning, pruning
from treelaws.cli.console import Program


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="treelaws")
def main() -> None:
    """Grow decision trees exactly, and check anyone else's.

    \b
    Examples:
      treelaws grow example:jeeves --rules id3
      treelaws explain data.csv --target species
      treelaws check tree.json data.csv

    Exit status: 0 done or conforms, 1 violates, 2 bad input, 3 undecided, 4 crashed.
    """


for command in (
    *(
        learning.grow,
        learning.explain,
        learning.predict,
        learning.importances,
        pruning.path,
        pruning.prune,
    ),
    *(judging.check, judging.exporter, judging.conform, judging.vectors),
):
    main.add_command(command)
