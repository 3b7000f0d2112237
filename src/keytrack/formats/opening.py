"""Finding the annotation file in what the user gave, and its format."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from keytrack.domain.read_options import ReadOptions
from keytrack.errors import BadInput
from keytrack.files.annotation_names import is_annotation_file, names_video, split_picture_name
from keytrack.formats.common.input_files import InputFile, Source, VideoGetter, open_source
from keytrack.formats.registry import FORMATS, Format, format_named
from keytrack.formats.sniffing import detect_format

DEFAULT_READ_OPTIONS = ReadOptions()


@contextmanager
def open_annotations(
    path: Path,
    format: str | None,
    video: VideoGetter,
    name: str | None,
    options: ReadOptions,
    usual_names: tuple[str, ...] = ("gt.txt", "annotations.xml"),
) -> Iterator[tuple[InputFile, Format]]:
    """Yield the file to read, and its format. A `BadInput` gets `name`, or else the path, in front.

    Of several files in a folder or zip, those named after the video are preferred, and then `usual_names`.
    """
    named = format_named(format, to_read=True) if format else None
    try:
        with open_source(path, name, video, options) as source, _pause_gc():
            file, found = _find_file(source, named, usual_names)
            for option in ReadOptions.model_fields.keys() - found.read_options:
                if getattr(options, option) is not None:
                    raise BadInput(f"--{option.replace('_', '-')} does not apply to {found.title}")
            yield file, found
    except BadInput as error:
        raise BadInput(f"{name or path}: {error}") from None


def _find_file(
    source: Source, named: Format | None, usual_names: tuple[str, ...]
) -> tuple[InputFile, Format]:
    found = [path for path in source.members if source.is_one_file or is_annotation_file(path)]
    if len(found) > 1 and (video := source.video()):
        found = [path for path in found if names_video(path.parts, video.stem)] or found
    found = next(filter(None, ([path for path in found if path.name == name] for name in usual_names)), found)
    if len(found) > 1 and (data_set := _find_data_set(source, found, named)):
        return data_set
    if not found:
        raise BadInput("it holds no annotation file")
    if len(found) > 1:
        some = ", ".join(map(str, sorted(found)[:3]))
        raise BadInput(f"it holds {len(found)} annotation files ({some}); give one by itself")
    file = source.file(found[0])
    return file, named or FORMATS[detect_format(file)]


def _find_data_set(
    source: Source, paths: list[PurePosixPath], named: Format | None
) -> tuple[InputFile, Format] | None:
    """If the files are one for each picture, the largest of them and their format."""
    numbered = [path for path in paths if split_picture_name(str(path))[1] is not None]
    if 2 * len(numbered) < len(paths):
        return None
    file = source.file(max(numbered, key=lambda path: source.members[path][0]))
    with suppress(BadInput):
        format = named or FORMATS[detect_format(file) if file.start.strip() else "yolo"]
        return (file, format) if format.is_data_set else None
    return None


@contextmanager
def _pause_gc() -> Iterator[None]:
    """A reader makes millions of small objects and no cycles. Garbage collection would double its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
