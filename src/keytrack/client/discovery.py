"""Finding the videos in a file, a folder or an `s3://` address."""

from pathlib import Path

from keytrack.client.sources import Source, file_source, list_files, pictures_source
from keytrack.errors import BadInput
from keytrack.files.suffixes import VIDEO_SUFFIXES


def find_sources(place: str | Path) -> list[Source]:
    """A file is one video. A folder is the videos under it or, if it has none, one made of its pictures."""
    if str(place).startswith("s3://"):
        from keytrack.client.s3 import find_objects

        return find_objects(str(place))
    path = Path(place)
    if path.is_file():
        return [file_source(path)]
    if not path.is_dir():
        raise BadInput(f"{place} is neither a file nor a folder.")
    if videos := list_files(path, VIDEO_SUFFIXES):
        return [file_source(path / video, video.as_posix()) for video in videos]
    return [pictures_source(path)]
