"""Checking a zip before its index is read, which takes half a kilobyte of memory for each member."""

import struct
from typing import TYPE_CHECKING

from keytrack.errors import BadInput

if TYPE_CHECKING:  # Commands that work on files need no media store.
    from keytrack.files.remote import Readable

MAX_MEMBERS = 1_000_000
_TAIL_BYTES = 2**16 + 200  # The longest comment, and the records before it.


def is_zip(path: "Readable") -> bool:
    """Whether the file starts like a zip.

    `zipfile.is_zipfile` looks at the end, where a video may hold anything.
    """
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def check_member_count(path: "Readable", name: str) -> None:
    """Refuse a zip of too many files.

    A count over 65,535 is in the zip64 end record (APPNOTE.TXT, 4.3.14).
    """
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        tail = file.read()
    record = tail.rfind(b"PK\x06\x06")
    if record >= 0 and tail.startswith(b"PK\x06\x07", record + 56):
        [members] = struct.unpack_from("<Q", tail, record + 32)
        if members > MAX_MEMBERS:
            raise BadInput(f"{name} holds {members:,} files; the limit is {MAX_MEMBERS:,}")
