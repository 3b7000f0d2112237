"""Tracks and boxes by label and split."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query
from pydantic import Field
from sqlmodel import col

from keytrack.domain.events import SummaryDue
from keytrack.domain.splits import (
    DEFAULT_VALIDATION,
    SIDES,
    Candidate,
    Side,
    VideoSplit,
    list_names,
    plan_splits,
    split_warnings,
)
from keytrack.domain.summaries import SIZE_EDGES, LabelSummary, Spans, VideoSummary
from keytrack.domain.tracks import Id
from keytrack.infra.db.data_sets import earlier_splits, unsummarised
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Project, Video
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.data.summaries import summarised_videos
from keytrack_api.long_polling import Wait, wait_for

router = APIRouter(tags=["data"], dependencies=OPERATORS_ONLY)

LENGTH_EDGES = (3, 10, 30, 100, 300, 1000, 3000)  # boxes of a track
FEW_TRACKS = 10
RARE_SHARE = 0.02  # of the boxes of the commonest label
TINY_SHARE = 0.1  # of a label's boxes


class BySide(View):
    train: int
    val: int
    test: int


class LabelStats(View):
    name: str
    tracks: int
    boxes: int
    tracks_by_side: BySide = Field(description="A track of a divided video may be on two sides.")
    boxes_by_side: BySide
    sizes: list[int] = Field(description="Boxes below, between and above `size_edges`.")
    lengths: list[int] = Field(description="Tracks below, between and above `length_edges`.")
    places: list[list[int]] = Field(description="Box centres in a grid over the picture. Empty with no box.")


class VideoStats(View):
    id: str
    name: str
    frames: int = Field(description="Annotated ones.")
    tracks: int
    boxes: int
    side: Side | Literal["divided"]
    pinned: bool


class Stats(View):
    model_config = example(
        uncounted_videos=0,
        validation=0.2,
        frames={"train": 560, "val": 140, "test": 0},
        size_edges=list(SIZE_EDGES),
        length_edges=list(LENGTH_EDGES),
        labels=[],
        videos=[],
        warnings=["no box has the label bus"],
    )

    uncounted_videos: int = Field(description="Their work has changed since they were last counted.")
    validation: float
    frames: BySide
    size_edges: list[int] = Field(description="Pixels, of the square root of a box's area.")
    length_edges: list[int] = Field(description="Boxes of a track.")
    labels: list[LabelStats]
    videos: list[VideoStats] = Field(description="Those with finished work.")
    warnings: list[str]


@router.get("/projects/{project_id}/stats")
async def show_stats(
    context: Ctx,
    project_id: Id,
    validation: Annotated[float, Query(ge=0, lt=1, description="As for an export.")] = DEFAULT_VALIDATION,
    wait: Wait = 0,
) -> Stats:
    """What an export of all frames would hold, and how it would be split.

    A video is counted once its work has rested for a minute or two, or when `count_videos` asks. `wait`
    holds the reply while any is uncounted.
    """
    stale = await wait_for(
        context,
        project_id,
        wait,
        lambda session: unsummarised(session, col(Video.project_id) == project_id),
        lambda found: not found,
    )
    async with context.db.read() as session:
        project = await get_or_404(session, Project, project_id)
        videos = await summarised_videos(session, project_id)
        earlier = await earlier_splits(session, project_id, validation)
    return await asyncio.to_thread(_stats, project, videos, earlier, validation, len(stale))


@router.post("/projects/{project_id}/stats", status_code=204)
async def count_videos(context: Ctx, project_id: Id) -> None:
    """Have the videos whose work has changed counted now."""
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, project_id)
        for video_id in await unsummarised(transaction, col(Video.project_id) == project_id):
            transaction.emit(SummaryDue(video_id=video_id))
        await transaction.commit()


def _stats(
    project: Project,
    videos: Sequence[tuple[Video, VideoSummary]],
    earlier: Mapping[str, VideoSplit],
    share: float,
    uncounted: int,
) -> Stats:
    splits = plan_splits([Candidate(summary, v.split, earlier.get(v.id)) for v, summary in videos], share)
    sides = [
        split.spans_by_side(summary.annotated) for (_, summary), split in zip(videos, splits, strict=True)
    ]
    parts: dict[str, list[tuple[LabelSummary, Mapping[Side, Spans]]]] = {
        label.name: [] for label in project.labels
    }
    for (_, summary), own in zip(videos, sides, strict=True):
        for name in summary.labels.keys() & parts.keys():
            parts[name].append((summary.labels[name], own))
    labels = [_label_stats(*each) for each in parts.items()]
    return Stats(
        uncounted_videos=uncounted,
        validation=share,
        frames=BySide(**{side: sum(_length(own[side]) for own in sides if side in own) for side in SIDES}),
        size_edges=list(SIZE_EDGES),
        length_edges=list(LENGTH_EDGES),
        labels=labels,
        videos=[_video_stats(*video, own) for video, own in zip(videos, sides, strict=True)],
        warnings=_warnings(labels, share) if videos else [],
    )


def _length(spans: Spans) -> int:
    return int(np.diff(spans).sum())


def _label_stats(name: str, parts: Sequence[tuple[LabelSummary, Mapping[Side, Spans]]]) -> LabelStats:
    tracks, boxes = dict.fromkeys(SIDES, 0), dict.fromkeys(SIDES, 0)
    for own, sides in parts:
        for side, spans in sides.items():
            counts = own.boxes_by_run(spans)
            boxes[side] += int(counts.sum())
            tracks[side] += len(np.unique(own.runs[counts > 0, 0]))
    lengths = np.concatenate([np.empty(0, np.int64), *(own.track_lengths() for own, _ in parts)])
    return LabelStats(
        name=name,
        tracks=len(lengths),
        boxes=int(lengths.sum()),
        tracks_by_side=BySide(**tracks),
        boxes_by_side=BySide(**boxes),
        sizes=sum((own.sizes for own, _ in parts), np.zeros(len(SIZE_EDGES) + 1, np.int64)).tolist(),
        lengths=np.bincount(
            np.searchsorted(LENGTH_EDGES, lengths, "right"), minlength=len(LENGTH_EDGES) + 1
        ).tolist(),
        places=np.sum([own.places for own, _ in parts], axis=0).tolist() if parts else [],
    )


def _video_stats(video: Video, summary: VideoSummary, sides: Mapping[Side, Spans]) -> VideoStats:
    return VideoStats(
        id=video.id,
        name=video.name,
        frames=_length(summary.annotated),
        tracks=sum(len(own.examples) for own in summary.labels.values()),
        boxes=sum(int(own.sizes.sum()) for own in summary.labels.values()),
        side="divided" if len(sides) > 1 else next(iter(sides)),
        pinned=bool(video.split),
    )


def _warnings(labels: Sequence[LabelStats], share: float) -> list[str]:
    boxes = {
        label.name: Counter({side: getattr(label.boxes_by_side, side) for side in SIDES}) for label in labels
    }
    used, most = [label for label in labels if label.boxes], max((label.boxes for label in labels), default=0)
    tests: dict[str, Callable[[LabelStats], bool]] = {
        f"fewer than {FEW_TRACKS} objects": lambda label: label.tracks < FEW_TRACKS,
        f"under {RARE_SHARE:.0%} as many boxes as the commonest label": lambda label: (
            label.boxes < RARE_SHARE * most
        ),
        f"over {TINY_SHARE:.0%} of the boxes are under {SIZE_EDGES[0]} pixels": lambda label: (
            label.sizes[0] > TINY_SHARE * label.boxes
        ),
    }
    found = {text: [label.name for label in used if test(label)] for text, test in tests.items()}
    return split_warnings(list(boxes), boxes, share) + [
        f"{text}: {list_names(names)}" for text, names in found.items() if names
    ]
