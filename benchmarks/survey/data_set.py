"""The survey's files and database rows, at a scale of 1 or 10. All work in them is simulated.

Ids are plain, so that the table can name them: video `v7`, its segment `v7s2`, that one's job `v7j2`.
"""

from collections import defaultdict
from datetime import datetime
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
from sqlalchemy import Table, insert
from sqlmodel import SQLModel

from benchmarks.ingest.runs import repeat
from keytrack.domain.crowd import Crowd
from keytrack.domain.events import SegmentChanged
from keytrack.domain.labels import Label
from keytrack.domain.path_codec import path_to_bytes
from keytrack.domain.paths import straight_path
from keytrack.domain.pay import Rates, Terms
from keytrack.domain.tracks import Track
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.schema import METADATA
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.money import LedgerEntry, Payment
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack_stitcher.service import stitch
from keytrack_tracker.ingest.previews import write_previews
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.proxy import Proxy
from tests.support.rows import put_bytes
from tests.videos import draw, square

FRAMES, STRIDE, OBJECTS = 300, 270, 10
# At a scale of 1.
VIDEOS, SEGMENTS_EACH, WORKERS, LABELS, CLIPS, SECONDS, JOB_TRACKS, MEGABYTES = 100, 30, 50, 10, 10, 60, 5, 20
RATES = Rates(base_cents=50)
TERMS, PROXY = Terms(rates=RATES), "shared/proxy.mp4"


def job_tracks(count: int) -> list[dict]:
    """Each follows the square for two seconds."""
    return [
        {
            "id": f"t{n}",
            "label": "person",
            "keys": [{"frame": frame, "box": square(frame)} for frame in (n, n + 60)],
            "outside": [{"frame": n + 61, "value": True}],
        }
        for n in range(count)
    ]


def write_files(folder: Path, scale: int) -> None:
    """`clip.mp4`, all its boxes in `truth.txt` and in `parts/`, a few in `keys.txt`, and `noise.mp4`."""
    write_video(folder / "proxy.mp4", map(draw, range(FRAMES)))
    repeat(folder / "proxy.mp4", SECONDS * scale, folder / "clip.mp4")
    frames = np.arange(30 * SECONDS * scale)
    lane, frame = (grid.ravel() for grid in np.meshgrid(np.arange(OBJECTS), frames))
    sway = 6 * np.sin(frame / 50 + lane)
    corner = (30 * (lane % 5) + 8 + sway, 45 * (lane // 5) + 8 + sway)
    truth = np.column_stack([frame + 1, 1 + lane + OBJECTS * ((frame + 97 * lane) // 1000), *corner])

    def write(name: str, rows: np.ndarray, side: int = 16) -> None:
        np.savetxt(folder / name, rows, f"%d,%d,%.2f,%.2f,{side},{side},1,1,1")

    write("truth.txt", truth)
    write(
        "keys.txt",
        np.array(
            [(f + 1, 1 + f // FRAMES, *square(f % FRAMES)[:2]) for f in frames[::30] if f % FRAMES <= 90]
        ),
        side=19,
    )
    (folder / "parts").mkdir()
    for first in frames[:-30:STRIDE]:
        last = min(first + FRAMES, len(frames)) - 1
        write(f"parts/{first}-{last}.txt", truth[OBJECTS * first : OBJECTS * (last + 1)])
    (folder / "noise.mp4").write_bytes(b"not video " * (MEGABYTES * scale * 10**5))


class _Rows:
    """As plain values, since making a model of each would take most of the survey's time."""

    def __init__(self) -> None:
        self.tables: dict[Table, list[dict]] = defaultdict(list)
        self._defaults = cache(lambda model: dict(model()))

    def add(self, model: type[SQLModel], **values: object) -> dict:
        times = {name: now() for name, value in self._defaults(model).items() if isinstance(value, datetime)}
        self.tables[model.__table__].append(row := self._defaults(model) | times | values)
        return row

    def add_video(self, project: str, name: str, segments: int) -> list[dict]:
        """Returns its jobs."""
        stored = {"source_key": PROXY, "size": 1, "sha256": name, "published": True}
        size = {"width": 160, "height": 96, "rate": 30, "frames": STRIDE * (segments - 1) + FRAMES}
        self.add(Video, id=name, project_id=project, name=f"{name}.mp4", **stored)
        self.add(Ingest, video_id=name, state="ready", progress=1, **size)
        jobs = []
        for n in range(segments):
            place = {"number": n, "shot": 0, "first_frame": STRIDE * n, "frames": FRAMES}
            times = ((np.arange(FRAMES) + STRIDE * n) / 30).tobytes()
            self.add(Segment, id=f"{name}s{n}", video_id=name, timestamps=times, proxy_key=PROXY, **place)
            jobs.append(self.add(Job, id=f"{name}j{n}", project_id=project, segment_id=f"{name}s{n}"))
        return jobs

    def finish(self, job: dict, worker: str, tracks: list[dict]) -> None:
        """Its submission and its payment get the job's id."""
        name, amount = job["id"], {"project_id": job["project_id"], "cents": RATES.base_cents, "fee_cents": 0}
        job |= {"state": "accepted", "settled": True, "holder_id": worker, "terms": TERMS}
        job |= {"submission_id": name, "leased_at": now(), "seconds": 600}
        self.add(Submission, id=name, job_id=name, revision=1)
        self.add(CurrentSubmission, segment_id=job["segment_id"], submission_id=name)
        whose = {"job_id": name, "account_id": worker, "provider": "direct"}
        self.add(Payment, id=name, share="reward", state="due", **whose, **amount)
        self.add(LedgerEntry, payment_id=name, event="owed", **amount)
        for track in tracks:
            self.add(SubmittedTrack, submission_id=name, **track)


def _submitted_track(n: int) -> dict:
    track = Track(id=str(n), label="person", keys=[{"frame": 0, "box": (15 * n, 70, 15 * n + 12, 90)}])
    path = path_to_bytes(straight_path(track, FRAMES))
    return {"id": track.id, "position": n, "track": track, "path": path, "tracker_version": "straight"}


async def fill(context: Context, folder: Path, scale: int) -> None:
    """`streets` is half done and owed for, `clips` is done and stitched, and `own0` to `own3` are empty."""
    proxy = folder / "proxy.mp4"
    stills = zip(("first.jpg", "last.jpg"), write_previews(proxy, Proxy(proxy).info), strict=True)
    for name, file in (("proxy.mp4", proxy), *stills):
        await put_bytes(context, f"shared/{name}", file.read_bytes())

    names = ["person", *(f"thing{n}" for n in range(1, LABELS * scale))]
    terms = {
        "labels": tuple(Label(id=name, name=name) for name in names),
        "without_gold": True,
        "rates": RATES,
    }
    rows, workers = _Rows(), [f"w{n}" for n in range(WORKERS * scale)]
    for name in ("streets", "clips", *(f"own{n}" for n in range(4))):
        rows.add(Project, id=name, name=name, crowd=Crowd(budget_cents=10**8), **terms)
    for name, project in (dict.fromkeys(workers, "streets") | {"clipper": "clips"}).items():
        rows.add(Account, id=name, role="worker", name=f"Simulated {name}", project_id=project)
    turns, tracks = cycle(workers), [_submitted_track(n) for n in range(OBJECTS)]
    for v in range(VIDEOS * scale):
        for job in rows.add_video("streets", f"v{v}", SEGMENTS_EACH):
            if v % 2:
                rows.finish(job, next(turns), [])
    for c in range(CLIPS * scale):
        rows.finish(*rows.add_video("clips", f"c{c}", 1), "clipper", tracks)
    async with context.db.write() as transaction:
        for table in filter(rows.tables.get, METADATA.sorted_tables):
            await transaction.exec(insert(table), params=rows.tables[table])
        await transaction.commit()
    for c in range(CLIPS * scale):
        await stitch(context, SegmentChanged(video_id=f"c{c}", segment_id=f"c{c}s0"))
