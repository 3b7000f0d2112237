"""Reading CVAT's XML. Files "for images" are read too."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from keytrack.domain.annotations import Annotations, FileLabel, Gap, Header, VideoFacts
from keytrack.domain.timelines import State, States
from keytrack.errors import BadInput
from keytrack.formats.assembling import assembled
from keytrack.formats.markup import Node, children, corners, flags, numbers
from keytrack.formats.opening import Opened
from keytrack.formats.rows import NO_TRACK, TURNED, Gathered, turned

UNTOUCHED = "__undefined__"
_STATES: dict[str, State] = {"true": True, "false": False, "": None, UNTOUCHED: None}

_Said = tuple[tuple[str, str], ...]  # the name and text of each attribute of a box
_StatesReader = Callable[[str, _Said], States]  # with the box's label


def read(file: Opened) -> Annotations:
    header, found, others, tasks = Header(), Gathered(), Counter[str](), set()
    states, is_turned = _states_reader(header), False
    lasts: list[int] = []
    for node in children(file.text, "annotations"):
        tasks.add(node.attributes.get("task_id"))
        boxes = node.all("box")
        if node.tag == "meta":
            header = _header(node)
            states = _states_reader(header)
        elif node.tag == "image":
            others.update(f"{shape.tag} shapes" for shape in node.children if shape.tag != "box")
            is_turned |= _add_image(found, node, boxes, states)
        elif boxes:
            is_turned |= _add_track(found, node, boxes, states)
            lasts.append(len(found["ids"]) - 1)
        elif node.tag == "track" and node.children:
            others[f"{node.children[0].tag} tracks"] += 1
    if len(tasks - {None}) > 1:
        raise BadInput(f"it holds {len(tasks - {None})} tasks; export one task from CVAT, not the project")
    left_out = ", ".join(f"{count} {kind}" for kind, count in others.items())
    notes = [TURNED] * is_turned + [f"only boxes are read; left out: {left_out}"] * bool(others)
    if not lasts:
        return assembled(found.rows("line {}".format, keyed=False, hidden=None), header, notes)
    if header.video and all(found["keyed"]):
        _hold_to_the_end(found, lasts, header.video.frames - 1, header.every)
    rows = found.rows("line {}".format, goes_on=[not hidden for hidden in found["hidden"]])
    return assembled(rows, header, notes)


def _states_reader(header: Header) -> _StatesReader:
    """A choice that is spelt "true" stays text. Most boxes say what the one before said."""
    choices = {(label.name, name) for label in header.labels for name, c in label.attributes.items() if c}

    @lru_cache(4096)
    def states(label: str, said: _Said) -> States:
        return {
            name: text
            if (label, name) in choices and text not in ("", UNTOUCHED)
            else _STATES.get(text.lower(), text)
            for name, text in said
        }

    return states


def _said(box: Node) -> _Said:
    return tuple([(each.word("name"), each.text.strip()) for each in box.children if each.tag == "attribute"])


def _add_image(found: Gathered, image: Node, boxes: list[Node], states: _StatesReader) -> bool:
    labels, ids, attributes = [box.word("label") for box in boxes], [], []
    for label, box in zip(labels, boxes, strict=True):
        said = dict(_said(box))
        ids.append(float(said.pop("track_id")) if said.get("track_id", "").isdecimal() else NO_TRACK)
        attributes.append(states(label, tuple(said.items())))
    return bool(boxes) and _add(
        found, boxes, ids=ids, frames=image.number("id"), labels=labels, attributes=attributes
    )


def _add_track(found: Gathered, track: Node, boxes: list[Node], states: _StatesReader) -> bool:
    number, label, frames = track.number("id"), track.word("label"), numbers(boxes, "frame")
    boxes = [boxes[place] for place in sorted(range(len(boxes)), key=frames.__getitem__)]
    silent = states(label, ())
    attributes = [states(label, _said(box)) if box.children else silent for box in boxes]
    return _add(found, boxes, ids=number, frames=sorted(frames), labels=label, attributes=attributes)


def _add(found: Gathered, boxes: list[Node], **columns: object) -> bool:
    """Whether any was turned."""
    upright, is_turned = corners(boxes), False
    for place, box in enumerate(boxes):
        if "rotation" in box.attributes and (degrees := box.number("rotation")):
            left, top, right, bottom = upright[place]
            upright[place] = turned(upright[place], degrees, ((left + right) / 2, (top + bottom) / 2))
            is_turned = True
    found.add_all(
        [box.line for box in boxes],
        boxes=upright,
        occluded=flags(boxes, "occluded"),
        keyed=flags(boxes, "keyframe", "1"),
        hidden=flags(boxes, "outside"),
        **columns,
    )
    return is_turned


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
