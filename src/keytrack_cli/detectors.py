"""The detectors of `keytrack propose`, which need the `models` extra."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from keytrack.errors import NO_MODELS, BadInput
from keytrack.formats.common.rescaling import check_inside
from keytrack_cli import status_line
from keytrack_cli.annotation_files import read_file
from keytrack_cli.input_video import InputVideo
from keytrack_cli.output import print_note
from keytrack_tracker.proposals import models
from keytrack_tracker.proposals.detector import Detector


def learned_detector(path: Path, format: str | None, video: InputVideo) -> Detector:
    """Learns from the frames on which the file has a box. Few formats can say that a frame is empty."""
    _require_extra()
    from keytrack_tracker.proposals.models.downloads import BACKBONE

    taught, _ = read_file(path, format, video)
    if taught.header.size not in (None, video.size):
        taught = video.rescale(path, taught, taught.header.size or video.size)
    tracks = taught.tracks
    check_inside([track.path.xyxy for track in tracks], video.uncounted)
    frames = np.unique(np.concatenate([np.zeros(0, np.int64), *(track.path.frames for track in tracks)]))
    used = {track.label for track in tracks}
    labels = [label.name for label in taught.header.labels if label.name in used]
    _announce(BACKBONE)
    from keytrack_cli.server import read_settings
    from keytrack_tracker.proposals.models.learned import Example, learn

    example = Example(lambda: video.source, video.size, tracks, frames, taught.header.scope.ignore_regions)
    effort = read_settings().learning_effort
    return learn([example], labels, lambda done: status_line.set_text(f"Learning, {done:.0%}"), effort)


def pretrained_detector(labels: Sequence[str], model: str | None, classes: Sequence[str]) -> Detector:
    _require_extra()
    from keytrack_tracker.proposals.models.downloads import DEFAULT_MODEL

    name, mapping = model or DEFAULT_MODEL, dict(map(_parse_classes, classes))
    _announce(name)
    from keytrack_tracker.proposals.models.pretrained import load

    detector = load(name, list(dict.fromkeys(labels)), mapping)
    for label in detector.unmatched:
        print_note(f'{name} has no class for "{label}", which will not be found. --class gives it some.')
    return detector


def _parse_classes(text: str) -> tuple[str, list[str]]:
    label, _, classes = text.rpartition("=")
    if not label or not classes:
        raise BadInput(f"--class takes a label and its classes, as in vehicle=car,truck, not {text}.")
    return label, classes.split(",")


def _require_extra() -> None:
    if not models.is_installed():
        raise BadInput(NO_MODELS)


def _announce(name: str) -> None:
    from keytrack_tracker.proposals.models.downloads import download_notice

    if notice := download_notice(name):
        print_note(notice)
