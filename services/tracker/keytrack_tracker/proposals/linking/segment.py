"""The entry point for one segment."""

from collections import defaultdict

import numpy as np

from keytrack.domain.detections import Detections
from keytrack.domain.paths import BoxPath, empty_path
from keytrack.domain.proposals import Proposal, ProposedTrack, Question
from keytrack.domain.tracks import MAX_TRACKS
from keytrack_tracker.proposals.linking.windows import Identity, link_windows
from keytrack_tracker.video.source import Source

MOST_TRACKS = MAX_TRACKS // 2  # The rest are left for the person.


def link_segment(
    source: Source, detections: Detections, source_size: tuple[int, int] | None = None
) -> Proposal:
    """`source_size` is the (width, height) that boxes refer to, if not the source's own.

    Of too many tracks, those with the most boxes that are expected to be right are kept.
    """
    windows = list(link_windows(source, [detections], source_size))
    paths: dict[Identity, BoxPath] = defaultdict(lambda: empty_path(windows[-1].frames.stop))
    for window in windows:
        for identity, path in window.paths.items():
            paths[identity][window.frames.start : window.frames.stop] = path
    best = sorted(sorted(paths, key=lambda each: -np.nansum(paths[each].confidence))[:MOST_TRACKS])
    tracks = {each.number: ProposedTrack(f"p{each.number}", each.label, paths[each]) for each in best}
    questions = [
        Question(
            kind=kind, tracks=tuple(tracks[n].id for n in numbers), frames=frames, chance=chance, boxes=boxes
        )
        for window in windows
        for kind, numbers, frames, chance, boxes in window.doubts
        if all(n in tracks and tracks[n].path.visible[frame] for n, frame in _shown(kind, numbers, frames))
    ]
    questions.sort(key=lambda question: -question.chance * question.boxes)
    return Proposal(
        list(tracks.values()), questions, Detections.joined([each.detections for each in windows])
    )


def _shown(kind: str, tracks: tuple[int, ...], frames: tuple[int, ...]) -> list[tuple[int, int]]:
    """The track and frame of each box that a question is about."""
    if kind == "join":
        return list(zip(tracks, frames, strict=True))
    return [(track, frame) for track in tracks for frame in frames]
