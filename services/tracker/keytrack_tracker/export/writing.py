"""Writing one export, away from the event loop and with a connection of its own."""

import asyncio
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from keytrack.domain.export_options import ExportOptions
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.errors import BadInput, Unavailable
from keytrack.formats import format_named
from keytrack.formats.common.bundles import Clip, open_zip_bundle, unique_names
from keytrack.formats.read_write import make_clip, write_bundle, write_clip
from keytrack.formats.registry import MP4
from keytrack.infra.db.database import Database
from keytrack.infra.db.proposals import frozen_proposals
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.exports import ExportGap
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.media import MediaStore
from keytrack.infra.settings import Settings
from keytrack_tracker.export.snapshot import VideoSnapshot, read_snapshot
from keytrack_tracker.export.windows import windows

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
    format, options = format_named(task.format), task.options
    with asyncio.Runner() as runner, _connected(runner, task.settings) as db:
        found, left_out = runner.run(_read(db, task))
        names = unique_names(snapshot.header.known_video.stem for snapshot in found)
        clips = [
            _clip(task, runner, db, progress or Progress(), *each) for each in zip(names, found, strict=True)
        ]
        packed = task.whole_project or format.is_bundle(options.pictures)
        file = task.folder / f"export{'.zip' if packed else format.suffix}"
        with file.open("wb") as out:
            if packed:
                with open_zip_bundle(out) as into:
                    write_bundle(clips, into, format, options, left_out, task.lacks)
            else:
                write_clip(clips[0], out, format)
        runner.run(_require_videos(db, task))
    gaps = tuple(
        ExportGap(video=clip.header.known_video.name, first=gap.first, last=gap.last, reason=gap.reason)
        for clip in clips
        for gap in clip.header.gaps
    )
    return ExportedFile(file, gaps, tuple(left_out), tuple(format.notes(clips[0].header)))


@contextmanager
def _connected(runner: asyncio.Runner, settings: Settings) -> Iterator[Database]:
    db = Database(settings)
    try:
        yield db
    finally:
        runner.run(db.close())


async def _read(db: Database, task: ExportTask) -> tuple[list[VideoSnapshot], list[str]]:
    """Returns the videos' snapshots, and the names of those left out because nothing on them is finished."""
    found, left_out = [], []
    async with db.read() as session:
        for video_id in task.video_ids:
            if video := await session.get(Video, video_id):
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
    return found, left_out


async def _require_videos(db: Database, task: ExportTask) -> None:
    """Raises if a video was deleted meanwhile, since its frames were written as empty. A retry follows."""
    async with db.read() as session:
        for video_id in task.video_ids:
            if not await session.get(Video, video_id):
                raise Unavailable("A video was deleted while it was being exported.")


def _clip(
    task: ExportTask,
    runner: asyncio.Runner,
    db: Database,
    progress: Progress,
    name: str,
    snapshot: VideoSnapshot,
) -> Clip:
    async def fetch(ids: list[str]) -> Mapping[str, Sequence[FrozenTrack]]:
        async with db.read() as session:
            proposed = await frozen_proposals(session, ids) if snapshot.unchecked else {}
            return await frozen_tracks(session, ids) | proposed

    @contextmanager
    def source() -> Iterator[Path]:
        stack = AsyncExitStack()
        try:
            yield runner.run(stack.enter_async_context(task.media.local(snapshot.source_key)))
        finally:
            runner.run(stack.aclose())

    frames, renderer = len(task.options.header(snapshot.header).annotated_frames()), None
    progress.total += frames
    if task.needs_pixels:
        from keytrack_tracker.export.rendering import VideoRenderer

        progress.total += frames * PICTURE_COST
        renderer = VideoRenderer(source, partial(progress.counted, each=PICTURE_COST), inspect=False)
    stitched = windows(snapshot, lambda ids: runner.run(fetch(ids)))
    counted = progress.counted(stitched, frames / (snapshot.finished + 1))
    return make_clip(name, snapshot.header, counted, task.options, renderer)
