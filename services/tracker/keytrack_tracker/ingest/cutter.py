"""The pixel work of ingest: decode, find cuts, encode each frame once, and share it out to segments."""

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
from keytrack_tracker.ingest.order import Cut, Opened, Order, Place, Report, Skipped
from keytrack_tracker.ingest.plan import Plan
from keytrack_tracker.ingest.previews import write_previews
from keytrack_tracker.ingest.shots import LOOKS_BACK, Thumbnail, mark_cuts, thumbnail
from keytrack_tracker.video.encoder import Coded, Encoder, write_mp4
from keytrack_tracker.video.images import Images
from keytrack_tracker.video.picture import Bookmark, Picture, Planes
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.source import Source, VideoInfo

PROXY_PIXELS = 1920 * 1080
PROXY_SIDE = 4096
SKIPPED_PER_REPORT = 2000
_LONG = 10  # segments. In such a video, opening sooner is worth the chance of one short job.
# Every thread holds frames of its own, so a large machine must not use them all. 0 is one for each core.
_THREADS = 0 if cores() <= 8 else 8


class _Frame(NamedTuple):
    number: int
    time: float
    bookmark: Bookmark  # Early enough for cut detection to decide again as it did the first time.
    shot: int = 0


def proxy_info(source: VideoInfo) -> VideoInfo:
    """Even, and about 1080p in area at most. The editor stretches it to the source's shape."""
    width, height = source.width, source.height
    scale = min(1, math.sqrt(PROXY_PIXELS / (width * height)), PROXY_SIDE / max(width, height))
    width, height = (max(2 * math.ceil(round(side * scale) / 2), 2) for side in (width, height))
    return replace(source, width=width, height=height)


def cut_video(order: Order) -> Iterator[Report]:
    """The segments from `order.place` on, each as soon as it is complete."""
    cv2.setNumThreads(1)
    source = open_source(order.source, name=order.name, threads=_THREADS)
    info, proxy = source.info, proxy_info(source.info)
    yield Opened(info.width, info.height, float(info.sample_aspect), float(info.rate))

    plan = Plan.of(order.segment_seconds, order.overlap_seconds, info.rate)
    pictures = yield from _reach_place(order, source)
    marked = mark_cuts(_scaled(pictures, (proxy.width, proxy.height)))
    place = order.place
    hurried = place.number == 0 and _LONG * plan.length <= _stop(order, info) - place.frame < math.inf
    encoded = _encoded(marked, Encoder(proxy, _THREADS), plan, place)
    for frames, following in plan.split(encoded, hurried=hurried):
        file = order.folder / f"{place.number}.mp4"
        write_mp4(file, proxy, (coded for _, coded in frames))
        previews = write_previews(file, info)
        times = tuple(frame.time for frame, _ in frames)
        if following is None:
            yield Cut(place, times, file, previews, 1, None)
            return
        frame, _ = following
        after = Place(frame.number, place.number + 1, frame.shot, frame.bookmark)
        yield Cut(place, times, file, previews, _progress(order, info, place.frame + len(frames)), after)
        place = after


def _reach_place(order: Order, source: Source) -> Generator[Skipped, None, Iterator[Picture]]:
    """Returns the pictures from a little before the place. Getting there may take long, so it reports."""
    wanted = max(order.place.frame - LOOKS_BACK, order.first_frame)
    bookmark = Bookmark(*order.place.bookmark)
    start = wanted if isinstance(source, Images) else bookmark.frame
    pictures = source.frames(start, None if order.last_frame is None else order.last_frame + 1, bookmark)
    for picture in pictures:
        if picture.index == wanted:
            return chain([picture], pictures)
        if (picture.index + 1) % SKIPPED_PER_REPORT == 0:
            yield Skipped(replace(order.place, bookmark=picture.bookmark))
    raise BadInput(f"{order.name} ends before frame {order.place.frame}, where the range begins")


def _scaled(
    pictures: Iterable[Picture], size: tuple[int, int]
) -> Iterator[tuple[tuple[_Frame, VideoFrame], Thumbnail]]:
    bookmarks: deque[Bookmark] = deque(maxlen=LOOKS_BACK + 1)
    for picture in pictures:
        bookmarks.append(picture.bookmark)
        pixels = picture.encodable(size)
        yield (_Frame(picture.index, picture.time, bookmarks[0]), pixels), thumbnail(Planes.of(pixels))


def _encoded(
    marked: Iterable[tuple[tuple[_Frame, VideoFrame], bool]], encoder: Encoder, plan: Plan, place: Place
) -> Iterator[tuple[tuple[_Frame, Coded], bool]]:
    """With a key frame wherever a segment may begin. Without B-frames, one can end anywhere."""
    waiting: deque[tuple[_Frame, bool]] = deque()

    def paired(finished: list[Coded]) -> Iterator[tuple[tuple[_Frame, Coded], bool]]:
        for coded in finished:
            frame, starts_shot = waiting.popleft()
            yield (frame, coded), starts_shot

    shot, origin = place.shot, place.frame
    for (frame, pixels), is_cut in marked:
        if frame.number < place.frame:
            continue
        if is_cut and frame.number > place.frame:
            shot, origin = shot + 1, frame.number
        waiting.append((frame._replace(shot=shot), frame.number == origin))
        yield from paired(encoder.add(pixels, key=(frame.number - origin) % plan.step == 0))
    yield from paired(encoder.finish())


def _stop(order: Order, info: VideoInfo) -> float:
    return min(info.frames_hint or math.inf, math.inf if order.last_frame is None else order.last_frame + 1)


def _progress(order: Order, info: VideoInfo, reached: int) -> float:
    """Below 1, since the header's count is only a hint; 0 if there is not even that."""
    return min((reached - order.first_frame) / max(_stop(order, info) - order.first_frame, 1), 0.99)
