"""Reading Pascal VOC, with the track ids of CVAT and ImageNet VID."""

from dataclasses import replace

import numpy as np

from keytrack.domain.annotations import Header
from keytrack.domain.timelines import State
from keytrack.errors import BadInput
from keytrack.formats.common.frame_numbers import with_pictured_frames
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.picture_files import find_picture_files
from keytrack.formats.common.rows import (
    NO_TRACK,
    RESERVED_ATTRIBUTES,
    ROTATED_NOTE,
    Parsed,
    RowsBuilder,
    bound_rotated_box,
)
from keytrack.formats.common.xml_io import Node, iter_children

_FLAGS: dict[str, State] = {"true": True, "false": False}


def read(file: InputFile) -> Parsed:
    files, builder, sizes = find_picture_files(file, "Pascal VOC", usual_base=0), RowsBuilder(), set()
    is_rotated = False
    for index, (name, number) in enumerate(zip(files.names, files.numbers.tolist(), strict=True)):
        text = files.text(index)
        try:
            for node in iter_children(text, "annotation"):
                if node.tag == "size":
                    sizes.add((node.integer("width", "0"), node.integer("height", "0")))
                elif node.tag == "object":
                    is_rotated |= _add_object(builder, node, name, number)
        except BadInput as error:
            raise BadInput(f"{name}, {error}") from None
    if len(sizes) > 1:
        raise BadInput("its pictures are of several sizes, so they are not the frames of one video")
    rows = builder.build("{0[0]}, line {0[1]}".format, frame_base=files.frame_base)
    boxes = np.asarray(rows.boxes)
    if boxes[:, :2].min(initial=1) >= 1 and not (boxes % 1).any():  # Otherwise the tool counted from 0.
        rows = replace(rows, boxes=boxes - (1, 1, 0, 0))
    header = with_pictured_frames(Header(), files.pictured, size=next(iter(sizes), (0, 0)))
    return Parsed(rows, header, files.notes + [ROTATED_NOTE] * is_rotated)


def _add_object(builder: RowsBuilder, node: Node, name: str, frame: int) -> bool:
    """Returns whether its box was rotated."""
    given = {each.string("name"): each for each in node.descendants("attribute")}
    box = tuple(map(node.child("bndbox").number, ("xmin", "ymin", "xmax", "ymax")))
    degrees = given["rotation"].number("value") if "rotation" in given else 0
    texts = {key: each.string("value", "") for key, each in given.items() if key not in RESERVED_ATTRIBUTES}
    builder.add(
        (name, node.line),
        ids=given["track_id"].number("value")
        if "track_id" in given
        else node.number("trackid", f"{NO_TRACK}"),
        frames=frame,
        boxes=bound_rotated_box(box, degrees) if degrees else box,
        labels=node.string("name"),
        occluded=node.flag("occluded"),
        ignored=node.flag("difficult"),
        attributes={key: _FLAGS.get(text.lower(), text) for key, text in texts.items() if text},
    )
    return bool(degrees)
