"""Media in a folder."""

import os
import shutil
from asyncio import to_thread
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import BinaryIO

from keytrack.infra.media.store import CHUNK, MediaStore, file_chunks, rechunked

_SYNC_EVERY = 128 * CHUNK


def _append(file: BinaryIO, data: bytearray) -> None:
    """Syncs now and then, so that seconds of it are not left for the end of a large upload."""
    before = file.tell()
    file.write(data)
    if before // _SYNC_EVERY != file.tell() // _SYNC_EVERY:
        os.fsync(file.fileno())


def _raise_unless_gone(error: OSError) -> None:
    """A folder may be deleted while it is listed. The store's own `lost+found` is only for root to read."""
    if not isinstance(error, FileNotFoundError) and Path(error.filename).name != "lost+found":
        raise error


class FolderStore(MediaStore):
    def __init__(self, root: Path) -> None:
        super().__init__(root / "scratch")  # On the same file system, so that storing is a rename.
        self._root = root.resolve()

    def __str__(self) -> str:
        return str(self._root)

    async def put(self, key: str, chunks: AsyncIterable[bytes]) -> None:
        with self.scratch() as folder:
            with (folder / "part").open("wb") as file:
                # Handing each small chunk to a thread costs more than writing it.
                async for piece in rechunked(chunks, CHUNK):
                    await to_thread(_append, file, piece)
            await self.put_file(key, folder / "part")

    async def put_file(self, key: str, file: Path) -> None:
        def move() -> None:
            with file.open("r+b") as written:
                os.fsync(written.fileno())
            (self._root / key).parent.mkdir(parents=True, exist_ok=True)
            file.replace(self._root / key)

        await to_thread(move)

    async def copy(self, key: str, to: str) -> None:
        """Objects never change, so the two can share their room on the disk."""
        with self.scratch() as folder:
            try:
                (folder / "part").hardlink_to(self._root / key)
            except OSError:  # Not every file system has links.
                await to_thread(shutil.copyfile, self._root / key, folder / "part")
            await self.put_file(to, folder / "part")

    @asynccontextmanager
    async def local(self, key: str) -> AsyncIterator[Path]:
        yield (self._root / key).resolve(strict=True)

    in_place = local

    async def size(self, key: str) -> int:
        return (self._root / key).stat().st_size

    def stream(self, key: str) -> AsyncIterator[bytes]:
        return file_chunks(self._root / key)

    async def keys(self, prefix: str = "") -> list[str]:
        def walk() -> Iterator[str]:
            for folder, inner, names in os.walk(
                self._root / prefix, onerror=_raise_unless_gone, followlinks=True
            ):
                inner[:] = (name for name in inner if Path(folder, name) != self._root / "scratch")
                yield from (Path(folder, name).relative_to(self._root).as_posix() for name in names)

        return await to_thread(sorted, walk())

    async def delete(self, prefix: str) -> None:
        await to_thread(shutil.rmtree, self._root / prefix, ignore_errors=True)

    async def prepare(self) -> None:
        self._scratch.mkdir(parents=True, exist_ok=True)
