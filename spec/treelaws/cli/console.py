"""The terminal: results, messages, progress, worker processes, and how a run ends."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

import click

from treelaws.api.start import Progress
from treelaws.exact.errors import InputError, PrecisionError
from treelaws.render.text import visible
from treelaws.tables.sheet import TableWarning
from treelaws.tables.sources import replace_file

STATUS = {"conforms": 0, "violates": 1, "undecided": 3}
BAD_INPUT, INTERRUPTED = 2, 130


class Program(click.Group):
    """A group whose commands end with a message and a status, and no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", TableWarning)
                warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
                return super().invoke(ctx)
        except InputError as error:
            say(f"error: {error}")
            ctx.exit(BAD_INPUT)
        except PrecisionError as error:
            say(f"undecided: {error}")
            ctx.exit(STATUS["undecided"])
        except KeyboardInterrupt:
            say("interrupted")
            ctx.exit(INTERRUPTED)


def say(message: str) -> None:
    click.echo(visible(message), err=True)


def emit(text: str, output: str | None = None) -> None:
    """Write a result as UTF-8. If the reader has closed the pipe, the run keeps its status."""
    data = (text.rstrip("\n") + "\n").encode(errors="backslashreplace")
    try:
        if output and output != "-":
            replace_file(output, data)
        else:
            click.echo(data, nl=False)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise InputError(f"cannot write the result: {error.strerror}") from None


@contextmanager
def progress_bar(work: str) -> Iterator[Progress | None]:
    """A bar on a terminal, which is gone when the work is."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns()[:3], progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(work, total=1)
        yield lambda share: bar.advance(task, share)


@contextmanager
def pool(jobs: int) -> Iterator[Executor | None]:
    """Worker processes that leave Ctrl-C to this one, and end with it."""
    if jobs == 1:
        yield None
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    deaf = (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(jobs, get_context("spawn"), signal.signal, deaf) as executor:
        try:
            yield executor
        except BaseException:
            for worker in active_children():
                worker.terminate()
            raise
