"""The entry points: reading and writing a file in any format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import IO

import msgspec
from typing_extensions import TypedDict

from keytrack.domain.annotations import Annotations, Gap, Header, VideoMetadata
from keytrack.domain.boxes import Window
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.read_options import ReadOptions
from keytrack.domain.splits import Candidate, plan_splits
from keytrack.errors import BadInput
from keytrack.files.atomic import atomic_write
from keytrack.formats.common.bundles import Bundle, Clip, Footage, open_folder_bundle, open_zip_bundle
from keytrack.formats.common.input_files import GAPS_FILE, VIDEO_OPTION_HINT, InputFile
from keytrack.formats.common.json_io import parse_json, validate
from keytrack.formats.common.summarising import summarise
from keytrack.formats.common.track_building import build_annotations
from keytrack.formats.common.training_sets import split_notes, with_differing_frames
from keytrack.formats.opening import DEFAULT_READ_OPTIONS, open_annotations
from keytrack.formats.registry import MP4, Format

MAX_FILES = 500_000  # A zip's index stays in memory until it is closed.
DEFAULT_OPTIONS = ExportOptions()


class _GapsFile(TypedDict):
    frames: dict[str, tuple[Gap, ...]]


def read(
    path: Path,
    format: str | None = None,
    video: VideoMetadata | Callable[[], VideoMetadata] | None = None,
    *,
    name: str | None = None,
    options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> tuple[Annotations, Format]:
    """Read a file, folder or zip, and return its annotations and its format. A bad file is refused whole.

    `format` is detected from the content if it is not given. `video` gives the size for boxes that are in
    percent, and picks from a file of several videos; if it is a function, it is called only in those cases.
    `name` replaces the path in error messages.
    """
    getter = video if callable(video) else lambda: video
    with open_annotations(path, format, getter, name, options) as (file, found):
        assert found.read
        content = found.read(file)
        if not isinstance(content, Annotations):
            content = build_annotations(content.rows, content.header, content.notes)
        content = _add_listed_gaps(content, file)
    return replace(content, notes=content.notes + ("it has no boxes",) * (not content.tracks)), found


def _add_listed_gaps(content: Annotations, file: InputFile) -> Annotations:
    """Add the gaps from a bundle's unannotated.json, for formats such as MOT that cannot store them."""
    if content.header.gaps or not (found := file.find_above(GAPS_FILE)):
        return content
    listed = validate(_GapsFile, parse_json(found[1]), GAPS_FILE)["frames"]
    names = (*file.path.relative_to(found[0].parent).parts, file.path.stem)
    gaps = next((listed[name] for name in names if name in listed), ())
    return replace(content, header=replace(content.header, gaps=gaps))


def write(
    annotations: Annotations,
    path: Path,
    format: Format,
    options: ExportOptions = DEFAULT_OPTIONS,
    footage: Footage | None = None,
    note: Callable[[str], object] = lambda _: None,
) -> Header:
    """Write one file or, for a data set, a folder or a zip. Returns the header as it was written.

    `note` is called with what the user should know of the split.
    """
    options.check_labels(label.name for label in annotations.header.labels)
    return write_windows(
        _complete_header(annotations, format), [annotations.tracks], path, format, options, footage, note
    )


def write_windows(
    header: Header,
    windows: Iterable[Window],
    path: Path,
    format: Format,
    options: ExportOptions = DEFAULT_OPTIONS,
    footage: Footage | None = None,
    note: Callable[[str], object] = lambda _: None,
) -> Header:
    """As `write`, for tracks that come window by window. The header's video must cover them."""
    options, notes = format.settle(options), []
    if options.validation is not None and not format.is_data_set and path.suffix.lower() == format.suffix:
        raise BadInput(f"A split set is several files, so {path} must end in .zip or name a new folder.")
    if options.validation is not None or options.differ:
        windows = list(windows)
    clip = make_clip(header.known_video.stem, header, lambda: windows, options, footage)
    if options.validation is not None:
        summary = summarise(header, windows)
        clip = replace(clip, split=plan_splits([Candidate(summary)], options.validation)[0])
        notes = split_notes([clip], [summary], options.validation)
    if path.suffix.lower() == ".zip":
        with atomic_write(path) as out, open_zip_bundle(out) as bundle:
            write_bundle([clip], bundle, format, options)
    elif format.is_bundle(options.pictures, options.validation):
        with open_folder_bundle(path) as bundle:
            write_bundle([clip], bundle, format, options)
    else:
        with atomic_write(path) as out:
            write_clip(clip, out, format)
    for text in notes:
        note(text)
    return clip.header


def _complete_header(annotations: Annotations, format: Format) -> Header:
    """The header as writers need it: its video covers every track, and `every` fits every box."""
    header, tracks = annotations.header, annotations.tracks
    if format.needs_size and not header.size:
        raise BadInput(f"{format.name} needs the size of the picture; {VIDEO_OPTION_HINT}")
    if any(((track.path.frames - header.offset) % header.every).any() for track in tracks):
        header = replace(header, every=1, offset=0)
    video, stop = (
        header.video or VideoMetadata("", 0, 0, 0),
        max((t.last_frame + 1 for t in tracks), default=0),
    )
    return replace(
        header, video=video if stop <= video.frames else replace(video, frames=stop, timestamps=None)
    )


def make_clip(
    name: str,
    header: Header,
    windows: Callable[[], Iterable[Window]],
    options: ExportOptions,
    footage: Footage | None,
) -> Clip:
    """Apply the export options to one video's header and, lazily, to its windows.

    Each call of `windows` begins a pass over them. Picking the frames that differ takes one of its own.
    """
    clip = Clip(name, options.header(header), options.windows(header, windows()), footage)
    if options.differ:
        return with_differing_frames(clip, options.windows(header, windows()), options.differ)
    return clip


def write_clip(clip: Clip, out: IO[bytes], format: Format) -> None:
    """Write one video as a single file."""
    if format.write:
        format.write(clip.header, clip.windows, out)
    elif clip.footage:
        clip.footage.write_mp4(clip.header, clip.windows, out)
    else:
        raise BadInput(f"{format.name} needs the pictures; {VIDEO_OPTION_HINT}")


def write_bundle(
    clips: Sequence[Clip],
    bundle: Bundle,
    format: Format,
    options: ExportOptions,
    left_out: Sequence[str] = (),
    lacks: Sequence[str] = (),
) -> None:
    """Write videos into a zip or folder, with an unannotated.json if anything is missing from them.

    `left_out` names videos on which nothing is annotated. `lacks` describes submitted work that is not
    included.
    """
    if format is not MP4:
        _check_file_count(clips, options.pictures + format.is_data_set)
        clips = [clip if options.pictures else replace(clip, footage=None) for clip in clips]
    gaps = {clip.name: [asdict(gap) for gap in clip.header.gaps] for clip in clips if clip.header.gaps}
    if gaps or left_out or lacks:
        listed = {"frames": gaps, "videos": left_out} | ({"lacks": lacks} if lacks else {})
        bundle.write(GAPS_FILE, msgspec.json.format(msgspec.json.encode(listed), indent=2))
    if format.write_bundle:
        format.write_bundle(clips, bundle, options)
        return
    for clip in clips:
        with bundle.open(format.file.format(name=clip.name, suffix=format.suffix)) as out:
            write_clip(clip, out, format)
        if format is not MP4:
            bundle.write_pictures(clip, partial(format.picture.format, name=clip.name))


def _check_file_count(clips: Sequence[Clip], files_a_frame: int) -> None:
    files = files_a_frame and files_a_frame * sum(len(clip.header.annotated_frames()) for clip in clips)
    if files > MAX_FILES:
        every = -(-files // MAX_FILES) * max(clip.header.every for clip in clips)
        raise BadInput(
            f"That would be {files:,} files, and the most is {MAX_FILES:,}. Set every to {every} or more."
        )
