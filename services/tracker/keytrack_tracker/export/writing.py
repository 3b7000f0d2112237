"""Writing one export, away from the event loop."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.export_options import ExportOptions
from keytrack.domain.splits import Candidate, plan_splits
from keytrack.errors import BadInput, Unavailable
from keytrack.formats import format_named
from keytrack.formats.common.bundles import Clip, open_zip_bundle, unique_names
from keytrack.formats.common.summarising import summarise
from keytrack.formats.common.training_sets import split_notes
from keytrack.formats.read_write import make_clip, write_bundle, write_clip
from keytrack.formats.registry import MP4
from keytrack.infra.db.data_sets import earlier_splits, export_version, work_versions
from keytrack.infra.db.tables.exports import ExportGap
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.media import MediaStore
from keytrack.infra.settings import Settings
from keytrack_tracker.export.reading import Reader, open_reader
from keytrack_tracker.export.snapshot import VideoSnapshot, read_snapshot

REPORT_SECONDS = 1
PICTURE_COST = 50  # frames of boxes that take as long to write as one picture, roughly

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class ExportTask:
    settings: Settings
    media: MediaStore
    video_ids: tuple[str, ...]
    whole_project: bool
    format: str
    options: ExportOptions
    folder: Path
    lacks: tuple[str, ...] = ()

    @property
    def needs_pixels(self) -> bool:
        return self.options.pictures or self.format == MP4.name


@dataclass(frozen=True)
class ExportedFile:
    file: Path
    gaps: tuple[ExportGap, ...]
    left_out: tuple[str, ...]
    notes: tuple[str, ...]
    version: str
    splits: tuple[dict[str, Any], ...]  # as `SplitRow`s


class Progress:
    done = total = 0.0

    def counted(self, items: Iterable[_Item], each: float) -> Iterator[_Item]:
        for item in items:
            yield item
            self.done += each


def with_progress(task: ExportTask) -> Iterator[float | ExportedFile]:
    """The child process's entry point: yields the share that is done once a second, and then the file."""
    tempfile.tempdir = str(task.folder)  # Pieces of tracks wait on the disk that has room for the export.
    progress = Progress()
    writing = ThreadPoolExecutor(1).submit(write_export, task, progress)
    while wait([writing], REPORT_SECONDS).not_done:
        yield min(progress.done / max(progress.total, 1), 0.99)
    yield writing.result()


def write_export(task: ExportTask, progress: Progress | None = None) -> ExportedFile:
    format, progress = format_named(task.format), progress or Progress()
    options = format.settle(task.options)
    with open_reader(task.settings) as reader:
        version, found, left_out = reader.read(partial(_read, task))
        names = unique_names(snapshot.header.known_video.stem for snapshot in found)
        clips = [_clip(task, reader, progress, *each) for each in zip(names, found, strict=True)]
        notes, splits = format.notes(clips[0].header), list[dict[str, Any]]()
        if options.validation is not None:
            clips, said, splits = _split(task, reader, found, clips, options.validation)
            notes += said
        packed = task.whole_project or format.is_bundle(options.pictures, options.validation)
        file = task.folder / f"export{'.zip' if packed else format.suffix}"
        with file.open("wb") as out:
            if packed:
                with open_zip_bundle(out) as into:
                    write_bundle(clips, into, format, options, left_out, task.lacks)
            else:
                write_clip(clips[0], out, format)
        reader.read(partial(_require_videos, task))
    gaps = tuple(
        ExportGap(video=clip.header.known_video.name, first=gap.first, last=gap.last, reason=gap.reason)
        for clip in clips
        for gap in clip.header.gaps
    )
    return ExportedFile(file, gaps, tuple(left_out), tuple(notes), version, tuple(splits))


def _split(
    task: ExportTask, reader: Reader, found: Sequence[VideoSnapshot], clips: Sequence[Clip], share: float
) -> tuple[list[Clip], list[str], list[dict[str, Any]]]:
    """Returns the clips with their splits, notes, and the `SplitRow`s that later exports are to keep to.

    One video by itself is split by itself, and unchecked proposals decide nothing for later.
    """
    earlier = reader.read(partial(earlier_splits, project_id=found[0].video.project_id, share=share))
    summaries = [summarise(snapshot.header, reader.windows(snapshot)) for snapshot in found]
    candidates = [
        Candidate(summary, each.video.split, earlier.get(each.video.id) if task.whole_project else None)
        for each, summary in zip(found, summaries, strict=True)
    ]
    splits = plan_splits(candidates, share)
    clips = [replace(clip, split=split) for clip, split in zip(clips, splits, strict=True)]
    rows = [
        {"video_id": each.video.id, "share": share, "split": split}
        for each, split in zip(found, splits, strict=True)
        if task.whole_project and not task.options.proposals and not each.video.split
    ]
    return clips, split_notes(clips, summaries, share), rows


async def _read(task: ExportTask, session: AsyncSession) -> tuple[str, list[VideoSnapshot], list[str]]:
    """The work's version, the videos' snapshots, and the names of those on which nothing is finished."""
    found, left_out, versions = [], [], dict[str, str]()
    for video_id in task.video_ids:
        if video := await session.get(Video, video_id):
            versions |= await work_versions(session, col(Video.id) == video_id)
            snapshot = await read_snapshot(
                session, video, format_named(task.format).stores_timestamps, task.options.proposals
            )
            if snapshot and (snapshot.finished or not task.whole_project):
                task.options.check_labels(label.name for label in snapshot.labels)
                found.append(snapshot)
            else:
                left_out.append(video.name)
    if not found:
        why = "No segment is finished yet" if task.whole_project else "The video has no segments"
        waiting = "".join(f" {lack}." for lack in task.lacks[:1])
        raise BadInput(f"{why}, so there is nothing to export.{waiting}")
    return export_version(versions, None if task.whole_project else task.video_ids[0]), found, left_out


async def _require_videos(task: ExportTask, session: AsyncSession) -> None:
    """Raises if a video was deleted meanwhile, since its frames were written as empty. A retry follows."""
    for video_id in task.video_ids:
        if not await session.get(Video, video_id):
            raise Unavailable("A video was deleted while it was being exported.")


def _clip(task: ExportTask, reader: Reader, progress: Progress, name: str, snapshot: VideoSnapshot) -> Clip:
    @contextmanager
    def source() -> Iterator[Path]:
        stack = AsyncExitStack()
        try:
            yield reader.runner.run(stack.enter_async_context(task.media.local(snapshot.video.source_key)))
        finally:
            reader.runner.run(stack.aclose())

    clip = make_clip(name, snapshot.header, partial(reader.windows, snapshot), task.options, None)
    frames, renderer = len(clip.header.annotated_frames()), None
    progress.total += frames
    if task.needs_pixels:
        from keytrack_tracker.export.rendering import VideoRenderer

        progress.total += frames * PICTURE_COST
        renderer = VideoRenderer(source, partial(progress.counted, each=PICTURE_COST), inspect=False)
    return replace(
        clip, windows=progress.counted(clip.windows, frames / (snapshot.finished + 1)), footage=renderer
    )
