"""Label Studio's video rectangles: key frames that count from 1, in percent of the picture."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO, Any, NotRequired

import numpy as np
from typing_extensions import TypedDict

from keytrack.domain.annotations import Annotations, Gap, Header, VideoFacts, safe_stem
from keytrack.domain.boxes import FileTrack, Window
from keytrack.domain.tracks import Frame
from keytrack.errors import BadInput
from keytrack.formats.assembling import assembled
from keytrack.formats.decimals import text_rows
from keytrack.formats.documents import as_json, checked, write_list
from keytrack.formats.opening import GIVE_VIDEO, Opened
from keytrack.formats.pieces import whole_tracks
from keytrack.formats.rows import TURNED, Gathered, turned
from keytrack.formats.sheets import slices
from keytrack.formats.thinning import REDRAWN_WITHIN, run_ends, thinned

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


def read(file: Opened) -> Annotations:
    content = file.json
    if not (video := file.video()):
        raise BadInput(f"Label Studio's boxes are in percent of the picture; {GIVE_VIDEO}")
    task = _one_task(content, video)
    results, notes = _results(task)
    meta = checked(dict[str, Any], task.get("meta") or {}, "meta")
    gaps = checked(tuple[Gap, ...], meta.get("unannotated", ()), "meta", "unannotated")
    values = [result.get("value", result) for result in results]
    regions = checked(list[_Region], values, "regions")
    stretch = _stretch(regions, video)
    if stretch != 1:
        notes.append("its frame rate differs from the video's, so boxes were placed by their time")
    stop = round(max((region.get("framesCount", 0) for region in regions), default=0) * stretch)
    stop = min(stop or video.frames, video.frames)
    found = Gathered()
    for place, (region, number) in enumerate(zip(regions, _ids(results), strict=True)):
        keys = sorted(enumerate(region["sequence"]), key=lambda each: each[1]["frame"])
        frames = [round((key["frame"] - 1) * stretch) + 1 for _, key in keys]
        for at, (step, key) in enumerate(keys):
            if stretch != 1 and frames[at + 1 : at + 2] == [frames[at]]:
                continue
            notes += [TURNED] * bool(key.get("rotation") and TURNED not in notes)
            found.add(
                (place, step),
                ids=number,
                frames=frames[at],
                boxes=_box(key, video),
                labels=next(iter(region.get("labels", ())), "unlabelled"),
                confidence=key.get("score", 1),
                keyed=True,
                goes_on=key.get("enabled", True),
            )
        if keys and found["goes_on"][-1] and frames[-1] < stop:  # It stays where it is until the end.
            found.repeat(-1, frames=stop, keyed=False)
    rows = found.rows("regions[{0[0]}].sequence[{0[1]}]".format, counts_from=1)
    return assembled(
        rows, Header(video=VideoFacts(video.name, video.width, video.height, stop), gaps=gaps), notes
    )


def _one_task(content: Any, video: VideoFacts) -> dict[str, Any]:
    tasks = checked(list[dict[str, Any]], content if isinstance(content, list) else [content])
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
    """Of a full export, of a model's prediction, or of the short export, which has bare values."""
    given = checked(list[dict[str, Any]], task.get("annotations") or task.get("predictions") or [task])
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
    """Those that keytrack wrote are kept."""
    ours = [re.fullmatch(r"track(\d{1,9})", str(result.get("id"))) for result in results]
    taken = {int(found[1]) for found in ours if found}
    free = (number for number in count(1) if number not in taken)
    return [int(found[1]) if found else next(free) for found in ours]


def _stretch(regions: list[_Region], video: VideoFacts) -> float:
    """The video's frames for each of Label Studio's, which follow the rate that its project was set to."""
    timed = [
        (key["frame"], key["time"]) for region in regions for key in region["sequence"] if key.get("time")
    ]
    frame, time = max(timed, default=(0, 0))
    if not video.rate or not frame or not 0 < time < 10**7 or abs(time * video.rate - frame) <= 1.1:
        return 1
    return time * video.rate / frame


def _box(key: _Key, video: VideoFacts) -> tuple[float, ...]:
    """A box that was drawn upwards or leftwards has a negative side."""
    x, y = key["x"] * video.width / 100, key["y"] * video.height / 100
    box = (x, y, x + key["width"] * video.width / 100, y + key["height"] * video.height / 100)
    if key.get("rotation"):
        return turned(box, key["rotation"], (x, y))
    return min(box[::2]), min(box[1::2]), max(box[::2]), max(box[1::2])


def write(header: Header, windows: Iterable[Window], out: IO[bytes]) -> None:
    video = header.known_video
    task = {"data": {"video": video.name}, "meta": {"unannotated": header.gaps}}
    out.write(f'[{as_json(task)[:-1]},"annotations":[{{"result":['.encode())
    for place, track in enumerate(whole_tracks(windows)):
        value = {
            "labels": [track.label],
            "framesCount": video.frames,
            "duration": video.frames / _rate(video),
        }
        region = {"id": f"track{track.id}", "type": "videorectangle", "from_name": "box", "to_name": "video"}
        out.write(f'{"," * bool(place)}\n{as_json({**region, "value": value})[:-2]},"sequence":['.encode())
        write_list(out, _keys(header, track))
        out.write(b"]}}")
    out.write(b"\n]}]}]\n")


def _rate(video: VideoFacts) -> float:
    return video.rate or DEFAULT_RATE


def _keys(header: Header, track: FileTrack) -> Iterator[bytes]:
    video = header.known_video
    percent = 100 / np.array([[video.width], [video.height]])
    for sheet, following in slices(track):
        keyed = thinned(sheet.tracks[0].path, REDRAWN_WITHIN, sheet.keyed(), header.every)
        enabled = np.where(run_ends(sheet.frames, header.every, following), b"false", b"true")
        frames = sheet.frames + 1
        columns = [frames, *sheet.near * percent, *sheet.sides * percent, frames / _rate(video), enabled]
        yield from text_rows(_KEY, columns, np.flatnonzero(keyed), decimals=6)
