"""Writing a file whole or not at all."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

STALE_SECONDS = 3600  # Since the last write.
_TEMP_PREFIX = ".keytrack-"
_DESCRIPTORS = Path("/proc/self/fd")


@contextmanager
def atomic_write(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` on success, and is removed on failure."""
    # A pipe, a device or an open descriptor cannot be replaced, even if a file is behind it.
    if path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file()):
        with path.open("ab") as out:
            yield out
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temp = path.with_name(f"{_TEMP_PREFIX}{secrets.token_hex(8)}")
    unnamed = _open_unnamed_file(path.parent, mode)
    try:
        with unnamed or open(temp, "xb", opener=partial(os.open, mode=mode)) as out:
            yield out
            out.flush()
            os.fsync(out.fileno())
            if unnamed:  # A descriptor among the arguments makes Python call linkat, which follows the link.
                os.link(_DESCRIPTORS / str(out.fileno()), temp, src_dir_fd=out.fileno())
        temp.replace(path)
    finally:
        temp.unlink(missing_ok=True)


def _open_unnamed_file(folder: Path, mode: int) -> BinaryIO | None:
    """An O_TMPFILE file, which vanishes even if its process is killed. None where the system lacks them."""
    if (flag := getattr(os, "O_TMPFILE", None)) and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, flag | os.O_WRONLY, mode), "wb")
    return None


def remove_stale_temp_files(folder: Path) -> None:
    """Remove the temporary files that killed processes left, on systems without O_TMPFILE."""
    for temp in folder.glob(_TEMP_PREFIX + "[0-9a-f]" * 16):
        with suppress(OSError):
            if time.time() - temp.stat().st_mtime > STALE_SECONDS:
                temp.unlink()
