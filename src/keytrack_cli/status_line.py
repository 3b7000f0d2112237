"""A line on the terminal that shows that a command is at work, whenever it has been silent for a moment."""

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
    """Short enough for one row of a narrow terminal, and never users' text."""
    global _text
    _text = text


def hide() -> None:
    """Until the next `set_text`: for a question, or a server that runs until it is stopped."""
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
    """A stream whose text takes the place of the line."""

    def __init__(self, stream: TextIO, line: _Line) -> None:
        self._stream, self._line = stream, line

    def write(self, text: str) -> int:
        with self._line.erased():
            return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def enable() -> Iterator[None]:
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
