"""Reading CVAT's XML. Files "for images" are read too."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.timelines import State, States
from keytrack.errors import BadInput
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.rows import NO_TRACK, ROTATED_NOTE, RowsBuilder, bound_rotated_box
from keytrack.formats.common.track_building import build_annotations
from keytrack.formats.common.xml_io import Node, iter_children, read_corners, read_flags, read_numbers
from keytrack.formats.cvat.meta import UNTOUCHED, Task, read_task

_STATES: dict[str, State] = {"true": True, "false": False, "": None, UNTOUCHED: None}

_AttributeTexts = tuple[tuple[str, str], ...]  # the name and text of each attribute of a box
_StatesReader = Callable[[str, _AttributeTexts], States]  # takes the box's label first


def read(file: InputFile) -> Annotations:
    task, builder, others, task_ids = Task(Header()), RowsBuilder(), Counter[str](), set()
    states, is_rotated = _states_reader(task.header), False
    last_rows: list[int] = []
    for node in iter_children(file.text, "annotations"):
        if task.id and node.attributes.get("task_id", task.id) != task.id:
            continue
        task_ids.add(node.attributes.get("task_id"))
        boxes = node.find_all("box")
        if node.tag == "meta":
            task = read_task(file, node)
            states = _states_reader(task.header)
        elif node.tag == "image":
            others.update(f"{shape.tag} shapes" for shape in node.children if shape.tag != "box")
            is_rotated |= _add_image(builder, node, boxes, states)
        elif boxes:
            is_rotated |= _add_track(builder, node, boxes, states)
            last_rows.append(len(builder["ids"]) - 1)
        elif node.tag == "track" and node.children:
            others[f"{node.children[0].tag} tracks"] += 1
    if len(task_ids - {None}) > 1:
        raise BadInput(f"it holds {len(task_ids - {None})} tasks, and no project that lists them")
    if task.offset:
        builder["frames"] = [frame - task.offset for frame in builder["frames"]]
    header = task.header
    left_out = ", ".join(f"{count} {kind}" for kind, count in others.items())
    notes = [ROTATED_NOTE] * is_rotated + [f"only boxes are read; left out: {left_out}"] * bool(others)
    if not last_rows:
        return build_annotations(builder.build("line {}".format, is_key=False, hidden=None), header, notes)
    if header.video and (held := _hold_last_boxes(builder, last_rows, header.video.frames - 1, header.every)):
        notes.append(f"{held} tracks are never marked as outside, so they last to the end, as in CVAT")
    rows = builder.build("line {}".format, interpolated=[not hidden for hidden in builder["hidden"]])
    return build_annotations(rows, header, notes)


def _states_reader(header: Header) -> _StatesReader:
    """A cached function from a box's label and attribute texts to states.

    A choice named "true" stays text.
    """
    choices = {(label.name, name) for label in header.labels for name, c in label.attributes.items() if c}

    @lru_cache(4096)
    def states(label: str, texts: _AttributeTexts) -> States:
        return {
            name: text
            if (label, name) in choices and text not in ("", UNTOUCHED)
            else _STATES.get(text.lower(), text)
            for name, text in texts
        }

    return states


def _attribute_texts(box: Node) -> _AttributeTexts:
    return tuple(
        [(each.string("name"), each.text.strip()) for each in box.children if each.tag == "attribute"]
    )


def _add_image(builder: RowsBuilder, image: Node, boxes: list[Node], states: _StatesReader) -> bool:
    labels, ids, attributes = [box.string("label") for box in boxes], [], []
    for label, box in zip(labels, boxes, strict=True):
        texts = dict(_attribute_texts(box))
        ids.append(float(texts.pop("track_id")) if texts.get("track_id", "").isdecimal() else NO_TRACK)
        attributes.append(states(label, tuple(texts.items())))
    return bool(boxes) and _add_boxes(
        builder, boxes, ids=ids, frames=image.number("id"), labels=labels, attributes=attributes
    )


def _add_track(builder: RowsBuilder, track: Node, boxes: list[Node], states: _StatesReader) -> bool:
    number, label, frames = track.number("id"), track.string("label"), read_numbers(boxes, "frame")
    boxes = [boxes[index] for index in sorted(range(len(boxes)), key=frames.__getitem__)]
    no_attributes = states(label, ())
    attributes = [states(label, _attribute_texts(box)) if box.children else no_attributes for box in boxes]
    return _add_boxes(builder, boxes, ids=number, frames=sorted(frames), labels=label, attributes=attributes)


def _add_boxes(builder: RowsBuilder, boxes: list[Node], **columns: object) -> bool:
    """Add a row for each box. Returns whether any box was rotated."""
    upright, is_rotated = read_corners(boxes), False
    for index, box in enumerate(boxes):
        if "rotation" in box.attributes and (degrees := box.number("rotation")):
            upright[index] = bound_rotated_box(upright[index], degrees)
            is_rotated = True
    builder.add_all(
        [box.line for box in boxes],
        boxes=upright,
        occluded=read_flags(boxes, "occluded"),
        is_key=read_flags(boxes, "keyframe", "1"),
        hidden=read_flags(boxes, "outside"),
        **columns,
    )
    return is_rotated


def _hold_last_boxes(builder: RowsBuilder, last_rows: list[int], last_frame: int, step: int) -> int:
    """Hold to the end the last box of each track that has one key frame, or of all in a file of key frames.

    Tracks that list every frame end with their last. `last_rows` has the index of each track's last row.
    Returns how many were held.
    """
    ids, frames, hidden, is_key = (builder[name] for name in ("ids", "frames", "hidden", "is_key"))
    has_only_keys = all(is_key) and any(
        ids[row] == ids[row + 1] and frames[row + 1] - frames[row] > step and not hidden[row]
        for row in range(len(ids) - 1)
    )
    held = [
        row
        for before, row in pairwise([-1, *last_rows])
        if (has_only_keys or row == before + 1) and is_key[row] and not hidden[row]
        if last_frame - frames[row] >= step
    ]
    for row in held:
        builder.repeat(row, frames=frames[row] + (last_frame - frames[row]) // step * step, is_key=False)
    return len(held)
