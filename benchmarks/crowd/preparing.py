"""The project as every provider finds it: the videos cut, and the gold made."""

import asyncio
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from benchmarks.crowd.behaviours import Sketch
from benchmarks.crowd.entry_points import Api
from benchmarks.crowd.videos import LABELS, Film
from benchmarks.crowd.workers import OVERLAP_SECONDS, checked, save, submit
from tests.support.server import Server, running

SEGMENT_SECONDS = 2


def prepare(backup: Path, work: list[Film], gold: Film) -> None:
    with running(backup.with_suffix("")) as server:
        server.operator().close()
        asyncio.run(_fill(server, work, gold))
        server.processes["api"].beside("backup", backup)


async def _fill(server: Server, work: list[Film], gold: Film) -> None:
    async with httpx.AsyncClient(base_url=server.url, timeout=300, trust_env=False) as http:
        api = Api(http, server.token)
        labels = [{"id": label, "name": label} for label in LABELS]
        project = await api("POST", "projects", name="Simulated", labels=labels)
        for film in (*work, gold):
            video_id = await _upload(api, project["id"], film)
        segments = await api("GET", f"videos/{video_id}/segments")
        await asyncio.gather(*(_make_gold(api, gold, segment) for segment in segments))


async def _upload(api: Api, project_id: str, film: Film) -> str:
    options = {"name": film.name, "segment_seconds": SEGMENT_SECONDS, "overlap_seconds": OVERLAP_SECONDS}
    url = f"projects/{project_id}/videos"
    video = (await api.send("POST", url, params=options, content=film.path.read_bytes())).json()
    while video["state"] != "ready":
        assert video["state"] != "failed", video["error"]
        video = await api("GET", f"videos/{video['id']}?wait=30")
    return str(video["id"])


async def _make_gold(api: Api, film: Film, segment: Any) -> None:
    sketches = []
    for track in film.part(segment["first_frame"], segment["frames"]):
        sketches.append(sketch := Sketch(track.label, track.path, np.random.default_rng(0)).follow())
        sketch.keys = dict(zip(track.path.frames.tolist(), track.path.xyxy.tolist(), strict=True))
    job, current, _ = await save(api, await api("POST", f"segments/{segment['id']}/job"), sketches)
    await checked(api, await submit(api, job, current))
    if sketches:
        await api("PUT", f"segments/{segment['id']}/gold")
