"""Reading CVAT's XML. Files "for images" are read too."""

import re
from collections import Counter
from operator import itemgetter

from keytrack.errors import BadInput
from keytrack.formats.assembling import assembled
from keytrack.formats.markup import Node, children
from keytrack.formats.model import Annotations, FileLabel, Gap, Header, VideoFacts
from keytrack.formats.opening import Opened
from keytrack.formats.rows import NO_TRACK, TURNED, Gathered, turned
from keytrack.formats.timelines import State
from keytrack.formats.vatic.as_xml import EDGES

UNTOUCHED = "__undefined__"
_STATES: dict[str, State] = {"true": True, "false": False, "": None, UNTOUCHED: None}


def read(file: Opened) -> Annotations:
    header, found, others, tasks = Header(), Gathered(), Counter[str](), set()
    choices: set[tuple[str, str]] = set()
    notes: dict[str, None] = {}
    lasts: list[int] = []

    def add(box: Node, track: float, frame: float, label: str) -> None:
        corners: tuple[float, ...] = tuple(map(box.number, EDGES))
        if "rotation" in box.attributes and (degrees := box.number("rotation")):
            left, top, right, bottom = corners
            corners, notes[TURNED] = turned(corners, degrees, ((left + right) / 2, (top + bottom) / 2)), None
        states = {}
        for attribute in box.all("attribute") if box.children else ():
            name, text = attribute.word("name"), attribute.text.strip()
            if name == "track_id" and track == NO_TRACK and text.isdecimal():
                track = float(text)
            elif text in ("", UNTOUCHED) or (label, name) not in choices:
                states[name] = _STATES.get(text.lower(), text)
            else:
                states[name] = text
        found.add(
            box.line,
            ids=track,
            frames=frame,
            boxes=corners,
            labels=label,
            occluded=box.flag("occluded"),
            keyed=box.flag("keyframe", "1"),
            hidden=box.flag("outside"),
            attributes=states,
        )

    for node in children(file.text, "annotations"):
        tasks.add(node.attributes.get("task_id"))
        boxes = node.all("box")
        if node.tag == "meta":
            header = _header(node)
            choices = {
                (label.name, name) for label in header.labels for name, c in label.attributes.items() if c
            }
        elif node.tag == "image":
            others.update(f"{shape.tag} shapes" for shape in node.children if shape.tag != "box")
            for box in boxes:
                add(box, NO_TRACK, node.number("id"), box.word("label"))
        elif boxes:
            number, label = node.number("id"), node.word("label")
            for frame, box in sorted(((box.number("frame"), box) for box in boxes), key=itemgetter(0)):
                add(box, number, frame, label)
            lasts.append(len(found["ids"]) - 1)
        elif node.tag == "track" and node.children:
            others[f"{node.children[0].tag} tracks"] += 1
    if len(tasks - {None}) > 1:
        raise BadInput(f"it holds {len(tasks - {None})} tasks; export one task from CVAT, not the project")
    if others:
        notes[f"only boxes are read; left out: {', '.join(f'{n} {kind}' for kind, n in others.items())}"] = (
            None
        )
    if not lasts:
        return assembled(found.rows("line {}".format, keyed=False, hidden=None), header, list(notes))
    if header.video and all(found["keyed"]):
        _hold_to_the_end(found, lasts, header.video.frames - 1, header.every)
    rows = found.rows("line {}".format, goes_on=[not hidden for hidden in found["hidden"]])
    return assembled(rows, header, list(notes))


def _hold_to_the_end(found: Gathered, lasts: list[int], last_frame: int, step: int) -> None:
    """As CVAT shows a file of key frames alone. One that lists every frame has said all that it means."""
    ids, frames, hidden = found["ids"], found["frames"], found["hidden"]
    if any(
        ids[row] == ids[row + 1] and frames[row + 1] - frames[row] > step and not hidden[row]
        for row in range(len(ids) - 1)
    ):
        for row in lasts:
            if not hidden[row] and (ahead := (last_frame - frames[row]) // step * step) > 0:
                found.repeat(row, frames=frames[row] + ahead, keyed=False)


def _header(meta: Node) -> Header:
    labels = {
        label.word("name"): _label(label)
        for label in meta.below("label")
        if label.word("type", "any") in ("any", "rectangle", "bbox")
    }
    task = next(iter(meta.below("task") + meta.below("job")), meta)
    step = re.search(r"step\s*=\s*([1-9]\d{0,8})", task.word("frame_filter", ""))
    every, start = int(step[1]) if step else 1, task.count("start_frame", "0")
    frames = (
        task.count("stop_frame") + 1
        if task.word("stop_frame", "")
        else start + task.count("size", "0") * every
    )
    size = next(iter(meta.below("original_size")), None)
    width, height = (size.count("width"), size.count("height")) if size else (0, 0)
    gaps = [Gap(0, start - 1, "before the task's first frame")] if start else []
    gaps += [Gap(gap.count("first"), gap.count("last"), gap.text) for gap in meta.below("unannotated")]
    video = VideoFacts(meta.word("source", task.word("name", "")), width, height, frames) if frames else None
    return Header(tuple(labels.values()), video, tuple(gaps), every=every, offset=start % every)


def _label(label: Node) -> FileLabel:
    """What free text and numbers can be is known only from the boxes."""
    attributes: dict[str, tuple[str, ...]] = {}
    for attribute in label.below("attribute"):
        kind, values = attribute.word("input_type", "text"), attribute.word("values", "").split("\n")
        choices = tuple(value for value in map(str.strip, values) if value not in ("", UNTOUCHED))
        if kind == "checkbox" or (kind in ("select", "radio") and choices):
            attributes[attribute.word("name")] = () if kind == "checkbox" else choices
    return FileLabel(label.word("name"), attributes)
