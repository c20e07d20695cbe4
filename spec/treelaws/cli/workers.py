"""Worker processes that leave Ctrl-C to the main one, and end with it."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import active_children, get_context
from typing import Any, TypeVar

T = TypeVar("T")


class Workers(ProcessPoolExecutor):
    def __init__(self, jobs: int) -> None:
        super().__init__(jobs, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))

    def map(self, fn: Callable[..., T], *iterables: Iterable[Any], **_: Any) -> Iterator[T]:
        """Never cancels a task: Python 3.11 can hang if a worker ends while one is cancelled."""
        tasks = deque(self.submit(fn, *given) for given in zip(*iterables, strict=False))
        while tasks:
            yield tasks.popleft().result()

    def __exit__(self, *raised: Any) -> None:
        if raised[0]:
            for worker in active_children():
                worker.terminate()
            # The pool would wait for the rest of a half-sent result while any writer is open.
            self._result_queue._writer.close()  # type: ignore[attr-defined]
        self.shutdown()
