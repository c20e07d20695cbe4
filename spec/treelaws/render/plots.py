"""Plots, which need Matplotlib."""

import io
from collections.abc import Callable, Mapping
from typing import Any

from treelaws.exact.errors import InputError, require
from treelaws.exact.logs import Exact
from treelaws.render.text import visible


def plotted(draw: Callable[[Any], None], kind: str, height: float) -> bytes:
    """The file of a figure that ``draw`` fills."""
    require(kind in ("png", "svg", "pdf"), "a plot is a .png, .svg or .pdf file")
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("plots need matplotlib: install treelaws[plot]") from None
    draw(figure := Figure(figsize=(6.4, height), layout="constrained"))
    figure.savefig(image := io.BytesIO(), format=kind, dpi=130)
    return image.getvalue()


def importance_plot(importances: Mapping[str, Exact], kind: str) -> bytes:
    """A bar for each of the forty most important attributes."""
    names = sorted(importances, key=importances.__getitem__, reverse=True)[:40]

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        axes.barh(range(len(names)), [float(importances[name]) for name in names])
        axes.set_yticks(range(len(names)), list(map(visible, names)), parse_math=False)
        axes.set_xlabel("impurity taken away")
        axes.invert_yaxis()

    return plotted(draw, kind, 1.2 + 0.3 * len(names))
