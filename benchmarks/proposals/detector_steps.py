"""`detector_steps.py STEP SCENE FILE` does one step in a new process, and prints its seconds and memory."""

import json
import resource
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.proposals.detectors import PEER_FRAMES
from keytrack import formats
from keytrack.domain.detections import Detections
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.source import Source

SEGMENTS = 1000


def learn(scene: Path, video: Source, model: Path) -> Callable[[], object]:
    from keytrack_tracker.proposals.models import learned

    truth, info = formats.read(scene / "gt.txt")[0], video.info
    example = learned.Example(lambda: video, (info.width, info.height), truth.tracks, range(info.frames_hint))
    labels = [label.name for label in truth.header.labels]
    return lambda: model.write_bytes(learned.learn([example] * SEGMENTS, labels, lambda _: None).to_bytes())


def propose(scene: Path, video: Source, model: Path) -> Callable[[], object]:
    from keytrack_tracker.proposals.linking.videos import link_video
    from keytrack_tracker.proposals.models.learned import LearnedDetector

    detector = LearnedDetector.from_bytes(model.read_bytes())
    return lambda: list(link_video(video, detector.detect(video)))


def detect(scene: Path, video: Source, out: Path) -> Callable[[], object]:
    from keytrack_tracker.proposals.models import pretrained

    detector = pretrained.load(pretrained.DEFAULT_MODEL, [(scene / "label.txt").read_text().strip()])
    detector.looks_per_second = float(video.info.rate)

    def write() -> None:
        found = Detections.joined(list(islice(detector.detect(video), PEER_FRAMES)))
        near, far = found.xyxy[:, :2], found.xyxy[:, 2:]
        np.savetxt(
            out, np.column_stack([found.frames + 1, found.ids, near, far - near, found.scores]), "%g", ","
        )

    return write


step, scene, file = sys.argv[1], *map(Path, sys.argv[2:])
began = time.perf_counter()
work = {"learn": learn, "propose": propose, "detect": detect}[step](
    scene, open_source(scene / "video.mp4"), file
)
loaded = time.perf_counter()
work()
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
print(json.dumps({"start": loaded - began, "work": time.perf_counter() - loaded, "megabytes": megabytes}))
