"""Real 720p segments, as many as are wanted, without ingesting each."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.tracker.clips import load_clips
from keytrack.domain.proposing import Proposing
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from keytrack_tracker.video.encoder import Encoder, write_mp4
from keytrack_tracker.video.reader import open_source
from tests.support.rows import LABELS, add, add_segments, add_video

FRAMES, GAP = 300, 40


class SampleSegment(NamedTuple):
    clip: Path
    proxy: Path
    keys: list[tuple[int, list[float]]]


def encode_samples(folder: Path) -> list[SampleSegment]:
    """The first segment of each clip that is 1280 wide and has room for three key frames."""
    found = []
    for clip, (run, *_) in load_clips().items():
        source, frames = open_source(clip), min(len(run.boxes), FRAMES)
        if source.info.width == 1280 and frames > 2 * GAP:
            encoder, size, proxy = Encoder(source.info), (1280, source.info.height), folder / clip.parent.name
            pictures = source.frames(run.first, run.first + frames)
            coded = [each for picture in pictures for each in encoder.add(picture.encodable(size))]
            write_mp4(proxy, source.info, coded + encoder.finish())
            found.append(
                SampleSegment(clip, proxy, [(n, run.boxes[n].tolist()) for n in range(0, frames, GAP)])
            )
    return found


async def add_copies(settings: Settings, samples: list[SampleSegment]) -> list[str]:
    """Segment ids. The tracker cannot tell that two segments have the same pixels."""
    ids = []
    async with open_context(settings) as context:
        project = await add(context, Project(name="Load", labels=LABELS, proposing=Proposing(source="off")))
        for each in samples:
            info = open_source(each.proxy).info
            spans, video = [(0, info.frames_hint, 0)], await add_video(context, project_id=project.id)
            [segment] = await add_segments(
                context, video, spans, info.width, info.height, proxy=each.proxy.read_bytes()
            )
            ids.append(segment.id)
    return ids
