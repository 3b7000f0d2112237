"""One decoded frame. Nothing is converted until it is asked for."""

from dataclasses import dataclass
from threading import get_ident
from typing import NamedTuple

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from keytrack_tracker.video.colour import Matrix
from keytrack_tracker.video.orientation import Orientation, Pixels

_SCALER_KNOWS = {*Matrix, 4, 7}  # Also FCC and SMPTE 240M.
_SCALER_MATRICES = {
    Matrix.BT601: Colorspace.ITU601,
    Matrix.BT709: Colorspace.ITU709,
    Matrix.BT2020: Colorspace.BT2020,
}


class Planes(NamedTuple):
    """8-bit limited-range 4:2:0. U and V are half the size of Y, rounded up. Rows may be padded."""

    y: Pixels
    u: Pixels
    v: Pixels

    @classmethod
    def of(cls, frame: VideoFrame) -> "Planes":
        """Views of a yuv420p frame's own memory, which they keep alive."""
        return cls(*(np.asarray(plane).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes))


class FrameConverter:
    """Brings every frame of a source to the upright size and the colours of its first."""

    def __init__(self, first: VideoFrame) -> None:
        self.size = Orientation.of(first).size(first.width, first.height)
        self.matrix = Matrix.of(first)
        # Setting a scaler up costs more than a frame does, so each thread keeps one for each output.
        self._scalers: dict[tuple[int, str, tuple[int, int]], VideoReformatter] = {}

    def yuv(self, frame: VideoFrame, size: tuple[int, int]) -> VideoFrame:
        return self._scaler("yuv420p", size).reformat(
            _tagged(frame),
            *size,
            "yuv420p",
            dst_colorspace=_SCALER_MATRICES[self.matrix],
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.BICUBIC,
            threads=1,
        )

    def bgr(self, frame: VideoFrame, size: tuple[int, int]) -> Pixels:
        converted = self._scaler("bgr24", size).reformat(_tagged(frame), *size, "bgr24", threads=1)
        return np.asarray(converted.to_ndarray(), np.uint8)

    def _scaler(self, layout: str, size: tuple[int, int]) -> VideoReformatter:
        return self._scalers.setdefault((get_ident(), layout, size), VideoReformatter())


def _tagged(frame: VideoFrame) -> VideoFrame:
    """Tags untagged frames as BT.601 and limited range, so that the scaler can skip needless work."""
    if not frame.format.is_rgb and frame.colorspace not in _SCALER_KNOWS:
        frame.colorspace = Matrix.BT601
    if frame.format.name == "yuv420p" and frame.color_range == ColorRange.UNSPECIFIED:
        frame.color_range = ColorRange.MPEG
    return frame


class Bookmark(NamedTuple):
    """A seek point: a frame from which decoding can start, its time in seconds, and its packet's number."""

    frame: int = 0
    time: float = 0
    packet: int = 0


@dataclass(frozen=True, slots=True)
class Picture:
    """Frame `index`, shown `time` seconds after frame 0. All views are upright; do not write to them."""

    index: int
    time: float
    bookmark: Bookmark
    _frame: VideoFrame
    _orientation: Orientation
    _converter: FrameConverter

    def planes(self, size: tuple[int, int] | None = None) -> Planes:
        """Unless scaled to a width and height, these are the decoder's own memory for ordinary video."""
        stored = Planes.of(self._converter.yuv(self._frame, self._stored(size)))
        return Planes(*map(self._orientation.apply, stored))

    def bgr(self, size: tuple[int, int] | None = None) -> Pixels:
        """Height x width x 3, at the source's size or at this width and height."""
        return self._orientation.apply(self._converter.bgr(self._frame, self._stored(size)))

    def encodable(self, size: tuple[int, int]) -> VideoFrame:
        """The whole picture stretched to an even size, as the encoder takes it."""
        stored = self._converter.yuv(self._frame, self._stored(size))
        if not any(self._orientation):
            return stored
        upright = VideoFrame(*size, "yuv420p")
        for target, plane in zip(Planes.of(upright), Planes.of(stored), strict=True):
            target[:] = self._orientation.apply(plane)
        return upright

    def _stored(self, size: tuple[int, int] | None) -> tuple[int, int]:
        return self._orientation.size(*(size or self._converter.size))
