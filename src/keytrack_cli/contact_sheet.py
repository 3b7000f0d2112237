"""A contact sheet of a worker's sampled jobs, with a row for each job and a column for each frame."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from keytrack.client import Client
from keytrack.client.models import Sample
from keytrack.files.atomic import atomic_write
from keytrack_tracker.video.proxy import Proxy

CELL = 480, 360  # A frame is fitted into this many pixels.
MARGIN = 4
BOX_COLOUR = (0, 230, 255)


def write_contact_sheet(client: Client, samples: Sequence[Sample], path: Path) -> None:
    sizes = [_cell_size(sample) for sample in samples]
    columns = max(len(sample.frames) for sample in samples)
    shape = (sum(height + MARGIN for _, height in sizes), columns * (max(w for w, _ in sizes) + MARGIN), 3)
    sheet, top = np.zeros(shape, np.uint8), 0
    for sample, (width, height) in zip(samples, sizes, strict=True):
        proxy = Proxy(client.show_segment_media(sample.segment_id).read())
        scale = np.array([width / sample.width, height / sample.height] * 2)
        for column, shown in enumerate(sample.frames):
            picture = next(proxy.frames(shown.frame, shown.frame + 1)).bgr((width, height)).copy()
            for drawn in shown.boxes:
                corners = np.rint(drawn.box * scale).astype(int).tolist()
                cv2.rectangle(picture, corners[:2], corners[2:], BOX_COLOUR, 2)
            left = column * (width + MARGIN)
            sheet[top : top + height, left : left + width] = picture
        top += height + MARGIN
    with atomic_write(path) as file:
        file.write(cv2.imencode(".png" if path.suffix.lower() == ".png" else ".jpg", sheet)[1].tobytes())


def _cell_size(sample: Sample) -> tuple[int, int]:
    width = sample.width * sample.pixel_aspect
    scale = min(CELL[0] / width, CELL[1] / sample.height)
    return max(round(width * scale), 2), max(round(sample.height * scale), 2)
