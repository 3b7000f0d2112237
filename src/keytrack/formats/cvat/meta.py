"""CVAT's <meta>: the labels, and the frames of a task or of each task of a project."""

import re
from typing import NamedTuple

from keytrack.domain.annotations import FileLabel, Gap, Header, VideoMetadata
from keytrack.errors import BadInput
from keytrack.formats.common.frame_numbers import pick_video
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.xml_io import Node

UNTOUCHED = "__undefined__"


class Task(NamedTuple):
    header: Header
    id: str | None = None  # in a project
    offset: int = 0  # that a project adds to its frames


def read_task(file: InputFile, meta: Node) -> Task:
    """The only task or, in a project of several, the one that is named after the user's video."""
    if not (projects := meta.find_all("project")):
        return Task(_header(meta, next(iter(meta.descendants("task") + meta.descendants("job")), meta)))
    if not (tasks := projects[0].descendants("task")):
        raise BadInput("it is a project with no tasks")
    names = {index: [task.string("source", ""), task.string("name", "")] for index, task in enumerate(tasks)}
    index = pick_video(file, names, "tasks of a project")
    # The frames of a subset's tasks are numbered one after another.
    subset = tasks[index].string("subset", "")
    before = [task for task in tasks[:index] if task.string("subset", "") == subset]
    offset = sum(task.integer("start_frame", "0") + task.integer("size") * _step(task) for task in before)
    return Task(_header(meta, tasks[index]), tasks[index].string("id"), offset)


def _step(task: Node) -> int:
    step = re.search(r"step\s*=\s*([1-9]\d{0,8})", task.string("frame_filter", ""))
    return int(step[1]) if step else 1


def _header(meta: Node, task: Node) -> Header:
    labels = {
        label.string("name"): _label(label)
        for label in meta.descendants("label")
        if label.string("type", "any") in ("any", "rectangle", "bbox")
    }
    every, start = _step(task), task.integer("start_frame", "0")
    frames = (
        task.integer("stop_frame") + 1
        if task.string("stop_frame", "")
        else start + task.integer("size", "0") * every
    )
    size = next(iter(task.descendants("original_size") + meta.descendants("original_size")), None)
    width, height = (size.integer("width"), size.integer("height")) if size else (0, 0)
    gaps = [Gap(0, start - 1, "before the task's first frame")] if start else []
    gaps += [
        Gap(gap.integer("first"), gap.integer("last"), gap.text) for gap in meta.descendants("unannotated")
    ]
    video = (
        VideoMetadata(
            meta.string("source", task.string("source", task.string("name", ""))), width, height, frames
        )
        if frames
        else None
    )
    return Header(tuple(labels.values()), video, tuple(gaps), every=every, offset=start % every)


def _label(label: Node) -> FileLabel:
    """A label with its checkboxes and choices.

    The values of text and number attributes come from the boxes.
    """
    attributes: dict[str, tuple[str, ...]] = {}
    for attribute in label.descendants("attribute"):
        kind, values = attribute.string("input_type", "text"), attribute.string("values", "").split("\n")
        choices = tuple(value for value in map(str.strip, values) if value not in ("", UNTOUCHED))
        if kind == "checkbox" or (kind in ("select", "radio") and choices):
            attributes[attribute.string("name")] = () if kind == "checkbox" else choices
    return FileLabel(label.string("name"), attributes)
