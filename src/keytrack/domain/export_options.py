"""The options of a conversion or an export, and how they change the header and the tracks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import lcm
from typing import Annotated

import numpy as np
from pydantic import Field

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import Window
from keytrack.domain.extreme_boxes import clamp_extreme_boxes, may_be_extreme
from keytrack.domain.scope import MAX_LEAST_BOX, Scope
from keytrack.domain.tracks import Value
from keytrack.errors import BadInput

# Added to the label of a track that nobody has checked, since a label is the one mark that all formats keep.
UNCHECKED = " (unchecked)"


class ExportOptions(Value):
    every: int = Field(
        default=1, ge=1, le=10**6, description="Only frames 0, N, 2N, ... They keep their numbers."
    )
    labels: tuple[Annotated[str, Field(max_length=255)], ...] = Field(
        default=(), max_length=1000, description="Only the labels with these names. By default, all."
    )
    scale: float = Field(default=1, ge=0.01, le=4, description="For boxes and pictures alike.")
    pictures: bool = Field(default=False, description="Add a JPEG of each annotated frame.")
    proposals: bool = Field(
        default=False,
        description="Add the proposed tracks of unfinished segments, under labels such as `car (unchecked)`.",
    )
    validation: float | None = Field(
        default=None,
        ge=0,
        lt=1,
        description="The share kept back: by default 0.2 in yolo and voc. With it, coco is split too.",
    )
    differ: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="In yolo, voc and coco, only frames on which an object has come or gone, or a box has "
        "changed by this share (1 - IoU) since the last frame that was kept.",
    )

    def check_labels(self, names: Iterable[str]) -> None:
        known = list(names)
        for name in self.labels:
            if name not in known:
                raise BadInput(f"There is no label {name!r}. Choose from {', '.join(known)}.")

    def header(self, header: Header) -> Header:
        """The header with only the wanted labels, the scaled size and the new frame step."""
        if header.offset % self.every:
            raise BadInput(
                f"The file has only frames {header.offset}, {header.offset + header.every}, ..., "
                "so it cannot be thinned further."
            )
        x, y = self._factors(header)
        video, scope = header.video, header.scope
        scaled = clamp_extreme_boxes(
            np.reshape(scope.ignore_regions, (-1, 4)) * np.array([x, y, x, y], float)
        )
        regions, least_box = (
            tuple(map(tuple, scaled.tolist())),
            min(scope.least_box * self.scale, MAX_LEAST_BOX),
        )
        return replace(
            header,
            labels=tuple(label for label in header.labels if self._wants(label.name)),
            video=video and replace(video, width=round(video.width * x), height=round(video.height * y)),
            scope=Scope.model_construct(ignore_regions=regions, least_box=least_box),
            every=lcm(header.every, self.every),
        )

    def windows(self, header: Header, windows: Iterable[Window]) -> Iterator[Window]:
        """The windows, filtered and scaled. `header` is their original header."""
        factors, every = self._factors(header), self.every
        for window in windows:
            tracks = [track for track in window if self._wants(track.label)]
            if every > 1:
                tracks = [
                    replace(
                        t, path=t.path[t.path.frames % every == 0], keys=t.keys[t.keys.frames % every == 0]
                    )
                    for t in tracks
                ]
            yield _clamp_window(
                [track.scaled(*factors) for track in tracks if len(track.path) or len(track.keys)]
            )

    def _wants(self, label: str) -> bool:
        return not self.labels or label in self.labels or label.removesuffix(UNCHECKED) in self.labels

    def _factors(self, header: Header) -> tuple[float, float]:
        """The x and y scale. They follow the picture's size, which is rounded to whole pixels."""
        width, height = (header.video.width, header.video.height) if header.video else (0, 0)
        if not width:
            return self.scale, self.scale
        return max(round(width * self.scale), 1) / width, max(round(height * self.scale), 1) / height


def _clamp_window(window: Window) -> Window:
    """Apply `clamp_extreme_boxes` to every track. The whole window is checked first, which is quicker."""
    kinds = [track.path.xyxy for track in window], [track.keys.xyxy for track in window]
    if not any(rows and may_be_extreme(np.concatenate(rows)) for rows in kinds):
        return window
    return [
        replace(
            t,
            path=replace(t.path, xyxy=clamp_extreme_boxes(t.path.xyxy)),
            keys=replace(t.keys, xyxy=clamp_extreme_boxes(t.keys.xyxy)),
        )
        for t in window
    ]
