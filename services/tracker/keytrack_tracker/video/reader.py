"""Opening anything that keytrack reads as a video."""

from pathlib import Path

from keytrack_tracker.video.file import VideoFile
from keytrack_tracker.video.images import Images
from keytrack_tracker.video.source import Source


def open_source(path: Path, *, name: str | None = None, threads: int = 0) -> Source:
    """A video file, or a folder or zip of images, told apart by content. Raises BadInput with the cause.

    Errors call it `name`. With 0 threads the decoder uses every core.
    """
    name = name or str(path)
    if path.is_dir():
        return Images(path, name)
    with path.open("rb") as file:
        is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    return Images(path, name) if is_zip else VideoFile(path, name, threads)
