"""keytrack's files in other people's readers, and `keytrack convert` beside datumaro."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.environments import peer_python
from benchmarks.report import Report
from keytrack import formats
from keytrack.domain.annotations import Annotations, FileLabel, Header, VideoMetadata
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.export_options import ExportOptions
from keytrack.formats.common.bundles import Clip, open_folder_bundle
from keytrack.formats.read_write import write_bundle
from tests.support.server import KEYTRACK
from tests.videos import coded_video

PACKAGES = ("datumaro==1.13.12", "trackeval==1.3.0", "pycocotools==2.0.11", "supervision==0.34.4")
TRAINER_PACKAGES = ("--no-deps", "ultralytics==8.4.190", "psutil", "requests", "charset-normalizer")
LABELS = (FileLabel("Pedestrian", {"walking": ()}), FileLabel("Car"))
WIDTH, HEIGHT = 640, 360
WHOLE_PIXELS = ("voc", "yolo, by supervision")
SPEED_UP = 5


def peer(*arguments: object) -> object:
    python = peer_python("readers", *PACKAGES)
    return _run(python, "readers.py", *arguments)


def trainer(folder: Path) -> object:
    """It borrows PyTorch and the rest from keytrack's own environment, which needs the `models` extra."""
    python = peer_python("trainers", *TRAINER_PACKAGES)
    (packages,) = python.parents[1].glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(Path(find_spec("torch").origin).parents[1]))
    return _run(python, "trainers.py", folder)


def _run(python: Path, script: str, *arguments: object) -> object:
    command = [python, "-P", Path(__file__).with_name(script), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def _simulated(frames: int, tracks: int, length: int) -> Annotations:
    """Each track has no boxes for some frames in its middle."""
    random, found = np.random.default_rng(1), []
    for number in range(1, tracks + 1):
        first = random.integers(frames - length + 1)
        seen = np.delete(np.arange(first, first + length), slice(length // 2, length // 2 + 5))
        near = random.uniform(100, (WIDTH - 180, HEIGHT - 180)) + random.normal(0, 1, (len(seen), 2)).cumsum(
            0
        )
        rows = np.column_stack([near, near + random.uniform(20, 80, 2)]).astype("f4")
        label, change = LABELS[number % 2], ((int(seen[3]), True), (int(seen[9]), False))
        attributes = dict.fromkeys(label.attributes, change)
        found.append(
            FileTrack(number, label.name, Boxes.certain(seen, rows), occluded=change, attributes=attributes)
        )
    return Annotations(Header(LABELS, VideoMetadata("clip.mp4", WIDTH, HEIGHT, frames)), found)


def _convert(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run([KEYTRACK, "convert", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began


def _write_sets(folder: Path, names: Sequence[str], *options: str) -> list[tuple]:
    """Writes simulated tracks in each format. Returns each box's frame, label, id and edges."""
    content, video = _simulated(60, 8, 30), folder / "clip.mp4"
    folder.mkdir()
    formats.write(content, folder / "in.json", formats.FORMATS["json"])
    coded_video(video, 60, WIDTH, HEIGHT)
    for name in names:
        _convert(
            folder / "in.json", "-o", folder / name, "--to", name, "--video", video, "--pictures", *options
        )
    return [
        (frame, track.label, track.id, row)
        for track in content.tracks
        for frame, row in zip(track.path.frames.tolist(), track.path.xyxy, strict=True)
    ]


def check_with_trainers(report: Report, folder: Path) -> None:
    """A box is wrong if it is missing or extra, or differs in frame, label or any edge."""
    truth = _write_sets(folder, ("coco", "yolo"), "--validation", "0.2")
    for name, rows in trainer(folder).items():
        right = sum(
            any(row[:2] == [frame, label] and abs(box - row[3:]).max() <= 0.02 for row in rows)
            for frame, label, _, box in truth
        )
        report.at_most(f"{name}: wrong of {len(truth)} boxes", max(len(truth), len(rows)) - right, 0)
        report.at_least(
            "  pairs of a label and a side", len({tuple(row[1:3]) for row in rows}), 2 * len(LABELS)
        )


def check_with_other_readers(report: Report, folder: Path) -> None:
    """A box is wrong if it is missing or extra, or differs in frame, label, id or any edge."""
    truth = _write_sets(folder, ("mot", "kitti", "cvat", "coco", "yolo", "voc"))
    for name, rows in peer("read", folder).items():
        if isinstance(rows, str):
            print(f"{name}: {rows}", file=sys.stderr)
            rows = []
        tolerance = 0.51 if name.startswith(WHOLE_PIXELS) else 0.02
        ids = (lambda _: None) if "supervision" in name or name.startswith("yolo") else int
        right = sum(
            any(row[:3] == [frame, label, ids(id)] and abs(box - row[3:]).max() <= tolerance for row in rows)
            for frame, label, id, box in truth
        )
        report.at_most(f"{name}: wrong of {len(truth)} boxes", max(len(truth), len(rows)) - right, 0)


def compare_with_datumaro(report: Report, folder: Path, boxes: int) -> None:
    """Times both converters as whole commands.

    A machine's speed drifts, so keytrack's short run is timed twice before datumaro's and twice after.
    Datumaro's very first start takes half a minute, and is not counted.
    """
    content = _simulated(max(boxes // 10, 300), boxes // 295, 300)
    for ours, theirs in {"mot": "mot_seq", "cvat": "cvat", "coco": "coco_instances"}.items():
        to, their_to = ("mot", "mot_seq_gt") if ours == "coco" else ("coco", "coco_instances")
        source = folder / f"from-{ours}"
        with open_folder_bundle(source) as bundle:
            clip = Clip("clip", content.header, [content.tracks])
            write_bundle([clip], bundle, formats.FORMATS[ours], ExportOptions())
        source = source if ours == "coco" else source / "clip"
        convert = partial(_convert, source, "-o", folder / f"ours-{ours}", "--to", to)
        if ours == "mot":
            peer("convert", source, theirs, folder / "first-start", their_to)
        before = [convert(), convert()]
        began = time.perf_counter()
        working = peer("convert", source, theirs, folder / f"theirs-{ours}", their_to)
        total = time.perf_counter() - began
        seconds = fmean([*before, convert(), convert()])
        for written in (folder / f"ours-{ours}", folder / f"theirs-{ours}"):
            found = formats.read(written)[0].tracks
            assert sum(len(t.path) for t in found) == sum(len(t.path) for t in content.tracks), written
        report.note(f"convert {boxes:,} boxes, {ours} to {to}: keytrack", seconds, "s")
        report.note(f"  datumaro, of which {total - working:.1f} s to start", total, "s")
        report.at_least("  times as fast", total / seconds, SPEED_UP)
