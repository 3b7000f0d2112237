"""Reading a segment's proxy, in which frame i is packet i and any frame is near a key frame."""

import io
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av

from keytrack_tracker.video.colour import Matrix
from keytrack_tracker.video.orientation import Orientation
from keytrack_tracker.video.picture import Bookmark, FrameConverter, Picture
from keytrack_tracker.video.ratio import fraction
from keytrack_tracker.video.source import BEGINNING, Source, VideoInfo


class Proxy(Source):
    """Frames count from the segment's start. A source pixel is a proxy pixel times the ratio of sizes."""

    def __init__(self, mp4: Path | bytes, *, threads: int = 1) -> None:
        self._mp4, self._threads = mp4, threads
        with self._open() as container:
            stream = container.streams.video[0]
            self._entries = [(entry.pos, entry.size) for entry in stream.index_entries]
            self.key_frames = [n for n, entry in enumerate(stream.index_entries) if entry.is_keyframe]
            self._header = stream.codec_context.extradata
            self.info = VideoInfo(
                stream.codec_context.width,
                stream.codec_context.height,
                rate=fraction(stream.average_rate) or Fraction(1),
                sample_aspect=fraction(stream.sample_aspect_ratio) or Fraction(1),
                matrix=Matrix(stream.codec_context.colorspace),
                frames_hint=len(self),
            )

    def __len__(self) -> int:
        return len(self._entries)

    def frames(
        self, start: int = 0, stop: int | None = None, bookmark: Bookmark = BEGINNING
    ) -> Iterator[Picture]:
        key = self.key_frames[bisect_right(self.key_frames, start) - 1]
        converter = None
        for index, frame in enumerate(islice(self._decode(key, stop), start - key, None), start):
            converter = converter or FrameConverter(frame)
            yield Picture(index, float(index / self.info.rate), BEGINNING, frame, Orientation(), converter)

    def _open(self) -> av.container.InputContainer:
        file = io.BytesIO(self._mp4) if isinstance(self._mp4, bytes) else self._mp4
        return av.open(file, "r", format="mp4")

    def _decode(self, key: int, stop: int | None) -> Iterator[av.VideoFrame]:
        """Straight from the index, because opening the container again would decode a frame more."""
        decoder = av.CodecContext.create("h264", "r")
        decoder.extradata, decoder.thread_type, decoder.thread_count = self._header, "FRAME", self._threads
        with io.BytesIO(self._mp4) if isinstance(self._mp4, bytes) else self._mp4.open("rb") as file:
            for position, size in self._entries[key:stop]:
                file.seek(position)
                yield from decoder.decode(av.Packet(file.read(size)))
        yield from decoder.decode(None)
