"""The entry point for one segment."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.stats import rankdata

from keytrack.domain.detections import Detections
from keytrack.domain.matching import assign, iou
from keytrack.domain.paths import Origin, empty_path
from keytrack.domain.proposals import Proposal, ProposedTrack, Question
from keytrack.domain.tracks import MAX_TRACKS
from keytrack_tracker.tracking.arrays import Doubles, Floats
from keytrack_tracker.video.source import Source


def link_segment(
    source: Source, detections: Detections, source_size: tuple[int, int] | None = None
) -> Proposal:
    """`source_size` is the (width, height) that boxes refer to, if not the source's own."""
    count = sum(1 for _ in source.frames())
    found = detections.within(range(count))
    if not len(found):
        return Proposal([], [], found)
    found = replace(found, scores=(rankdata(found.scores, "max") / len(found)).astype(np.float32))
    keep = np.ones(len(found), bool)
    for frame in np.unique(found.frames):
        rows = np.flatnonzero(found.frames == frame)
        rows = rows[np.argsort(-found.scores[rows], kind="stable")]
        keep[rows] = ~(np.tril(_overlaps(found.xyxy[rows], found.xyxy[rows]), -1) > 0.5).any(1)
    found = found[keep]
    step = int(np.diff(np.unique(found.frames)).min(initial=count))
    chains: list[list[int]] = []
    for frame in np.unique(found.frames):
        rows = np.flatnonzero(found.frames == frame)
        alive = [chain for chain in chains if frame - found.frames[chain[-1]] <= 10 + step]
        pairs = assign(_overlaps(found.xyxy[[chain[-1] for chain in alive]], found.xyxy[rows]), 0.25)
        for i, j in pairs:
            alive[i].append(rows[j])
        chains += [[row] for row in np.delete(rows, [j for _, j in pairs])]
    chains = [chain for chain in chains if len(chain) >= 3 and found.scores[chain].mean() > 0.4]
    tracks, questions = [], []
    for number, chain in enumerate(chains[: MAX_TRACKS // 2], 1):
        path, frames = empty_path(count), found.frames[chain]
        span = np.arange(frames[0], frames[-1] + 1)
        boxes = np.column_stack([np.interp(span, frames, side) for side in found.xyxy[chain].T])
        path.boxes[span] = gaussian_filter1d(boxes, 1, axis=0, mode="nearest")
        path.confidence[span] = np.interp(span, frames, found.scores[chain]).clip(0.01, 0.99)
        path.origin[span], path.origin[frames] = Origin.TRACKED, Origin.DETECTED
        label = found.labels[np.bincount(found.classes[chain]).argmax()]
        tracks.append(ProposedTrack(f"p{number}", label, path))
        if (score := float(found.scores[chain].mean())) < 0.5:
            middle = (int(frames[len(frames) // 2]),)
            questions.append(
                Question(
                    kind="real", tracks=(f"p{number}",), frames=middle, chance=1 - score, boxes=len(span)
                )
            )
    return Proposal(tracks, sorted(questions, key=lambda asked: -asked.chance * asked.boxes), found)


def _overlaps(ours: Floats, theirs: Floats) -> Doubles:
    pairs = iou(ours.repeat(len(theirs), 0), np.tile(theirs, (len(ours), 1)))
    return pairs.reshape(len(ours), len(theirs))
