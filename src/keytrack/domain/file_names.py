"""Making file names from users' names, within the 255 bytes that file systems allow."""

from zlib import crc32

MAX_STEM_BYTES = 200  # Bytes. The rest is for a frame's number, a copy's number and suffixes.


def shorten_stem(stem: str) -> str:
    """Truncate a stem that is too long, and append a checksum so that similar names stay distinct."""
    whole = stem.encode(errors="replace")
    if len(whole) <= MAX_STEM_BYTES:
        return stem
    mark = f"-{crc32(whole):08x}"
    return whole[: MAX_STEM_BYTES - len(mark)].decode(errors="ignore") + mark
