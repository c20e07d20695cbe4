"""Recursion that is as deep as the tree, whatever the interpreter allows."""

from collections.abc import Generator, Iterable, Iterator
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Recursion: TypeAlias = Generator[Iterable["Recursion[T]"], tuple[T, ...], T]
"""A call that yields its recursive calls, and is sent their results."""


def run(call: Recursion[T]) -> T:
    """The result of a recursive call, with the stack kept in a list.

    >>> def depth(n):
    ...     below = yield [depth(n - 1)] if n else []
    ...     return sum(1 + d for d in below)
    >>> run(depth(5000))
    5000
    """
    stack: list[tuple[Recursion[T], Iterator[Recursion[T]], list[T]]] = []
    reply: tuple[T, ...] | None = None
    while True:
        try:
            stack.append((call, iter(next(call) if reply is None else call.send(reply)), []))
        except StopIteration as returned:
            result: T = returned.value
            if not stack:
                return result
            stack[-1][2].append(result)
        caller, pending, results = stack[-1]
        if following := next(pending, None):
            call, reply = following, None
        else:
            stack.pop()
            call, reply = caller, tuple(results)
