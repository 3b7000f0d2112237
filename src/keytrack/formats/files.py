"""Reading and writing in any format."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import IO

import orjson
from typing_extensions import TypedDict

from keytrack.domain.annotations import Annotations, Gap, Header, VideoFacts
from keytrack.domain.boxes import Window
from keytrack.domain.export_options import ExportOptions
from keytrack.errors import BadInput
from keytrack.files.replacing import replacing
from keytrack.formats.documents import checked, parsed
from keytrack.formats.opening import GAPS_FILE, GIVE_VIDEO, Opened, opened
from keytrack.formats.packs import Clip, Footage, Pack, in_folder, zipped
from keytrack.formats.recognising import recognised
from keytrack.formats.registry import FILM, Format, format_named

MOST_FILES = 500_000  # A zip's index stays in memory until it is closed.
AS_IT_IS = ExportOptions()


class _Unannotated(TypedDict):
    frames: dict[str, tuple[Gap, ...]]


def read(
    path: Path,
    format: str | None = None,
    video: VideoFacts | Callable[[], VideoFacts] | None = None,
    *,
    name: str | None = None,
) -> tuple[Annotations, Format]:
    """The content of a file, folder or zip, and the format that it was in. A bad file is refused whole.

    `video` sizes boxes that are given in percent, and picks from a file that holds several videos. A function
    is called only then.
    """
    named = format_named(format, to_read=True) if format else None
    try:
        with opened(path, video if callable(video) else lambda: video) as file, _collector_paused():
            found = named or format_named(recognised(file))
            assert found.read
            content = _with_listed_gaps(found.read(file), file)
    except BadInput as error:
        raise BadInput(f"{name or path}: {error}") from None
    return replace(content, notes=content.notes + ("it has no boxes",) * (not content.tracks)), found


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A reader makes millions of small objects and no cycles. Searching them took half of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _with_listed_gaps(content: Annotations, file: Opened) -> Annotations:
    """A pack says in a file of its own what MOT and others cannot."""
    for folder in file.path.parents[:3]:
        if not content.header.gaps and (text := file.near(folder / GAPS_FILE)):
            listed = checked(_Unannotated, parsed(text), GAPS_FILE)["frames"]
            names = (*file.path.relative_to(folder).parts, file.path.stem)
            gaps = next((listed[name] for name in names if name in listed), ())
            return replace(content, header=replace(content.header, gaps=gaps))
    return content


def write(
    annotations: Annotations,
    path: Path,
    format: Format,
    options: ExportOptions = AS_IT_IS,
    footage: Footage | None = None,
) -> Header:
    """One file; or, for a data set, a folder or a zip. Returns the header as it was written."""
    options.check_labels(label.name for label in annotations.header.labels)
    header = _fitted(annotations, format)
    clip = chosen(header.known_video.stem, header, [annotations.tracks], options, footage)
    if path.suffix.lower() == ".zip":
        with replacing(path) as out, zipped(out) as into:
            write_pack([clip], into, format, options)
    elif format.is_pack(options.pictures):
        with in_folder(path) as into:
            write_pack([clip], into, format, options)
    else:
        with replacing(path) as out:
            write_one(clip, out, format)
    return clip.header


def _fitted(annotations: Annotations, format: Format) -> Header:
    """Writers may count on a video that is as long as its tracks, and on boxes that keep to `every`."""
    header, tracks = annotations.header, annotations.tracks
    if format.needs_size and not header.size:
        raise BadInput(f"{format.name} needs the size of the picture; {GIVE_VIDEO}")
    if any(((track.path.frames - header.offset) % header.every).any() for track in tracks):
        header = replace(header, every=1, offset=0)
    video, stop = header.video or VideoFacts("", 0, 0, 0), max((t.last_frame + 1 for t in tracks), default=0)
    return replace(
        header, video=video if stop <= video.frames else replace(video, frames=stop, timestamps=None)
    )


def chosen(
    name: str, header: Header, windows: Iterable[Window], options: ExportOptions, footage: Footage | None
) -> Clip:
    return Clip(name, options.header(header), options.windows(header, windows), footage)


def write_one(clip: Clip, out: IO[bytes], format: Format) -> None:
    if format.write:
        format.write(clip.header, clip.windows, out)
    elif clip.footage:
        clip.footage.film(clip.header, clip.windows, out)
    else:
        raise BadInput(f"{format.name} needs the pictures; {GIVE_VIDEO}")


def write_pack(
    clips: Sequence[Clip],
    into: Pack,
    format: Format,
    options: ExportOptions,
    left_out: Sequence[str] = (),
    lacks: Sequence[str] = (),
) -> None:
    """`left_out` names videos on which nothing is annotated, and `lacks` submitted work that is not here."""
    if format is not FILM:
        _refuse_too_many(clips, options.pictures + format.is_data_set)
        clips = [clip if options.pictures else replace(clip, footage=None) for clip in clips]
    gaps = {clip.name: [asdict(gap) for gap in clip.header.gaps] for clip in clips if clip.header.gaps}
    if gaps or left_out or lacks:
        listed = {"frames": gaps, "videos": left_out} | ({"lacks": lacks} if lacks else {})
        into.put(GAPS_FILE, orjson.dumps(listed, option=orjson.OPT_INDENT_2))
    if format.pack:
        format.pack(clips, into, options)
        return
    for clip in clips:
        with into.open(format.file.format(name=clip.name, suffix=format.suffix)) as out:
            write_one(clip, out, format)
        if format is not FILM:
            into.put_pictures(clip, partial(format.picture.format, name=clip.name))


def _refuse_too_many(clips: Sequence[Clip], files_a_frame: int) -> None:
    files = files_a_frame and files_a_frame * sum(len(clip.header.annotated()) for clip in clips)
    if files > MOST_FILES:
        every = -(-files // MOST_FILES) * max(clip.header.every for clip in clips)
        raise BadInput(
            f"That would be {files:,} files, and the most is {MOST_FILES:,}. Set every to {every} or more."
        )
