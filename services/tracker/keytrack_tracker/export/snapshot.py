"""What one export will hold, fixed at one moment. Submissions never change, so they can be read later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.annotations import FileLabel, Gap, Header, VideoMetadata
from keytrack.domain.export_options import UNCHECKED
from keytrack.domain.labels import Label
from keytrack.domain.stitching.authorship import Overlap
from keytrack.domain.stitching.gaps import uncovered
from keytrack.domain.stitching.segments import SegmentState
from keytrack.infra.db.borders import stitched_overlaps
from keytrack.infra.db.stitching import segment_states, track_numbers
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.timestamps import video_timestamps
from keytrack_tracker.export.unchecked import UncheckedSegment, unchecked_segments

SEGMENTS_AT_ONCE = 256

_NO_SEGMENT = {
    "ready": "outside the range of frames that was asked for",
    "cutting": "not cut into segments yet, and more frames may follow",
    "failed": "the video could not be read any further",
}


@dataclass(frozen=True)
class VideoSnapshot:
    header: Header
    labels: Sequence[Label]
    segments: Sequence[SegmentState]
    numbers: Mapping[int, Mapping[str, int]]
    overlaps: Mapping[int, Overlap]  # by the later segment's number
    video: Video
    unchecked: Mapping[int, UncheckedSegment]  # by segment number

    @property
    def finished(self) -> int:
        return sum(bool(segment.exported) for segment in self.segments) + len(self.unchecked)


async def read_snapshot(
    session: AsyncSession, video: Video, with_times: bool, with_proposals: bool = False
) -> VideoSnapshot | None:
    """None for a video without segments. Timestamps are optional, as they take the most memory."""
    project, ingest = await session.get_one(Project, video.project_id), await session.get(Ingest, video.id)
    segments = await segment_states(session, video.id)
    if not ingest or not segments:
        return None
    frames = max(ingest.frames, segments[-1].frames.stop)
    timestamps = await video_timestamps(session, video.id, frames) if with_times else None
    numbers: dict[int, dict[str, int]] = {}
    overlaps: dict[int, Overlap] = {}
    for first in range(0, segments[-1].number + 1, SEGMENTS_AT_ONCE):
        some = range(first, first + SEGMENTS_AT_ONCE)
        numbers |= await track_numbers(session, video.id, some)
        overlaps |= await stitched_overlaps(session, segments[max(first - 1, 0) : some.stop], numbers)
    unchecked = await unchecked_segments(session, video.id, segments) if with_proposals else {}
    header = Header(
        tuple(
            FileLabel(label.name + mark, {a.name: tuple(map(a.name_of, a.choices)) for a in label.attributes})
            for mark in (("", UNCHECKED) if with_proposals else ("",))
            for label in project.labels
        ),
        VideoMetadata(video.name, ingest.width, ingest.height, frames, timestamps, ingest.rate),
        _gaps(ingest, segments, [each.frames for each in unchecked.values()]),
        scope_of(project, video),
    )
    return VideoSnapshot(header, project.labels, segments, numbers, overlaps, video, unchecked)


def _gaps(ingest: Ingest, segments: Sequence[SegmentState], proposed: list[range]) -> tuple[Gap, ...]:
    """The ranges of frames that are not annotated, each with its reason."""
    cut = range(segments[0].frames.start, segments[-1].frames.stop)
    # Until a video is read to its end, it has to be taken to go on.
    end = max(ingest.frames, cut.stop + (ingest.state != "ready"))
    finished = [segment.exported for segment in segments] + proposed
    left_out = uncovered(cut, finished + [s.frames for s in segments if not s.excluded])
    holes = [
        (range(cut.start), _NO_SEGMENT["ready"]),
        *((hole, "no finished segment covers them") for hole in uncovered(cut, finished + left_out)),
        *((hole, "excluded by the operator") for hole in left_out),
        (range(cut.stop, end), _NO_SEGMENT[ingest.state]),
    ]
    holes.sort(key=lambda hole: hole[0].start)
    return tuple(Gap(hole.start, hole[-1], reason) for hole, reason in holes if hole)
