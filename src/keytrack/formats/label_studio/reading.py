"""Reading Label Studio's full exports, short exports and predictions."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from typing import Any, NotRequired
from urllib.parse import parse_qs, unquote

import numpy as np
from typing_extensions import TypedDict

from keytrack.domain.annotations import Annotations, Gap, Header, VideoMetadata
from keytrack.domain.timelines import State
from keytrack.domain.tracks import Frame
from keytrack.errors import BadInput
from keytrack.formats.common.frame_numbers import pick_video
from keytrack.formats.common.input_files import VIDEO_OPTION_HINT, InputFile
from keytrack.formats.common.json_io import to_json, validate
from keytrack.formats.common.rows import ROTATED_NOTE, RowsBuilder, bound_rotated_box
from keytrack.formats.common.track_building import build_annotations

_UNREAD_CONTROLS = {"text", "number", "rating", "taxonomy", "datetime"}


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
    attributes: dict[str, State]  # from its other controls


def read(file: InputFile) -> Annotations:
    if not (video := file.video()):
        raise BadInput(f"Label Studio's boxes are in percent of the picture; {VIDEO_OPTION_HINT}")
    task = _pick_task(file)
    results, notes = _results(task)
    meta = validate(dict[str, Any], task.get("meta") or {}, "meta")
    gaps = validate(tuple[Gap, ...], meta.get("unannotated", ()), "meta", "unannotated")
    regions = validate(list[_Region], results, "regions")
    # keytrack writes the frames' own numbers, whatever their times.
    place = _frame_placer(regions, replace(video, timestamps=None) if "unannotated" in meta else video)
    length = max((region.get("framesCount", 0) for region in regions), default=0)
    stop, is_moved = min(place(length + 1) - 1 if length else video.frames, video.frames), False
    builder = RowsBuilder()
    for index, (region, number) in enumerate(zip(regions, _ids(results), strict=True)):
        keys = sorted(enumerate(region["sequence"]), key=lambda each: each[1]["frame"])
        frames = [place(key["frame"]) for _, key in keys]
        is_moved |= frames != [key["frame"] for _, key in keys]
        for at, (step, key) in enumerate(keys):
            if frames[at + 1 : at + 2] == [frames[at]] and keys[at + 1][1]["frame"] != key["frame"]:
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
                attributes=region["attributes"],
                interpolated=key.get("enabled", True),
            )
        if keys and builder["interpolated"][-1] and frames[-1] < stop:  # The box holds to the end.
            builder.repeat(-1, frames=stop, is_key=False)
    notes += ["its frame rate differs from the video's, so boxes were placed by their time"] * is_moved
    rows = builder.build("regions[{0[0]}].sequence[{0[1]}]".format, frame_base=1)
    return build_annotations(
        rows, Header(video=VideoMetadata(video.name, video.width, video.height, stop), gaps=gaps), notes
    )


def _pick_task(file: InputFile) -> dict[str, Any]:
    """The file's only task or, of several, the one whose data names the user's video."""
    tasks = validate(list[dict[str, Any]], file.json if isinstance(file.json, list) else [file.json])
    names = {
        index: [_file_name(url) for url in data.values() if isinstance(url, str) and "." in url]
        for index, task in enumerate(tasks)
        for data in [task["data"] if isinstance(task.get("data"), dict) else task]
    }
    return tasks[pick_video(file, names, "tasks")] if tasks else {}


def _file_name(url: str) -> str:
    """A local file's path is in `?d=`, and an upload's name has eight hex digits in front."""
    path, _, query = url.partition("?")
    path = parse_qs(query.replace("+", "%2B")).get("d", [unquote(path)])[0]
    return re.sub(r"^[0-9a-f]{8}-" * ("/upload/" in path), "", re.split(r"[/\\]", path)[-1])


def _results(task: dict[str, Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """The regions of a task, and notes."""
    given = validate(list[dict[str, Any]], task.get("annotations") or task.get("predictions") or [task])
    given = [each for each in given if not each.get("was_cancelled")]
    notes = [f"it has {len(given)} annotations, of which the last was read"] * (len(given) > 1)
    listed = [item for items in (given or [{}])[-1].values() if isinstance(items, list) for item in items]
    results = [item for item in listed if isinstance(item, dict) and ("value" in item or "sequence" in item)]
    if task and not results and not {"result", "annotations", "predictions", "data"} & task.keys():
        raise BadInput("it is not a task or a prediction of Label Studio's, nor in another known format")
    regions, others = _merge_controls(results)
    return regions, notes + [f"only boxes and choices are read; {others} other results were left out"] * bool(
        others
    )


def _merge_controls(results: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], int]:
    """A region is repeated for each control that applies to it. Also counts the results that are not read."""
    regions: dict[tuple[str, str], dict[str, Any]] = {}
    by_id: dict[str, dict[str, Any]] = {}
    values = [(r, value) for r in results if isinstance(value := r.get("value", r), dict)]
    others = len(results) - len(values)
    for result, value in sorted(values, key=lambda each: "sequence" not in each[1]):
        name = str(result.get("id", ""))
        if "sequence" in value:
            new = {**value, "id": name, "attributes": {}}
            by_id[name] = regions.setdefault((name, to_json(value["sequence"])), new)
        elif not name or name not in by_id:
            others += 1
            continue
        region, choices = by_id[name], validate(list[str], value.get("choices", []), "choices")
        if value.get("labels"):
            region["labels"] = value["labels"]
        if len(choices) == 1 and "from_name" in result:
            region["attributes"][str(result["from_name"])] = choices[0]
        else:
            region["attributes"] |= dict.fromkeys(choices, True)
        others += bool(_UNREAD_CONTROLS & value.keys())
    return list(regions.values()), others


def _ids(results: list[dict[str, Any]]) -> Iterable[int]:
    """A track id for each result. Ids that keytrack wrote are kept, and the others get unused numbers."""
    ours = [re.fullmatch(r"track(\d{1,9})", str(result.get("id"))) for result in results]
    taken = {int(found[1]) for found in ours if found}
    free = (number for number in count(1) if number not in taken)
    return [int(found[1]) if found else next(free) for found in ours]


def _frame_placer(regions: list[_Region], video: VideoMetadata) -> Callable[[int], int]:
    """From Label Studio's frame number to that of the picture that it showed then. Both count from 1.

    Label Studio counts evenly at its project's rate. The video's may be another, or vary.
    """
    timed = [(key["frame"], key["time"]) for each in regions for key in each["sequence"] if key.get("time")]
    frame, time = max(timed, default=(0, 0))
    if not (video_rate := video.rate) or not frame or not 1e-6 < time < 10**7:
        return lambda number: number
    rate = video_rate if abs(time * video_rate - frame) <= 1.1 else frame / time
    times = video.timestamps
    starts = (
        times - times[0] if times is not None and len(times) and np.isfinite(times).all() else np.zeros(1)
    )

    def place(number: int) -> int:
        seconds = (number - 1) / rate + 0.5 / max(
            rate, video_rate
        )  # a little into the frame, against rounding
        after_last = max(int((seconds - starts[-1]) * video_rate), 0)
        return int(starts.searchsorted(seconds, "right")) + after_last

    return place


def _box(key: _Key, video: VideoMetadata) -> tuple[float, ...]:
    """Left, top, right, bottom in pixels. A box that was drawn upwards or leftwards has a negative side."""
    x, y = key["x"] * video.width / 100, key["y"] * video.height / 100
    box = (x, y, x + key["width"] * video.width / 100, y + key["height"] * video.height / 100)
    if key.get("rotation"):
        return bound_rotated_box(box, key["rotation"], (x, y))
    return min(box[::2]), min(box[1::2]), max(box[::2]), max(box[1::2])
