"""The pixel work of ingest: decode, find shot cuts, encode each frame once, and group them in segments."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import cv2
from av import VideoFrame

from keytrack.errors import BadInput
from keytrack_tracker.cores import cores
from keytrack_tracker.ingest.messages import (
    Checkpoint,
    FramesSkipped,
    IngestMessage,
    IngestTask,
    SegmentEncoded,
    SourceOpened,
)
from keytrack_tracker.ingest.plan import SegmentPlan
from keytrack_tracker.ingest.previews import write_previews
from keytrack_tracker.video.encoder import EncodedFrame, Encoder, write_mp4
from keytrack_tracker.video.images import ImageSequence
from keytrack_tracker.video.picture import Bookmark, Picture, Planes
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.shots import LOOK_BACK, Thumbnail, mark_cuts, thumbnail
from keytrack_tracker.video.source import Source, VideoInfo

PROXY_PIXELS = 1920 * 1080
PROXY_SIDE = 4096
SKIPPED_PER_MESSAGE = 2000
_LONG = 10  # segments. In such a video, opening sooner is worth the chance of one short job.
# Every thread holds frames of its own, so a large machine must not use them all. 0 is one for each core.
_THREADS = 0 if cores() <= 8 else 8


class _Frame(NamedTuple):
    number: int
    time: float
    bookmark: Bookmark  # Early enough for cut detection to decide again as it did the first time.
    shot: int = 0


def proxy_info(source: VideoInfo) -> VideoInfo:
    """The proxy's size for a source: even, and at most about 1080p in area. The editor stretches it back."""
    width, height = source.width, source.height
    scale = min(1, math.sqrt(PROXY_PIXELS / (width * height)), PROXY_SIDE / max(width, height))
    width, height = (max(2 * math.ceil(round(side * scale) / 2), 2) for side in (width, height))
    return replace(source, width=width, height=height)


def segment_video(task: IngestTask) -> Iterator[IngestMessage]:
    """Yields `SourceOpened`, and then each segment from `task.checkpoint` on as soon as it is complete."""
    cv2.setNumThreads(1)
    source = open_source(task.source, name=task.name, threads=_THREADS)
    info, proxy = source.info, proxy_info(source.info)
    yield SourceOpened(info.width, info.height, float(info.sample_aspect), float(info.rate))

    plan = SegmentPlan.of(task.segment_seconds, task.overlap_seconds, info.rate)
    pictures = yield from _seek(task, source)
    marked = mark_cuts(_scaled(pictures, (proxy.width, proxy.height)))
    checkpoint = task.checkpoint
    eager = checkpoint.number == 0 and _LONG * plan.length <= _stop(task, info) - checkpoint.frame < math.inf
    encoded = _encoded(marked, Encoder(proxy, _THREADS), plan, checkpoint)
    for frames, following in plan.split(encoded, eager=eager):
        file = task.folder / f"{checkpoint.number}.mp4"
        write_mp4(file, proxy, (coded for _, coded in frames))
        previews = write_previews(file, info)
        times = tuple(frame.time for frame, _ in frames)
        if following is None:
            yield SegmentEncoded(checkpoint, times, file, previews, 1, None)
            return
        frame, _ = following
        after = Checkpoint(frame.number, checkpoint.number + 1, frame.shot, frame.bookmark)
        yield SegmentEncoded(
            checkpoint, times, file, previews, _progress(task, info, checkpoint.frame + len(frames)), after
        )
        checkpoint = after


def _seek(task: IngestTask, source: Source) -> Generator[FramesSkipped, None, Iterator[Picture]]:
    """Returns the pictures from LOOK_BACK frames before the checkpoint, and yields progress on the way."""
    wanted = max(task.checkpoint.frame - LOOK_BACK, task.first_frame)
    bookmark = Bookmark(*task.checkpoint.bookmark)
    start = wanted if isinstance(source, ImageSequence) else bookmark.frame
    pictures = source.frames(start, None if task.last_frame is None else task.last_frame + 1, bookmark)
    for picture in pictures:
        if picture.index == wanted:
            return chain([picture], pictures)
        if (picture.index + 1) % SKIPPED_PER_MESSAGE == 0:
            yield FramesSkipped(replace(task.checkpoint, bookmark=picture.bookmark))
    raise BadInput(f"{task.name} ends before frame {task.checkpoint.frame}, where the range begins")


def _scaled(
    pictures: Iterable[Picture], size: tuple[int, int]
) -> Iterator[tuple[tuple[_Frame, VideoFrame], Thumbnail]]:
    bookmarks: deque[Bookmark] = deque(maxlen=LOOK_BACK + 1)
    for picture in pictures:
        bookmarks.append(picture.bookmark)
        pixels = picture.encodable(size)
        yield (_Frame(picture.index, picture.time, bookmarks[0]), pixels), thumbnail(Planes.of(pixels))


def _encoded(
    marked: Iterable[tuple[tuple[_Frame, VideoFrame], bool]],
    encoder: Encoder,
    plan: SegmentPlan,
    checkpoint: Checkpoint,
) -> Iterator[tuple[tuple[_Frame, EncodedFrame], bool]]:
    """Encodes with a key frame wherever a segment may begin. Without B-frames, one can end anywhere."""
    waiting: deque[tuple[_Frame, bool]] = deque()

    def paired(finished: list[EncodedFrame]) -> Iterator[tuple[tuple[_Frame, EncodedFrame], bool]]:
        for coded in finished:
            frame, starts_shot = waiting.popleft()
            yield (frame, coded), starts_shot

    shot, origin = checkpoint.shot, checkpoint.frame
    for (frame, pixels), is_cut in marked:
        if frame.number < checkpoint.frame:
            continue
        if is_cut and frame.number > checkpoint.frame:
            shot, origin = shot + 1, frame.number
        waiting.append((frame._replace(shot=shot), frame.number == origin))
        yield from paired(encoder.add(pixels, key=(frame.number - origin) % plan.step == 0))
    yield from paired(encoder.finish())


def _stop(task: IngestTask, info: VideoInfo) -> float:
    return min(info.frames_hint or math.inf, math.inf if task.last_frame is None else task.last_frame + 1)


def _progress(task: IngestTask, info: VideoInfo, reached: int) -> float:
    """The share that is done: below 1, since the header's frame count is only a hint, and 0 without one."""
    return min((reached - task.first_frame) / max(_stop(task, info) - task.first_frame, 1), 0.99)
