"""Examples whose output and pictures are computed during the build."""

import io
import shlex
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from click.testing import CliRunner
from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from treelaws.cli import main

PRELUDE = """
import warnings
from fractions import Fraction
from attrs import evolve
import treelaws as tl
from treelaws.core.place import Place
from treelaws.core.rows import PlainRows, Sample
warnings.simplefilter("ignore", tl.TableWarning)
tennis = tl.read_table("example:jeeves")
"""


def literal(text, language):
    classes = ["output"] * (language == "text")
    return nodes.literal_block(text, text.rstrip("\n"), language=language, classes=classes)


def picture(svg):
    return nodes.raw("", f'<div class="picture">{svg}</div>', format="html")


class Example(SphinxDirective):
    """Python, with what it prints and what it passes to ``draw``."""

    has_content = True

    def run(self):
        code, drawn, names = "\n".join(self.content), [], {}
        exec(PRELUDE, names)
        names["draw"] = lambda tree: drawn.append(picture(names["tl"].to_svg(tree)))
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, names)
        output = [literal(printed.getvalue(), "text")] if printed.getvalue() else []
        return [literal(code, "python"), *output, *drawn]


class Command(SphinxDirective):
    """Command lines, run in a folder that the page's other commands and files share."""

    has_content = True
    option_spec: ClassVar = {"status": int, "lines": int}

    def run(self):
        with chdir(folder(self)):
            results = [CliRunner().invoke(main, shlex.split(line)[1:]) for line in self.content]
        statuses = [result.exit_code for result in results]
        if statuses != [0] * (len(results) - 1) + [self.options.get("status", 0)]:
            raise self.error(f"the command ended with {statuses}: {results[-1].output}")
        text = "".join(result.output for result in results)
        if "lines" in self.options:
            text = "\n".join([*text.split("\n")[: self.options["lines"]], "..."])
        shown = picture(text) if text.startswith("<svg") else literal(text, "text")
        return [literal("\n".join(self.content), "shell"), *[shown] * bool(text)]


class File(SphinxDirective):
    """A file for the page's commands."""

    has_content, required_arguments = True, 1

    def run(self):
        (folder(self) / self.arguments[0]).write_text(text := "\n".join(self.content), "utf-8")
        return [literal(text, "json" if self.arguments[0].endswith(".json") else "none")]


SCRATCH = TemporaryDirectory()


def folder(directive):
    (path := Path(SCRATCH.name, directive.env.docname)).mkdir(parents=True, exist_ok=True)
    return path


def setup(app):
    for name, directive in {"example": Example, "run": Command, "file": File}.items():
        app.add_directive(name, directive)
