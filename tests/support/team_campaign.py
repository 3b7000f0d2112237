"""A team checks proposed tracks, and keeps going while the server's processes are killed and restarted.

Every segment is assigned and every edit waits for its paths, so the result does not depend on timing.
"""

import asyncio
import io
import json
from contextlib import asynccontextmanager
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np

from tests.support.faults import WORKERS, ensure_project, first_segments, first_video, once, segments_by_media
from tests.support.rest_worker import Api, JobEditor, connect, until
from tests.support.seen import count_changed

PROJECT = {
    "name": "Team",
    "labels": [{"name": "Vehicle"}],
    "rates": {"base_cents": 7, "object_cents": 3, "check_cents": 1},
    "crowd": {"budget_cents": 100_000, "redo_omissions": False},
    "proposing": {"source": "off"},
}
LEARNING = {"name": "Learning", "labels": [{"name": "Vehicle"}], "proposing": {"source": "off"}}
SEGMENTS = 6


class Results(NamedTuple):
    tracks: list[str]  # Of the export, without their ids.
    changed_boxes: int  # That only the export or only the submissions have.
    box_counts: set[int]  # By the export, the Data page and a split training set.


@asynccontextmanager
async def team_campaign(server, scene, pause=0.0):
    """Makes the projects and workers if there are none. Enter it before any fault, as `fault_campaign`."""
    server.operator().close()
    async with connect(server) as http:
        operator = Api(http, server.token, retry_pause=0.05)
        team, learning = [await ensure_project(operator, project) for project in (PROJECT, LEARNING)]
        url, workers = f"projects/{team}/workers", {}
        for number in range(len(await operator("GET", url)), WORKERS):
            await operator("POST", url, name=f"Simulated {number}")
        for worker in sorted(await operator("GET", url), key=lambda each: each["name"]):
            secret = (await operator("POST", f"workers/{worker['id']}/link"))["secret"]
            session = await operator("POST", "sessions/personal", secret=secret)
            workers[worker["id"]] = operator.with_token(session["token"])
        yield TeamCampaign(operator, (team, learning), workers, scene, pause)


class TeamCampaign:
    def __init__(self, operator, project_ids, workers, scene, pause):
        self._project_ids = project_ids
        self._team, self._learning = (f"projects/{id}" for id in project_ids)
        self.operator, self._workers, self._scene, self._pause = operator, workers, scene, pause
        self.earned, self.lost_edits = {}, 0
        self._seen = {}  # By segment id: the paths of its latest submission.

    async def ingest(self, file):
        seconds = self._scene.frames / 30 / SEGMENTS
        for id in self._project_ids:
            await self.operator.upload(id, file, segment_seconds=seconds, overlap_seconds=seconds / 5)

    async def check_and_pay(self):
        """Detections are linked, checked, commented on, sent back and corrected. Returns what is owed."""
        await self._import(self._team, self._mot(with_ids=False), use="detections")
        segments = await first_segments(self.operator, self._team)
        shares = {id: segments[number::WORKERS] for number, id in enumerate(self._workers)}
        for id, share in shares.items():
            ids = [segment["id"] for segment in share]
            await self.operator("POST", f"{self._team}/assigned", person_id=id, segment_ids=ids)
        await self.operator("POST", f"{self._team}/publication", action="publish", without_gold=True)
        await asyncio.gather(*(self._work(self._workers[id], share) for id, share in shares.items()))

        first, worker = segments[0], next(iter(self._workers.values()))
        await until(self._is_finished)
        comment = await self.operator("POST", f"segments/{first['id']}/comments", frame=0, text="Too tight.")
        await worker("PUT", f"comments/{comment['id']}/resolution")
        await once(self.operator("POST", f"segments/{first['id']}/send-back", note="Too tight."))
        await self._work(worker, [first])
        await until(self._is_finished)
        correction = await self.operator("POST", f"segments/{segments[2]['id']}/job")
        await self._check(self.operator, correction, segments[2])
        return (await self.operator("GET", f"{self._team}/crowd"))["totals"]["owed_cents"]

    async def results(self):
        file = json.loads(await self._export(await first_video(self.operator, self._team), format="json"))
        tracks = file["tracks"]
        await self.operator("POST", f"{self._team}/stats")

        async def counted():
            stats = await self.operator("GET", f"{self._team}/stats?wait=5")
            return not stats["uncounted_videos"] and stats

        (label,) = (await until(counted))["labels"]
        data_set = ZipFile(io.BytesIO(await self._export(self._team, format="coco", validation=0.2)))
        sides = [json.loads(data_set.read(name)) for name in data_set.namelist() if name.endswith(".json")]
        counts = {
            sum(len(track["path"]["frames"]) for track in tracks),
            label["boxes"],
            sum(len(side["annotations"]) for side in sides),
        }
        changed = count_changed(file, await first_segments(self.operator, self._team), self._seen)
        return Results(sorted(repr(track | {"id": 0}) for track in tracks), changed, counts)

    async def learn(self):
        """A detector learns from the first segment, and proposes the rest. Returns their proposed boxes."""
        first, *others = await first_segments(self.operator, self._learning)
        await self._import(
            self._learning, self._mot(with_ids=True), use="finished", last_frame=first["frames"] - 1
        )
        await self.operator("PATCH", self._learning, proposing={"source": "learned"})

        async def is_proposed():
            view = await self.proposing()
            assert not any(detector["error"] for detector in view["detectors"]), view
            return view["proposed_segments"] == len(others)

        await until(is_proposed)
        jobs = [await self.operator("POST", f"segments/{segment['id']}/job") for segment in others]
        return [sorted(repr(track["keys"]) for track in job["tracks"]) for job in jobs]

    async def proposing(self):
        return await self.operator("GET", f"{self._learning}/proposals")

    async def _work(self, worker, segments):
        by_media = await segments_by_media(self.operator, segments)
        for _ in segments:
            job = await until(lambda: worker("POST", "work"))
            job = await self._check(worker, job, by_media[await JobEditor(worker, job).media()])
            self.earned[job["id"]] = job["pay"]["cents"]

    async def _check(self, api, job, segment):
        """Accepts each track, after moving its first key frame by a pixel."""
        editor, tracks = JobEditor(api, job, wait=5), {each["id"]: each for each in job["tracks"]}
        assert tracks
        for id, track in tracks.items():
            key, *rest = track["keys"]
            moved = {"frame": key["frame"], "box": [round(side) + 1 for side in key["box"]]}
            tracks[id] = track | {"keys": [moved, *rest], "checked": True}
            await editor.save([tracks[id]])
            await asyncio.sleep(self._pause)
            self.lost_edits += (await api("GET", editor.path))["tracks"] != list(tracks.values())
            await editor.paths()
        await editor.submit(paths := await editor.paths())
        self._seen[segment["id"]] = paths["paths"]
        job = await editor.checked()
        assert job["state"] == "accepted"
        return job

    def _mot(self, with_ids):
        """The truth. As detections, it is on every third frame."""
        rows = [
            (frame + 1, truth.id if with_ids else -1, *box[:2], *(box[2:] - box[:2]))
            for truth in self._scene.truth()
            for frame, box in enumerate(truth.boxes)
            if np.isfinite(box).all() and (with_ids or frame % 3 == 0)
        ]
        return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()

    async def _import(self, project, content, **options):
        url = f"{await first_video(self.operator, project)}/imports"
        options |= {"name": "boxes.txt", "replace": True}
        view = (await self.operator.send("POST", url, params=options, content=content)).json()
        await self.operator.wait_until_ready(f"imports/{view['id']}")

    async def _export(self, of, **options):
        export = await self.operator("POST", f"{of}/exports", **options)
        view = await self.operator.wait_until_ready(f"exports/{export['id']}")
        assert (view["gaps"], view["lacks"]) == ([], []), view
        return (await self.operator.send("GET", f"exports/{export['id']}/file")).content

    async def _is_finished(self):
        status = await self.operator("GET", f"{self._team}/crowd")
        return status["finished"] == status["segments"] and not status["in_work"]
