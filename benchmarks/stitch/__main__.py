"""The multi-object clips, cut into overlapping segments by simulated workers, and stitched again."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.report import Report, shared_folder
from keytrack import formats
from keytrack.domain.annotations import Annotations
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.formats.common.stitching import SegmentFile, stitch

CUTTINGS = ((100, 30), (60, 15), (30, 5))  # frames in a segment, and shared with the next
SEEDS = range(10)


@dataclass(frozen=True)
class Workers:
    # Each edge's standard deviation, as a share of the box's side.
    jitter: float  # drawn anew on every frame
    bias: float = 0  # drawn once for a track in a segment
    lateness: int = 0  # most frames by which they miss an object's coming or going
    misses: float = 0  # share of objects that they overlook


# For each kind of worker, the most identities that may be broken or mixed. The last three are what has been
# reached so far: a bias of 5% is more than the distance between two people who walk one behind the other.
TARGETS = {
    "jitter 5%": (Workers(0.05), 0),
    "jitter 2%, bias 2%": (Workers(0.02, 0.02), 0),
    "jitter 10%": (Workers(0.1), 10),
    "jitter 5%, bias 5%": (Workers(0.05, 0.05), 8),
    "jitter 5%, bias 5%, 3 frames late, 10% overlooked": (Workers(0.05, 0.05, 3, 0.1), 35),
}


def annotate(truth: Annotations, frames: range, workers: Workers, random: np.random.Generator) -> SegmentFile:
    """One worker's segment. Each box's confidence holds its true identity, which matching never reads.

    The identity is the sine of the id, so that a blend of 16 and 18 is not taken for 17.
    """
    tracks = []
    for number, track in zip(random.permutation(len(truth.tracks)).tolist(), truth.tracks, strict=True):
        late, early = random.integers(0, workers.lateness + 1, 2)
        path = track.path.within(frames).within(range(track.first_frame + late, track.last_frame + 1 - early))
        if len(path) and random.random() >= workers.misses:
            sides = np.tile(path.xyxy[:, 2:] - path.xyxy[:, :2], 2)
            error = sides * (
                random.normal(0, workers.bias, 4) + random.normal(0, workers.jitter, sides.shape)
            )
            identity = np.full(len(path), np.sin(track.id), np.float32)  # Carried along as the confidence.
            tracks.append(
                FileTrack(
                    number, track.label, Boxes(path.frames, (path.xyxy + error).astype(np.float32), identity)
                )
            )
    return SegmentFile("", frames, replace(truth, tracks=tracks))


def joinable(segments: list[SegmentFile]) -> Counter[float]:
    """Into how many tracks each identity must fall: no border can be crossed without a shared frame."""
    pieces: Counter[float] = Counter()
    seen: dict[float, set[int]] = {}
    for segment in segments:
        for track in segment.annotations.tracks:
            identity, frames = track.path.confidence[0], set(track.path.frames.tolist())
            pieces[identity] += not frames & seen.get(identity, set())
            seen[identity] = frames
    return pieces


def score(truth: Annotations, workers: Workers) -> Counter[str]:
    counts: Counter[str] = Counter()
    end = max(track.last_frame for track in truth.tracks) + 1
    for (length, shared), seed in ((cutting, seed) for cutting in CUTTINGS for seed in SEEDS):
        random = np.random.default_rng(seed)
        spans = [range(start, min(start + length, end)) for start in range(0, end - shared, length - shared)]
        segments = [annotate(truth, span, workers, random) for span in spans]
        found = [set(track.path.confidence.tolist()) for track in stitch(segments).tracks]
        for identity, pieces in joinable(segments).items():
            holders = [members for members in found if identity in members]
            counts["unseen"] += pieces > 1
            counts["wrong"] += holders != [{identity}] * pieces
    return counts


def main() -> None:
    files = sorted((shared_folder() / "clips").glob("*/gt.txt"))
    clips = [truth for truth, _ in map(formats.read, files) if len(truth.tracks) > 1]
    report = Report(f"Stitching {len(clips)} clips, {len(CUTTINGS)} cuttings, {len(SEEDS)} seeds")
    report.note("identities", len(CUTTINGS) * len(SEEDS) * sum(len(truth.tracks) for truth in clips))
    for name, (workers, target) in TARGETS.items():
        counts = sum((score(truth, workers) for truth in clips), Counter())
        report.at_most(f"{name}: broken or mixed", counts["wrong"], target)
        report.note("  not seen by both workers in some overlap, so left in parts", counts["unseen"])
    report.finish()


main()
