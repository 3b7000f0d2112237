"""Media in a folder."""

import os
import shutil
from asyncio import to_thread
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from keytrack.media.store import MediaStore, file_chunks


class FolderStore(MediaStore):
    def __init__(self, root: Path) -> None:
        super().__init__(root / "scratch")  # On the same file system, so that storing is a rename.
        self._root = root.resolve()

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

    async def size(self, key: str) -> int:
        return (self._root / key).stat().st_size

    def stream(self, key: str) -> AsyncIterator[bytes]:
        return file_chunks(self._root / key)

    async def keys(self, prefix: str = "") -> list[str]:
        files = (path for path in (self._root / prefix).rglob("*") if path.is_file())
        kept = (path for path in files if not path.is_relative_to(self._scratch))
        return await to_thread(sorted, (path.relative_to(self._root).as_posix() for path in kept))

    async def delete(self, prefix: str) -> None:
        await to_thread(shutil.rmtree, self._root / prefix, ignore_errors=True)

    async def prepare(self) -> None:
        self._scratch.mkdir(parents=True, exist_ok=True)
