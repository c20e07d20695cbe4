"""A learner in another process, spoken to in lines of JSON."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import Any

from treelaws.exact.errors import InputError
from treelaws.files.json_values import dumps, loads

MAX_LINE, STDERR_KEPT = 2**22, 2000

START_SECONDS = 30
"""How long a learner may take to read its first case. Its time for the case begins then."""


class LearnerError(Exception):
    """The learner gave no answer to the case."""


class HangError(LearnerError):
    """The learner used all its time."""


class EndedError(LearnerError):
    """The learner's process ended."""


class Command:
    """A learner that is started when first asked, and again after each failure."""

    def __init__(self, words: Sequence[str], timeout: float, wanted: str = "tree") -> None:
        self.words, self.timeout, self.wanted = list(words), timeout, wanted
        self.started = False
        self.running: Running | None = None

    def __call__(self, request: Mapping[str, Any]) -> Any:
        self.running = running = self.running or Running(self.words)
        try:
            return running.ask(request, self.timeout, self.wanted)
        except LearnerError as error:
            never_read = isinstance(error, EndedError) and not self.started and running.unread()
            self.close()
            said = running.stderr.decode(errors="replace").strip()
            message = f"{error}. Its standard error:\n{said}" if said else f"{error}"
            if never_read:
                raise InputError(f"the learner did not start: {message}") from None
            raise type(error)(message) from None
        finally:
            self.started = True

    def close(self) -> None:
        if self.running:
            self.running.kill()
            self.running = None


class Running:
    """One process, in a group of its own. Threads serve its pipes, so that none can block us."""

    def __init__(self, words: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self.process = subprocess.Popen(
                words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise InputError(f"cannot run {words[0]!r}: {error.strerror}") from None
        self.stderr, self.ended, self.asked = b"", False, 0
        self.requests: Queue[bytes] = Queue()
        self.lines: Queue[bytes] = Queue(maxsize=2)
        self.threads = [
            Thread(target=job, daemon=True) for job in (self._write, self._read, self._listen)
        ]
        for thread in self.threads:
            thread.start()

    def ask(self, request: Mapping[str, Any], timeout: float, wanted: str) -> Any:
        self.requests.put(dumps(request).encode() + b"\n")
        self.asked += 1
        line = self._line(timeout)
        if len(line) > MAX_LINE:
            raise LearnerError(
                f"the learner flooded its output, with a line of over {MAX_LINE:,} bytes"
            )
        try:
            answer = loads(line.decode())
        except (InputError, UnicodeError) as error:
            raise LearnerError(f"the learner printed {line.strip()[:100]!r}: {error}") from None
        if not (isinstance(answer, dict) and answer.get("id") == request["id"]):
            raise LearnerError(
                f"the learner printed {line.strip()[:100]!r}, without the id {request['id']}"
            )
        if "skip" not in answer and answer.get(wanted) is None:
            raise LearnerError(
                f'the learner printed {line.strip()[:100]!r}, with no "{wanted}" or "skip"'
            )
        return answer

    def unread(self) -> bool:
        """Whether some of a request still waits in the pipe. Only POSIX can tell."""
        if sys.platform == "win32":
            return False
        import fcntl
        import termios

        assert self.process.stdin
        try:
            return any(fcntl.ioctl(self.process.stdin, termios.FIONREAD, bytes(4)))
        except (OSError, ValueError):
            return True  # The pipe broke as the request was written.

    def _line(self, timeout: float) -> bytes:
        began = time.monotonic()
        deadline, idle = began + timeout, 0
        while (now := time.monotonic()) < deadline:
            try:
                line = self.lines.get(timeout=0.05)
            except Empty:
                # A child of a learner that has ended may be keeping the pipe open.
                if self.asked == 1 and now < began + START_SECONDS and self.unread():
                    deadline = time.monotonic() + timeout
                idle += self.process.poll() is not None
                line = b"" if idle > 10 else b"\n"
            if not line:
                with suppress(subprocess.TimeoutExpired):
                    raise EndedError(
                        f"the learner ended with status {self.process.wait(1)} and no answer"
                    )
                raise LearnerError("the learner closed its output with no answer")
            if line.strip():
                return line
        raise HangError(f"the learner gave no answer in {timeout:g} s (it must flush each line)")

    def kill(self) -> None:
        self.ended = True
        self.requests.put(b"")
        with suppress(OSError):
            os.killpg(
                self.process.pid, signal.SIGKILL
            ) if os.name == "posix" else self.process.kill()
        self.process.wait()
        while not self.lines.empty():
            self.lines.get()
        for thread in self.threads:
            thread.join(0.5)

    def _write(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while request := self.requests.get():
                pipe.write(request)
                pipe.flush()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            line = b"\n"
            while line and not self.ended:
                self.lines.put(line := pipe.readline(MAX_LINE + 1))

    def _listen(self) -> None:
        assert self.process.stderr
        with self.process.stderr as pipe:
            while chunk := os.read(pipe.fileno(), 2**16):
                self.stderr = (self.stderr + chunk)[-STDERR_KEPT:]
