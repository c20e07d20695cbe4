"""Laws and checker rules. The build fails if a law lacks its statement, derivation or test."""

import ast
import re
from pathlib import Path

from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from treelaws.render.findings import RULES

DOCS = Path(__file__).parents[1]
ROOT = DOCS.parent
LAW = re.compile(r"^\.\. law:: (\S+)\n\n((?:   .+\n)+)", re.MULTILINE)
TESTS = {
    node.name.removeprefix("test_").replace("_", "-"): f"tests/laws/{path.name}::{node.name}"
    for path in sorted((ROOT / "tests" / "laws").glob("*.py"))
    for node in ast.parse(path.read_text("utf-8")).body
    if isinstance(node, ast.FunctionDef) and node.name.startswith("test_")
    if any(ast.unparse(decorator).startswith("given(") for decorator in node.decorator_list)
}


def pages():
    """The text of each chapter in reading order, and of the reference pages."""
    names = re.findall(
        r"^   ((?:book|reference)/\S+)$", (DOCS / "index.rst").read_text("utf-8"), re.M
    )
    return [(DOCS / f"{name}.rst").read_text("utf-8") for name in names]


class Law(SphinxDirective):
    """The first paragraph is the statement, and the rest is the derivation."""

    has_content, required_arguments = True, 1

    def run(self):
        (name,) = self.arguments
        statement, _, derivation = "\n".join(self.content).partition("\n\n")
        if not (statement and derivation and name in TESTS):
            raise self.error(f"{name} needs a statement, a derivation and a Hypothesis test")
        indented = statement.replace("\n", "\n   ")
        return self.parse_text_to_nodes(
            f".. _law-{name}:\n\n.. rubric:: Law: {name}\n\n"
            f".. container:: law\n\n   {indented}\n\n"
            f"{derivation}\n\n.. rst-class:: test\n\nTested by ``{TESTS[name]}``."
        )


def table(head, rows):
    lines = [".. list-table::", "   :header-rows: 1", ""]
    for first, *rest in (head, *rows):
        lines += [f"   * - {first}", *(f"     - {cell}" for cell in rest)]
    return "\n".join(lines).replace("\0", "\n\n       ")


class Laws(SphinxDirective):
    def run(self):
        stated = {
            name: " ".join(text.split()) for page in pages() for name, text in LAW.findall(page)
        }
        if unstated := set(TESTS) - set(stated):
            raise self.error(f"these laws have a test and no statement: {sorted(unstated)}")
        rows = [
            (
                f":ref:`{name} <law-{name}>`",
                f"{text}\0``{TESTS[name].removeprefix('tests/laws/')}``",
            )
            for name, text in stated.items()
        ]
        return self.parse_text_to_nodes(table(("law and derivation", "statement and test"), rows))


class Rules(SphinxDirective):
    def run(self):
        rows = [(f".. _rule-{name}:\0``{name}``", text) for name, text in RULES.items()]
        return self.parse_text_to_nodes(table(("rule", "what it asks"), rows))


def each_file_has_a_chapter(app, env):
    book = "".join(pages())
    for path in (ROOT / "spec" / "treelaws" / "core").rglob("[!_]*.py"):
        if path.relative_to(ROOT).as_posix() not in book:
            logging.getLogger(__name__).warning("no chapter includes %s", path)


def setup(app):
    for name, directive in {"law": Law, "laws": Laws, "rules": Rules}.items():
        app.add_directive(name, directive)
    app.connect("env-check-consistency", each_file_has_a_chapter)
