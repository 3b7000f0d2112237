"""One timed run each. The bare encode and the memory probe run in a child process, as ingest does."""

import os
import time
from collections.abc import Awaitable
from functools import partial
from pathlib import Path

import av

from keytrack_tracker.ingest.messages import IngestTask
from keytrack_tracker.ingest.segmenter import segment_video
from keytrack_tracker.video.child import in_child


def repeat(clip: Path, seconds: float, path: Path) -> Path:
    """The clip again and again, without encoding it."""
    with av.open(clip) as source, av.open(path, "w") as target:
        stream = source.streams.video[0]
        copy = target.add_stream_from_template(stream)
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux(stream) if p.size]
        for shift in range(0, int(seconds / stream.time_base), stream.duration):
            for data, pts, dts, is_key in packets:
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = copy, stream.time_base, is_key
                packet.pts, packet.dts = pts + shift, dts + shift
                target.mux(packet)
    return path


def _bare_encode(video: Path, size: tuple[int, int], path: Path):
    with av.open(video) as source, av.open(path, "w") as target:
        stream = source.streams.video[0]
        encoded = target.add_stream("libx264", stream.average_rate, options={"preset": "veryfast"})
        encoded.codec_context.width, encoded.codec_context.height = size
        stream.codec_context.thread_type = encoded.codec_context.thread_type = "AUTO"
        for frame in source.decode(stream):
            frame.pict_type = 0
            target.mux(encoded.encode(frame))
        target.mux(encoded.encode(None))
    yield None


async def bare_encode(video: Path, size: tuple[int, int], folder: Path) -> None:
    """At ingest's priority, so that other work on the machine slows both alike."""
    async with in_child(partial(_bare_encode, video, size, folder / "bare.mp4"), background=True) as items:
        await anext(items)


async def timed(work: Awaitable[None]) -> tuple[float, float]:
    """Seconds on the clock, and CPU seconds with those of children."""
    began, used = time.perf_counter(), sum(os.times()[:4])
    await work
    return time.perf_counter() - began, sum(os.times()[:4]) - used


def _peak_kib(task: IngestTask):
    for _ in segment_video(task):
        pass
    # Not getrusage, whose figure starts at the parent's.
    yield int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


async def peak_megabytes(task: IngestTask) -> float:
    async with in_child(partial(_peak_kib, task)) as items:
        return await anext(items) * 1024 / 1e6
