"""Annotations to import, as a stream of bytes: a file, or a folder that is zipped as it is read."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from keytrack.client.sources import Source, file_source, list_files, sanitize_name, stream_zip
from keytrack.files.annotation_names import ANNOTATION_SUFFIXES, SIDE_FILES
from keytrack.files.suffixes import PICTURE_SUFFIXES

_SUFFIXES = {*ANNOTATION_SUFFIXES, *(Path(name).suffix for name in SIDE_FILES), *PICTURE_SUFFIXES}


def annotation_source(path: Path) -> Source:
    """One video's file, zip or folder. A folder takes along the lists of classes and gaps above it."""
    if not path.is_dir():
        return file_source(path)
    folder = path.resolve()
    above = [parent / name for parent in folder.parents[:2] for name in SIDE_FILES]
    lists = {Path(*["_"] * (len(file.parts) - len(folder.parts) + 1), file.name): file for file in above}
    members = {name: file for name, file in lists.items() if file.is_file()}
    root = Path("_", folder.name) if members else Path()
    members |= {root / file: folder / file for file in list_files(folder, _SUFFIXES)}
    return _zipped(folder.name, members)


def list_project_folder(folder: Path) -> list[Path]:
    return list_files(folder, {*_SUFFIXES, ".zip"})


def files_source(folder: Path, files: Sequence[Path]) -> Source:
    """Some of a folder's files, by their relative paths."""
    if len(files) == 1:
        return file_source(folder / files[0])
    return _zipped(folder.resolve().name, {file: folder / file for file in files})


def _zipped(name: str, members: Mapping[Path, Path]) -> Source:
    """Of a picture only the name is needed, which tells that its frame is annotated."""
    sent = {name: None if file.suffix.lower() in PICTURE_SUFFIXES else file for name, file in members.items()}
    size = sum(file.stat().st_size for file in sent.values() if file)
    return Source(sanitize_name(name or "folder"), size, partial(stream_zip, sent))
