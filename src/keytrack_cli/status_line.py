"""A status line on the terminal, with the elapsed time, shown while a command prints nothing."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

DELAY_SECONDS, REDRAW_SECONDS = 0.4, 0.1
_ERASE = "\r\x1b[K"

_text: str | None = None


def set_text(text: str = "Working") -> None:
    """Set the line's text. It must fit one row of a narrow terminal, and must not hold users' text."""
    global _text
    _text = text


def hide() -> None:
    """Hide the line until the next `set_text`, as for a prompt or a running server."""
    global _text
    _text = None


class _Line:
    def __init__(self, terminal: TextIO) -> None:
        self._terminal, self._lock, self._drawn = terminal, threading.RLock(), False
        self._began = self._written = time.monotonic()

    @contextmanager
    def erased(self) -> Iterator[None]:
        with self._lock:
            self._put("")
            yield
            self._written = time.monotonic()

    def redraw_until(self, ended: threading.Event) -> None:
        while not ended.wait(REDRAW_SECONDS):
            with self._lock:
                text, now = _text, time.monotonic()
                due = text and now - self._written > DELAY_SECONDS
                self._put(f"{text}, {now - self._began:.1f} s" if due else "")
        self._put("")

    def _put(self, text: str) -> None:
        if text or self._drawn:
            print(_ERASE + text, end="", file=self._terminal, flush=True)
        self._drawn = bool(text)


class _ErasingStream:
    """Wraps a stream, and erases the status line before each write."""

    def __init__(self, stream: TextIO, line: _Line) -> None:
        self._stream, self._line = stream, line

    def write(self, text: str) -> int:
        with self._line.erased():
            return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def enable() -> Iterator[None]:
    """Show the status line during the block, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    line, ended = _Line(sys.stderr), threading.Event()
    out, errors = (cast(TextIO, _ErasingStream(stream, line)) for stream in (sys.stdout, sys.stderr))
    drawing = threading.Thread(target=line.redraw_until, args=(ended,))
    set_text()
    drawing.start()
    try:
        with redirect_stdout(out), redirect_stderr(errors):
            yield
    finally:
        ended.set()
        drawing.join()
