"""The terminal: results, messages, and how a run ends."""

import io
import os
import sys
import traceback
import warnings
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import click

from treelaws.exact.errors import InputError, PrecisionError
from treelaws.tables.advice import AT_COMMAND_LINE
from treelaws.tables.sources import replace_file

STATUS = {"conforms": 0, "same": 0, "violates": 1, "differs": 1, "undecided": 3}
BAD_INPUT, CRASHED, INTERRUPTED = 2, 4, 130


class Program(click.Group):
    """A group whose commands end with a message and a status. A crash has a status of its own."""

    def main(self, *args: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        speaking = AT_COMMAND_LINE.set(True)
        try:
            return super().main(*args, **options)
        finally:
            AT_COMMAND_LINE.reset(speaking)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("default", category=UserWarning, module="treelaws")
                warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
                return super().invoke(ctx)
        except InputError as error:
            for fault in str(error).split("\n"):
                say(f"error: {fault}")
            ctx.exit(BAD_INPUT)
        except PrecisionError as error:
            say(f"undecided: {error}")
            ctx.exit(STATUS["undecided"])
        except KeyboardInterrupt:
            say("interrupted")
            ctx.exit(INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except MemoryError:
            say("crashed: there is not enough memory. This is no verdict")
            ctx.exit(CRASHED)
        except Exception:
            traceback.print_exc()
            say("crashed: this is a fault in treelaws, and no verdict")
            ctx.exit(CRASHED)


def say(message: str) -> None:
    from treelaws.render.text import visible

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


def pool(jobs: int) -> AbstractContextManager[Executor | None]:
    if jobs == 1:
        return nullcontext()
    from treelaws.cli.workers import Workers

    return Workers(jobs)
