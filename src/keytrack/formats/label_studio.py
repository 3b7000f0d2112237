"""Label Studio's video rectangles: key frames that count from 1, in percent of the picture."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO, Any, NotRequired

import numpy as np
from typing_extensions import TypedDict

from keytrack.domain.annotations import Annotations, Gap, Header, VideoMetadata, safe_stem
from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.tracks import Frame
from keytrack.errors import BadInput
from keytrack.formats.common.box_columns import track_batches
from keytrack.formats.common.input_files import VIDEO_OPTION_HINT, InputFile
from keytrack.formats.common.json_io import to_json, validate, write_items
from keytrack.formats.common.row_formatting import format_rows
from keytrack.formats.common.rows import ROTATED_NOTE, RowsBuilder, bound_rotated_box
from keytrack.formats.common.spooling import whole_tracks
from keytrack.formats.common.thinning import EXPORT_TOLERANCE, run_ends, select_key_frames
from keytrack.formats.common.track_building import build_annotations

DEFAULT_RATE = 30.0
_KEY = ',\n{"frame":{},"x":{},"y":{},"width":{},"height":{},"rotation":0,"time":{},"enabled":{}}'


class _Key(TypedDict):
    frame: Frame
    x: float
    y: float
    width: float
    height: float
    rotation: NotRequired[float]
    time: NotRequired[float]
    enabled: NotRequired[bool]
    score: NotRequired[float]


class _Region(TypedDict):
    sequence: list[_Key]
    labels: NotRequired[list[str]]
    framesCount: NotRequired[Frame]


def read(file: InputFile) -> Annotations:
    content = file.json
    if not (video := file.video()):
        raise BadInput(f"Label Studio's boxes are in percent of the picture; {VIDEO_OPTION_HINT}")
    task = _pick_task(content, video)
    results, notes = _results(task)
    meta = validate(dict[str, Any], task.get("meta") or {}, "meta")
    gaps = validate(tuple[Gap, ...], meta.get("unannotated", ()), "meta", "unannotated")
    values = [result.get("value", result) for result in results]
    regions = validate(list[_Region], values, "regions")
    ratio = _frame_rate_ratio(regions, video)
    if ratio != 1:
        notes.append("its frame rate differs from the video's, so boxes were placed by their time")
    stop = round(max((region.get("framesCount", 0) for region in regions), default=0) * ratio)
    stop = min(stop or video.frames, video.frames)
    builder = RowsBuilder()
    for index, (region, number) in enumerate(zip(regions, _ids(results), strict=True)):
        keys = sorted(enumerate(region["sequence"]), key=lambda each: each[1]["frame"])
        frames = [round((key["frame"] - 1) * ratio) + 1 for _, key in keys]
        for at, (step, key) in enumerate(keys):
            if ratio != 1 and frames[at + 1 : at + 2] == [frames[at]]:
                continue
            notes += [ROTATED_NOTE] * bool(key.get("rotation") and ROTATED_NOTE not in notes)
            builder.add(
                (index, step),
                ids=number,
                frames=frames[at],
                boxes=_box(key, video),
                labels=next(iter(region.get("labels", ())), "unlabelled"),
                confidence=key.get("score", 1),
                is_key=True,
                interpolated=key.get("enabled", True),
            )
        if keys and builder["interpolated"][-1] and frames[-1] < stop:  # The box holds to the end.
            builder.repeat(-1, frames=stop, is_key=False)
    rows = builder.build("regions[{0[0]}].sequence[{0[1]}]".format, frame_base=1)
    return build_annotations(
        rows, Header(video=VideoMetadata(video.name, video.width, video.height, stop), gaps=gaps), notes
    )


def _pick_task(content: Any, video: VideoMetadata) -> dict[str, Any]:
    """The file's only task or, of several, the one whose data names this video."""
    tasks = validate(list[dict[str, Any]], content if isinstance(content, list) else [content])
    if len(tasks) > 1 and "bbox" not in tasks[0]:  # A list of COCO's detections is refused further on.
        # An upload's name gets eight hex digits in front.
        name = re.compile(rf"([0-9a-f]{{8}}-)?{re.escape(video.stem)}")
        matching = [
            task
            for task in tasks
            for data in [task["data"] if isinstance(task.get("data"), dict) else task]
            if any(isinstance(url, str) and name.fullmatch(safe_stem(url)) for url in data.values())
        ]
        if len(matching) != 1:
            raise BadInput(f"it holds {len(tasks)} tasks, and the video's name does not pick one")
        tasks = matching
    return tasks[0] if tasks else {}


def _results(task: dict[str, Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """The video rectangles of a task, and notes. Reads full exports, predictions and short exports."""
    given = validate(list[dict[str, Any]], task.get("annotations") or task.get("predictions") or [task])
    given = [each for each in given if not each.get("was_cancelled")]
    notes = [f"it has {len(given)} annotations, of which the last was read"] * (len(given) > 1)
    listed = [item for items in (given or [{}])[-1].values() if isinstance(items, list) for item in items]
    results = [item for item in listed if isinstance(item, dict) and ("value" in item or "sequence" in item)]
    boxes = [result for result in results if _has_boxes(result.get("value", result))]
    if task and not results and not {"result", "annotations", "predictions", "data"} & task.keys():
        raise BadInput("it is not a task or a prediction of Label Studio's, nor in another known format")
    if others := len(results) - len(boxes):
        notes.append(f"only boxes are read; {others} other results were left out")
    return boxes, notes


def _has_boxes(value: object) -> bool:
    return isinstance(value, dict) and "sequence" in value


def _ids(results: list[dict[str, Any]]) -> Iterable[int]:
    """A track id for each result. Ids that keytrack wrote are kept, and the others get unused numbers."""
    ours = [re.fullmatch(r"track(\d{1,9})", str(result.get("id"))) for result in results]
    taken = {int(found[1]) for found in ours if found}
    free = (number for number in count(1) if number not in taken)
    return [int(found[1]) if found else next(free) for found in ours]


def _frame_rate_ratio(regions: list[_Region], video: VideoMetadata) -> float:
    """Video frames per Label Studio frame. Label Studio counts at its project's rate, which may differ."""
    timed = [
        (key["frame"], key["time"]) for region in regions for key in region["sequence"] if key.get("time")
    ]
    frame, time = max(timed, default=(0, 0))
    if not video.rate or not frame or not 0 < time < 10**7 or abs(time * video.rate - frame) <= 1.1:
        return 1
    return time * video.rate / frame


def _box(key: _Key, video: VideoMetadata) -> tuple[float, ...]:
    """Left, top, right, bottom in pixels. A box that was drawn upwards or leftwards has a negative side."""
    x, y = key["x"] * video.width / 100, key["y"] * video.height / 100
    box = (x, y, x + key["width"] * video.width / 100, y + key["height"] * video.height / 100)
    if key.get("rotation"):
        return bound_rotated_box(box, key["rotation"], (x, y))
    return min(box[::2]), min(box[1::2]), max(box[::2]), max(box[1::2])


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    video = header.known_video
    task = {"data": {"video": video.name}, "meta": {"unannotated": header.gaps}}
    out.write(f'[{to_json(task)[:-1]},"annotations":[{{"result":['.encode())
    for index, track in enumerate(whole_tracks(windows)):
        value = {
            "labels": [track.label],
            "framesCount": video.frames,
            "duration": video.frames / _rate(video),
        }
        region = {"id": f"track{track.id}", "type": "videorectangle", "from_name": "box", "to_name": "video"}
        out.write(f'{"," * bool(index)}\n{to_json({**region, "value": value})[:-2]},"sequence":['.encode())
        write_items(out, _keys(header, track))
        out.write(b"]}}")
    out.write(b"\n]}]}]\n")


def _rate(video: VideoMetadata) -> float:
    return video.rate or DEFAULT_RATE


def _keys(header: Header, track: FileTrack) -> Iterator[bytes]:
    video = header.known_video
    percent = 100 / np.array([[video.width], [video.height]])
    for batch, next_frame in track_batches(track):
        is_key = select_key_frames(batch.tracks[0].path, EXPORT_TOLERANCE, batch.is_key_frame(), header.every)
        enabled = np.where(run_ends(batch.frames, header.every, next_frame), b"false", b"true")
        frames = batch.frames + 1
        columns = [frames, *batch.top_left * percent, *batch.sizes * percent, frames / _rate(video), enabled]
        yield from format_rows(_KEY, columns, np.flatnonzero(is_key), decimals=6)
