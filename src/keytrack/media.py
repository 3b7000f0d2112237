"""Where videos, proxies and exports are kept, under keys that keytrack makes and users never choose."""

import os
import shutil
from asyncio import to_thread
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

CHUNK = 1 << 20


def video_key(video_id: str, name: str = "") -> str:
    """All of a video's media share one prefix, so that they can be deleted together."""
    return f"videos/{video_id}/{name}"


async def file_chunks(path: Path) -> AsyncIterator[bytes]:
    with path.open("rb") as file:
        while chunk := await to_thread(file.read, CHUNK):
            yield chunk


class MediaStore:
    """A folder. An object appears whole or not at all, and is on disk when `put` returns."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._scratch = self._root / "scratch"
        self._scratch.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder from which `put_file` needs no copy."""
        with TemporaryDirectory(dir=self._scratch) as folder:
            yield Path(folder)

    def clear_scratch(self) -> None:
        """Drop what killed processes left. Only for a process that has the store to itself."""
        for folder in self._scratch.iterdir():
            shutil.rmtree(folder)

    async def put(self, key: str, chunks: AsyncIterable[bytes]) -> None:
        with self.scratch() as folder:
            with (folder / "part").open("wb") as file:
                async for chunk in chunks:
                    await to_thread(file.write, chunk)
            await self.put_file(key, folder / "part")

    async def put_file(self, key: str, file: Path) -> None:
        """Takes the file, which lies in a `scratch` folder, away."""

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
        """The object as a file to read, for as long as the block lasts."""
        yield self._root / key

    async def size(self, key: str) -> int:
        return (self._root / key).stat().st_size

    def stream(self, key: str) -> AsyncIterator[bytes]:
        return file_chunks(self._root / key)

    async def delete(self, prefix: str) -> None:
        """Every object whose key starts with `prefix`, which ends in a slash."""
        await to_thread(shutil.rmtree, self._root / prefix, ignore_errors=True)
