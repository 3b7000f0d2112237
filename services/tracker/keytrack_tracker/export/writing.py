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
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.exports import ExportGap
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.media import MediaStore
from keytrack.infra.settings import Settings
from keytrack_tracker.export.contents import Contents, read_contents
from keytrack_tracker.export.windows import windows

REPORT_SECONDS = 1
PICTURE_COST = 50  # frames of boxes that take as long to write as one picture, roughly

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Order:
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
class Written:
    file: Path
    gaps: tuple[ExportGap, ...]
    left_out: tuple[str, ...]
    notes: tuple[str, ...]


class Meter:
    done = total = 0.0

    def counted(self, items: Iterable[_Item], each: float) -> Iterator[_Item]:
        for item in items:
            yield item
            self.done += each


def with_progress(order: Order) -> Iterator[float | Written]:
    """For a process of its own: the share that is done, once a second, and then the outcome."""
    tempfile.tempdir = str(order.folder)  # Pieces of tracks wait on the disk that has room for the export.
    meter = Meter()
    writing = ThreadPoolExecutor(1).submit(write_export, order, meter)
    while wait([writing], REPORT_SECONDS).not_done:
        yield min(meter.done / max(meter.total, 1), 0.99)
    yield writing.result()


def write_export(order: Order, meter: Meter | None = None) -> Written:
    format, options = format_named(order.format), order.options
    with asyncio.Runner() as runner, _connected(runner, order.settings) as db:
        found, left_out = runner.run(_read(db, order))
        names = unique_names(contents.header.known_video.stem for contents in found)
        clips = [_clip(order, runner, db, meter or Meter(), *each) for each in zip(names, found, strict=True)]
        packed = order.whole_project or format.is_bundle(options.pictures)
        file = order.folder / f"export{'.zip' if packed else format.suffix}"
        with file.open("wb") as out:
            if packed:
                with open_zip_bundle(out) as into:
                    write_bundle(clips, into, format, options, left_out, order.lacks)
            else:
                write_clip(clips[0], out, format)
        runner.run(_require_videos(db, order))
    gaps = tuple(
        ExportGap(video=clip.header.known_video.name, first=gap.first, last=gap.last, reason=gap.reason)
        for clip in clips
        for gap in clip.header.gaps
    )
    return Written(file, gaps, tuple(left_out), tuple(format.notes(clips[0].header)))


@contextmanager
def _connected(runner: asyncio.Runner, settings: Settings) -> Iterator[Database]:
    db = Database(settings)
    try:
        yield db
    finally:
        runner.run(db.close())


async def _read(db: Database, order: Order) -> tuple[list[Contents], list[str]]:
    """Also the names of a project's videos on which nothing is finished: an empty file would mislead."""
    found, left_out = [], []
    async with db.read() as session:
        for video_id in order.video_ids:
            if video := await session.get(Video, video_id):
                contents = await read_contents(session, video, format_named(order.format).stores_timestamps)
                if contents and (contents.finished or not order.whole_project):
                    order.options.check_labels(label.name for label in contents.labels)
                    found.append(contents)
                else:
                    left_out.append(video.name)
    if not found:
        why = "No segment is finished yet" if order.whole_project else "The video has no segments"
        waiting = "".join(f" {lack}." for lack in order.lacks[:1])
        raise BadInput(f"{why}, so there is nothing to export.{waiting}")
    return found, left_out


async def _require_videos(db: Database, order: Order) -> None:
    """The frames of one that was deleted meanwhile have been written as empty. The export is tried again."""
    async with db.read() as session:
        for video_id in order.video_ids:
            if not await session.get(Video, video_id):
                raise Unavailable("A video was deleted while it was being exported.")


def _clip(
    order: Order, runner: asyncio.Runner, db: Database, meter: Meter, name: str, contents: Contents
) -> Clip:
    async def fetch(submissions: list[str]) -> Mapping[str, Sequence[FrozenTrack]]:
        async with db.read() as session:
            return await frozen_tracks(session, submissions)

    @contextmanager
    def source() -> Iterator[Path]:
        stack = AsyncExitStack()
        try:
            yield runner.run(stack.enter_async_context(order.media.local(contents.source_key)))
        finally:
            runner.run(stack.aclose())

    frames, footage = len(order.options.header(contents.header).annotated_frames()), None
    meter.total += frames
    if order.needs_pixels:
        from keytrack_tracker.export.footage import VideoFootage

        meter.total += frames * PICTURE_COST
        footage = VideoFootage(source, partial(meter.counted, each=PICTURE_COST), inspect=False)
    stitched = windows(contents, lambda submissions: runner.run(fetch(submissions)))
    counted = meter.counted(stitched, frames / (contents.finished + 1))
    return make_clip(name, contents.header, counted, order.options, footage)
