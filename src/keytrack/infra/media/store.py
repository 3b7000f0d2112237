"""What every media store does."""

import shutil
import time
from abc import ABC, abstractmethod
from asyncio import to_thread
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from keytrack.files.remote import Readable

CHUNK = 1 << 20


def video_key(video_id: str, name: str = "") -> str:
    """All of a video's media share one prefix, so that they can be deleted together."""
    return f"videos/{video_id}/{name}"


async def file_chunks(path: Path) -> AsyncIterator[bytes]:
    with path.open("rb") as file:
        while chunk := await to_thread(file.read, CHUNK):
            yield chunk


async def prefetched(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The same chunks with the first one read already, so that a missing object raises here."""
    first = await anext(chunks, b"")

    async def whole() -> AsyncIterator[bytes]:
        yield first
        async for chunk in chunks:
            yield chunk

    return whole()


async def rechunked(chunks: AsyncIterable[bytes], size: int) -> AsyncIterator[bytearray]:
    """The same bytes in pieces of this size. The last piece is shorter, and may be empty."""
    piece = bytearray()
    async for chunk in chunks:
        rest = memoryview(chunk)
        while len(rest) >= (room := size - len(piece)):
            piece += rest[:room]
            yield piece
            piece, rest = bytearray(), rest[room:]
        piece += rest
    yield piece


class MediaStore(ABC):
    """An object appears whole or not at all, and never changes.

    One that is missing raises FileNotFoundError, and a store that is away or full another OSError.
    """

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch.resolve()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder, for files on their way to `put_file`."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self._scratch) as folder:
            yield Path(folder)

    def clear_scratch(self, idle_seconds: float = 0) -> None:
        """Drop what killed processes left. With no idle time, only for a process that is alone."""
        for folder in self._scratch.glob("*"):
            with suppress(FileNotFoundError):  # Its owner has just finished with it.
                touched = max(path.stat().st_mtime for path in (folder, *folder.rglob("*")))
                if time.time() - touched >= idle_seconds:
                    shutil.rmtree(folder)

    @abstractmethod
    async def put(self, key: str, chunks: AsyncIterable[bytes]) -> None:
        """Stores the chunks as they arrive, so that little is left to do after the last."""

    @abstractmethod
    async def put_file(self, key: str, file: Path) -> None:
        """Moves a file from a `scratch` folder into the store."""

    @abstractmethod
    async def copy(self, key: str, to: str) -> None: ...

    @abstractmethod
    def local(self, key: str) -> AbstractAsyncContextManager[Path]:
        """The object as a file to read, for as long as the block lasts."""

    @abstractmethod
    def in_place(self, key: str) -> AbstractAsyncContextManager[Readable]:
        """Like `local`, but with no download first, and slower to read. Reading may raise `Unavailable`."""

    @abstractmethod
    async def size(self, key: str) -> int: ...

    @abstractmethod
    def stream(self, key: str) -> AsyncIterator[bytes]: ...

    @abstractmethod
    async def keys(self, prefix: str = "") -> list[str]:
        """The sorted keys under a prefix, which ends in a slash."""

    @abstractmethod
    async def delete(self, prefix: str) -> None:
        """Deletes every object under the prefix."""

    async def purge(self, prefix: str, upload_key: str | None = None) -> None:
        """Like `delete`, but also drops the unfinished uploads that a killed process left there.

        Give the key of such an upload if it is known.
        """
        await self.delete(prefix)

    @abstractmethod
    async def prepare(self) -> None:
        """Make the store's folder or bucket if it is not there. Raises if the store is away."""
