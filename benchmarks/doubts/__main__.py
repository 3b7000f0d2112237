"""How many planted faults the review queue finds inside a segment, and what it lists in sound work."""

import argparse
from collections import Counter
from pathlib import Path
from typing import get_args

import av
import numpy as np

from benchmarks.doubts.planting import Planted, Planter
from benchmarks.report import Report, shared_folder
from keytrack import formats
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.faults import Fault, FaultKind, Footage, find_faults
from keytrack.domain.matching import compare

SEEDS = range(20)
NEAR_FRAMES = 5  # On so many boxes to either side, a track is compared with the truth.


class Clip:
    """It counts as one segment."""

    def __init__(self, folder: Path) -> None:
        self.name, self.truth = folder.name, list(formats.read(folder / "gt.txt")[0].tracks)
        with av.open(folder / "video.mp4") as container:
            stream = container.streams.video[0]
            self.frames = range(stream.frames)
            decoder = stream.codec_context
            self.footage = Footage(decoder.width, decoder.height, float(stream.average_rate))

    def faults(self, tracks: list[FileTrack]) -> list[Fault]:
        return find_faults(tracks, self.frames, self.footage)

    def object_under(self, path: Boxes) -> int | None:
        """The true track with which at least half of these boxes have an IoU of 0.5."""
        truth = [track.path for track in self.truth]
        hits = compare([path], truth, thresholds=[0.5]).credit[0]
        return int(hits.argmax()) if 2 * hits.max() >= len(path) else None

    def is_real(self, fault: Fault, tracks: list[FileTrack]) -> bool:
        paths = [tracks[track].path for track in fault.tracks]
        if fault.kind in ("stray", "duplicate"):
            objects = [self.object_under(path.within(fault.span)) for path in paths]
            return None in objects or (len(objects) == 2 and objects[0] == objects[1])
        later = paths[-1] if fault.kind == "break" else paths[0]
        before = self.object_under(paths[0][paths[0].frames <= fault.frames[0]][-NEAR_FRAMES:])
        after = self.object_under(later[later.frames >= fault.frames[1]][:NEAR_FRAMES])
        return before is not None and before == after if fault.kind == "break" else before != after


def points_at(fault: Fault, planted: Planted) -> bool:
    return bool(planted.tracks & set(fault.tracks)) and any(frame in planted.frames for frame in fault.frames)


def plant_and_find(report: Report, name: str, work: dict[Clip, list[FileTrack]]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    found_in_run = []
    for clip, seed in ((clip, seed) for clip in work for seed in SEEDS):
        planter = Planter(work[clip], clip.frames, clip.footage, seed)
        faults = clip.faults(planter.tracks)
        for planted in planter.planted:
            kinds = {fault.kind for fault in faults if points_at(fault, planted)}
            counts.update([(planted.kind, "planted")] + [(planted.kind, "found")] * bool(kinds))
            counts[planted.kind, "named"] += planted.kind in kinds
        found_in_run.append(sum(any(points_at(f, each) for f in faults) for each in planter.planted))
    for kind in get_args(FaultKind):
        planted = counts[kind, "planted"]
        report.note(f"{name}: of {planted} planted, {kind} found", 100 * counts[kind, "found"] / planted, "%")
        report.note("  as that kind", 100 * counts[kind, "named"] / planted, "%")
    report.at_least(f"{name}: the fewest found in one run", np.min(found_in_run), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=Path, help="a folder with a model's tracks, as SCENE.txt")
    folder = parser.parse_args().tracks
    scenes, clips = (
        [Clip(file.parent) for file in sorted(shared_folder().glob(f"{kind}/*/gt.txt"))]
        for kind in ("scenes", "clips")
    )
    report = Report(f"Faults inside a segment, {len(SEEDS)} seeds")
    for name, group in (("scenes", scenes), ("clips", clips)):
        tracks = sum(len(clip.truth) for clip in group)
        listed = sum(len(clip.faults(clip.truth)) for clip in group)
        report.note(f"items in the ground truth of {len(group)} {name}, {tracks} tracks", listed)
    plant_and_find(report, "truth", {scene: scene.truth for scene in scenes})
    if folder:
        work = {scene: list(formats.read(folder / f"{scene.name}.txt")[0].tracks) for scene in scenes}
        plant_and_find(report, "model", work)
        real = [s.is_real(fault, tracks) for s, tracks in work.items() for fault in s.faults(tracks)]
        report.note(f"model: items in its own {sum(map(len, work.values()))} tracks", len(real))
        report.note("  which the truth confirms", sum(real))
    report.finish()


if __name__ == "__main__":
    main()
