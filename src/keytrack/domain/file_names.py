"""Users' names as file names, of which a disk allows 255 bytes."""

from zlib import crc32

MAX_STEM_BYTES = 200  # Bytes. The rest is for a frame's number, a copy's number and suffixes.


def shorten_stem(stem: str) -> str:
    """One that is too long ends in a checksum of the whole, so that names that began alike stay apart."""
    whole = stem.encode(errors="replace")
    if len(whole) <= MAX_STEM_BYTES:
        return stem
    mark = f"-{crc32(whole):08x}"
    return whole[: MAX_STEM_BYTES - len(mark)].decode(errors="ignore") + mark
