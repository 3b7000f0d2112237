"""Reading keytrack's own JSON."""

from collections.abc import Mapping

import numpy as np

from keytrack.domain.annotations import Annotations, FileLabel, Gap, Header, VideoMetadata
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.timelines import is_set
from keytrack.errors import BadInput
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.json_io import validate
from keytrack.formats.native import schema


def read(source: InputFile) -> Annotations:
    file = _parse(source.json)
    labels = {
        label.name: FileLabel(
            label.name, {attribute.name: attribute.choices for attribute in label.attributes}
        )
        for label in file.labels
    }
    if len(labels) < len(file.labels):
        raise BadInput("labels: two have the same name")
    tracks: dict[int, FileTrack] = {}
    for index, track in enumerate(file.tracks):
        try:
            if track.id in tracks:
                raise BadInput(f"id {track.id} is given twice")
            _check_label(track, labels)
            tracks[track.id] = _track(track)
        except BadInput as error:
            raise BadInput(f"tracks[{index}]: {error}") from None
    if any(gap.last < gap.first for gap in file.gaps):
        raise BadInput("gaps: one ends before it begins")
    gaps = tuple(Gap(gap.first, gap.last, gap.reason) for gap in file.gaps)
    header = Header(
        tuple(labels.values()),
        _video(file.video) if file.video else None,
        gaps,
        file.scope,
        file.every,
        file.offset % file.every,
    )
    return Annotations(header, [tracks[track] for track in sorted(tracks)])


def _parse(content: object) -> schema.File:
    if not isinstance(content, dict) or content.get("format") != schema.NAME:
        raise BadInput(f'not keytrack\'s JSON, which has "format": "{schema.NAME}"')
    if (version := content.get("version")) != schema.VERSION:
        raise BadInput(f"its version is {version!r}, and this keytrack reads version {schema.VERSION}")
    return validate(schema.File, content)


def _video(video: schema.Video) -> VideoMetadata:
    if video.timestamps is not None and len(video.timestamps) != video.frames:
        raise BadInput(f"video: {len(video.timestamps)} timestamps for {video.frames} frames")
    timestamps = None if video.timestamps is None else np.array(video.timestamps, np.float64)
    return VideoMetadata(video.name, video.width, video.height, video.frames, timestamps, video.rate)


def _check_label(track: schema.Track, labels: Mapping[str, FileLabel]) -> None:
    if track.label not in labels:
        raise BadInput(f"label {track.label!r} is not among the labels")
    for name, changes in track.attributes.items():
        if (choices := labels[track.label].attributes.get(name)) is None:
            raise BadInput(f"label {track.label!r} has no attribute {name!r}")
        for change in changes:
            if change.value is not None and change.value not in (choices or (True, False)):
                raise BadInput(f"attribute {name!r} cannot be {change.value!r} (frame {change.frame})")


def _track(track: schema.Track) -> FileTrack:
    keys = Boxes.of_keys(track.keys)
    outside = tuple((flip.frame, flip.value) for flip in track.outside)
    if track.path is None:
        shown = keys[~is_set(outside, keys.frames)]
        path = Boxes.certain(shown.frames, shown.xyxy.astype(np.float32))
    else:
        path = _path(track.path)
    if not len(keys) and not len(path):
        raise BadInput("it has neither key frames nor a path")
    occluded = tuple((flip.frame, flip.value) for flip in track.occluded)
    attributes = {name: tuple((c.frame, c.value) for c in line) for name, line in track.attributes.items()}
    return FileTrack(track.id, track.label, path, keys, outside, occluded, attributes)


def _path(path: schema.Path) -> Boxes:
    confidence = np.ones(len(path.frames)) if path.confidence is None else path.confidence
    if not len(path.frames) == len(path.boxes) == len(confidence):
        raise BadInput("the path's frames, boxes and confidence differ in length")
    xyxy = np.reshape(path.boxes, (-1, 4)).astype(np.float32)
    boxes = Boxes(np.array(path.frames, np.int64), xyxy, np.array(confidence, np.float32))
    boxes = boxes[boxes.frames.argsort()]
    for frame in boxes.frames[1:][np.diff(boxes.frames) == 0][:1]:
        raise BadInput(f"the path has two boxes on frame {frame}")
    for frame in boxes.frames[(boxes.xyxy[:, 2:] <= boxes.xyxy[:, :2]).any(axis=1)][:1]:
        raise BadInput(f"the box on frame {frame} has no width or height; a box is left, top, right, bottom")
    return boxes
