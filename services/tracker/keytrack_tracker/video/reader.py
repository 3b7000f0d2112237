"""Opening anything that keytrack reads as a video."""

from keytrack.files.remote import Readable
from keytrack.files.zips import is_zip
from keytrack_tracker.video.file import VideoFile
from keytrack_tracker.video.images import ImageSequence
from keytrack_tracker.video.source import Source


def open_source(path: Readable, *, name: str | None = None, threads: int = 0, inspect: bool = True) -> Source:
    """A video file, or a folder or zip of images, told apart by content. Raises BadInput with the cause.

    Errors call it `name`. With 0 threads the decoder uses every core. Without `inspect`, damage that the
    decoder passes over is not looked for: that is for a video whose frames have been numbered already.
    """
    name = name or str(path)
    return (
        ImageSequence(path, name)
        if path.is_dir() or is_zip(path)
        else VideoFile(path, name, threads, inspect)
    )
