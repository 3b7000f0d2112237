"""A stored object that is read by byte ranges, without downloading all of it."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

_BUFFER_BYTES = 2**21


class _Stat(NamedTuple):
    st_size: int


@dataclass(frozen=True)
class RemoteFile:
    """The part of `Path` that reading needs. `fetch(start, stop)` blocks, and returns those bytes."""

    fetch: Callable[[int, int], bytes]
    size: int

    @cached_property
    def head(self) -> bytes:
        """The first bytes. They are kept, since opening a video reads them several times."""
        return self.fetch(0, min(_BUFFER_BYTES, self.size))

    def is_file(self) -> bool:
        return True

    def is_dir(self) -> bool:
        return False

    def stat(self) -> _Stat:
        return _Stat(self.size)

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        return io.BufferedReader(_RangeReader(self), _BUFFER_BYTES)


Readable = Path | RemoteFile


class _RangeReader(io.RawIOBase):
    def __init__(self, file: RemoteFile) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = (0, self._position, self._file.size)[whence] + offset
        if position < 0:
            raise OSError("seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        stop = min(self._position + len(buffer), self._file.size)
        if self._position >= stop:
            return 0
        in_head = self._position < _BUFFER_BYTES
        chunk = self._file.head[self._position : stop] if in_head else self._file.fetch(self._position, stop)
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)
