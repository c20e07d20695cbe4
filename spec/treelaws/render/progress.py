"""A bar for long work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(work: str, wanted: bool = True) -> Iterator[Callable[[float], None] | None]:
    """A bar on a terminal or in a notebook, which is gone when the work is."""
    if not (wanted and (sys.stderr.isatty() or {"ipykernel", "ipywidgets"} <= set(sys.modules))):
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns()[:3], progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(work, total=1)
        yield lambda share: bar.advance(task, share)
