"""Boxes and their captions on a picture."""

import colorsys
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from keytrack.domain.boxes import FileTrack
from keytrack.domain.timelines import States
from keytrack.formats.common.box_columns import BoxColumns
from keytrack_tracker.video.orientation import Pixels

Overlay = tuple[int, list[float], bool, bytes]  # a track's id, its box, whether it is occluded, its caption

_HUE_STEP = 0.618  # of the circle of hues, from one id to the next
_GRID = 16  # pixels: Unifont's letters are sharp at multiples of this


def overlays_of(batch: BoxColumns, stretch: NDArray[Any]) -> list[Overlay]:
    """One overlay a row. `stretch` is the (4,) factors from source pixels to the picture's."""
    boxes = np.vstack([batch.top_left, batch.bottom_right]).T * stretch
    columns = (batch.ids, boxes, batch.occluded, batch.attribute_texts(_caption))
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _caption(track: FileTrack, states: States) -> str:
    values = [name if state is True else str(state) for name, state in states.items() if state]
    return " ".join(", ".join([f"{track.label} {track.id}", *values]).split())


def draw_boxes(picture: Pixels, boxes: list[Overlay], is_annotated: bool) -> Pixels:
    """Returns a copy of a BGR picture with the boxes drawn. An occluded object's line is thin."""
    picture = np.array(picture, order="C")
    line = max(round(len(picture) / 360), 2)
    for track, box, occluded, caption in boxes:
        colour = [255 * share for share in colorsys.hsv_to_rgb(track * _HUE_STEP % 1, 0.7, 1)]
        left, top, right, bottom = map(round, box)
        cv2.rectangle(picture, (left, top), (right, bottom), colour, 1 if occluded else line)
        _draw_text(picture, caption.decode(), left, top, colour)
    if not is_annotated:
        picture //= 2
        _draw_text(picture, "not annotated", 0, 0, [255, 255, 255])
    return picture


@cache
def _font() -> cv2.FontFace:
    """OpenCV's own has few scripts, and takes the letters that it lacks from the one called "uni"."""
    cv2.FontFace.setBuiltinFont("uni", str(Path(__file__).with_name("font") / "unifont.otf.gz"))
    return cv2.FontFace("sans")


def _draw_text(picture: Pixels, text: str, left: int, bottom: int, colour: list[float]) -> None:
    size = _GRID * max(round(len(picture) / 900), 1)
    _, _, width, _ = cv2.getTextSize((0, 0), text, (0, 0), _font(), size)
    height, below = size + size // 4, size // 4
    left, bottom = max(min(left, picture.shape[1] - width - 4), 0), max(bottom, height)
    cv2.rectangle(picture, (left, bottom - height), (left + width + 4, bottom), colour, cv2.FILLED)
    cv2.putText(picture, text, (left + 2, bottom - below), (0, 0, 0), _font(), size)
