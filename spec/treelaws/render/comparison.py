"""What ``diff`` found."""

from collections.abc import Mapping
from typing import Any

from attrs import asdict, field, frozen

from treelaws.files.json_values import dumps
from treelaws.render.pictures import preformatted
from treelaws.render.text import visible

PARTINGS = {
    "threshold": "a threshold",
    "missing": "the side for missing values",
    "leaf": "a leaf",
    "test": "a test",
}


@frozen
class Witness:
    """A row on which two models differ, their ``answers``, and the two ``nodes`` that part ways.

    The ``cause`` is ``threshold``, ``missing``, ``leaf`` or ``test``. In ensembles, ``member`` is
    the first pair of trees that differ on the row, if one does.
    """

    row: Mapping[str, float | str | None] = field(hash=False)
    answers: tuple[Any, Any]
    nodes: tuple[int, int] | None = None
    cause: str | None = None
    member: int | None = None

    def __str__(self) -> str:
        cells = (f"{a} missing" if v is None else f"{a} = {_spelt(v)}" for a, v in self.row.items())
        first, second = map(_spelt, self.answers)
        lines = [f"Row: {', '.join(cells)}", f"The first answers {first}, and the second {second}."]
        if self.nodes and self.cause:
            where = "They part" if self.member is None else f"In tree {self.member}, they part"
            nodes = f"node {self.nodes[0]} of the first and node {self.nodes[1]} of the second"
            lines.append(f"{where} at {nodes}, by {PARTINGS[self.cause]}.")
        return "\n".join(map(visible, lines))


@frozen(repr=False)
class Comparison:
    """The ``verdict`` is ``same``, ``differs`` or ``undecided``. It is true only if ``same``.

    Given a table, ``differing_rows`` of its ``rows`` get different answers.
    """

    verdict: str
    witness: Witness | None = None
    notes: tuple[str, ...] = ()
    differing_rows: int | None = None
    rows: int | None = None

    def __bool__(self) -> bool:
        return self.verdict == "same"

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"

    def __str__(self) -> str:
        lines = [self.verdict, *([str(self.witness)] if self.witness else [])]
        if self.rows is not None:
            lines.append(f"They differ on {self.differing_rows} of the table's {self.rows} rows.")
        return "\n".join([*lines, *map(visible, self.notes)])

    def to_json(self) -> str:
        """The comparison as JSON."""
        return dumps(asdict(self), indent=1)

    def _repr_html_(self) -> str:
        return preformatted(str(self))


def _spelt(value: Any) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
