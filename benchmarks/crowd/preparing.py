"""Writes the backup that each provider's run starts from: a project with ingested videos and gold."""

import asyncio
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.crowd.behaviours import DraftTrack
from benchmarks.crowd.videos import LABELS, LabelledVideo
from benchmarks.crowd.workers import OVERLAP_SECONDS, save
from tests.support.rest_worker import Api, JobEditor, connect
from tests.support.server import Server, running

SEGMENT_SECONDS = 2


def prepare(backup: Path, work: list[LabelledVideo], gold: LabelledVideo) -> None:
    with running(backup.with_suffix("")) as server:
        server.operator().close()
        asyncio.run(_fill(server, work, gold))
        server.processes["api"].beside("backup", backup)


async def _fill(server: Server, work: list[LabelledVideo], gold: LabelledVideo) -> None:
    async with connect(server) as http:
        api = Api(http, server.token)
        labels = [{"id": label, "name": label} for label in LABELS]
        project = await api("POST", "projects", name="Simulated", labels=labels)
        for video in (*work, gold):
            uploaded = await api.upload(
                project["id"],
                video.path,
                name=video.name,
                segment_seconds=SEGMENT_SECONDS,
                overlap_seconds=OVERLAP_SECONDS,
            )
        segments = await api("GET", f"videos/{uploaded['id']}/segments")
        await asyncio.gather(*(_make_gold(api, gold, segment) for segment in segments))


async def _make_gold(api: Api, video: LabelledVideo, segment: Any) -> None:
    drafts = []
    for track in video.part(segment["first_frame"], segment["frames"]):
        drafts.append(draft := DraftTrack(track.label, track.path, np.random.default_rng(0)).follow())
        draft.keys = dict(zip(track.path.frames.tolist(), track.path.xyxy.tolist(), strict=True))
    editor = JobEditor(api, await api("POST", f"segments/{segment['id']}/job"))
    paths, _ = await save(editor, drafts)
    await editor.submit(paths)
    await editor.checked()
    if drafts:
        await api("PUT", f"segments/{segment['id']}/gold")
