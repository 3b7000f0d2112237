"""Writing a file whole or not at all."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

ABANDONED_SECONDS = 3600  # Without a write.
_DRAFT = ".keytrack-"
_DESCRIPTORS = Path("/proc/self/fd")


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and is gone if it never gets so far."""
    # A pipe, a device or an open descriptor cannot be replaced, even if a file is behind it.
    if path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file()):
        with path.open("ab") as out:
            yield out
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{_DRAFT}{secrets.token_hex(8)}")
    nameless = _nameless_file(path.parent, mode)
    try:
        with nameless or open(draft, "xb", opener=partial(os.open, mode=mode)) as out:
            yield out
            out.flush()
            os.fsync(out.fileno())
            if nameless:  # A descriptor among the arguments makes Python call linkat, which follows the link.
                os.link(_DESCRIPTORS / str(out.fileno()), draft, src_dir_fd=out.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _nameless_file(folder: Path, mode: int) -> BinaryIO | None:
    """It goes with its process, even one that is killed. Only Linux has these, and not on every disk."""
    if (flag := getattr(os, "O_TMPFILE", None)) and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, flag | os.O_WRONLY, mode), "wb")
    return None


def remove_abandoned_drafts(folder: Path) -> None:
    """What killed processes left where a draft needs a name."""
    for draft in folder.glob(_DRAFT + "[0-9a-f]" * 16):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                draft.unlink()
