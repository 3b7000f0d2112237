"""Every feature, how its cost may grow, and how each interface does it. A part's features run in order."""

import time
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.survey.data_set import JOB_TRACKS, job_tracks
from benchmarks.survey.interfaces import Session
from keytrack.client import Client, pages
from keytrack.client import models as m
from keytrack.formats import WRITTEN
from tests.support.server import annotate


class Growth(NamedTuple):
    """How many times the time and the memory a job needs for ten times the input."""

    time: int
    memory: int
    megabytes: int = 0  # A fixed extra that only large inputs need.


FLAT, STREAM, WHOLE = Growth(1, 1), Growth(10, 1), Growth(10, 10)
EXPORT = Growth(10, 1, megabytes=100)  # Only a large one gets a process of its own.


class Feature(NamedTuple):
    name: str
    growth: Growth
    rest: str | tuple | Callable[[Session], object] | None = None
    client: Callable[[Client, Session], object] | None = None
    command: str | None = None
    browser: str | None = None
    repeatable: bool = False


def _read(name: str, growth: Growth, path: str | None, *others) -> Feature:
    return Feature(name, growth, path and f"GET {path}", *others, repeatable=True)


def _count_data(session: Session) -> None:
    session.call("POST projects/clips/stats")
    assert not session.call("GET projects/clips/stats?wait=60")["uncounted_videos"]


def _take_job(session: Session) -> None:
    invitation = session.call("POST projects/streets/invitations", {})["secret"]
    token = session.call("POST workers", {"invitation": invitation, "name": "Simulated"})["token"]
    assert session.call("POST work", headers={"Authorization": f"Bearer {token}"})["id"]


def _take_job_in_python(client: Client, session: Session) -> None:
    invitation = client.create_invitation("streets", m.NewInvitation()).secret
    with Client(client.server, client.join(m.Join(invitation=invitation, name="Simulated")).token) as worker:
        assert worker.take_work()


def _annotate(session: Session) -> None:
    annotate(session.http, session.call("POST segments/v20s{n}/job"), job_tracks(JOB_TRACKS * session.scale))


def _annotate_in_python(client: Client, session: Session) -> None:
    job = client.open_segment_job(f"v20s{session.n}")
    client.save(job.id, m.Save(revision=0, put=job_tracks(JOB_TRACKS * session.scale)))
    client.submit(job.id, m.Submit(revision=1, paths=client.show_paths(job.id, wait=60).current))
    assert client.show_job(job.id, wait=60).state == "accepted"


def _mark_paid(session: Session) -> None:
    """Marks the payout as paid, and waits until the ledger shows that."""
    session.call(f"POST payouts/{session.call('GET projects/streets/payouts')[0]['id']}/paid")
    while session.call("GET projects/streets/crowd")["totals"]["owed_cents"] > 1000:
        time.sleep(0.25)


def _await_proposals(session: Session) -> None:
    while not all(segment["proposed_by"] for segment in session.call("GET videos/{video}/segments")):
        time.sleep(0.25)


def _import_detections(session: Session) -> None:
    session.follow("POST videos/{video}/imports?use=detections&label=1=person", "imports", file="truth.txt")
    _await_proposals(session)


def _import_detections_in_python(client: Client, session: Session) -> None:
    with (session.folder / "truth.txt").open("rb") as file:
        client.wait_for_import(
            client.create_import(session.video, file, use="detections", label=["1=person"])
        )
    _await_proposals(session)


def _export(owner: str, **wanted: object) -> Callable[[Session], object]:
    return lambda d: d.call(f"GET exports/{d.follow(f'POST {owner}/exports', 'exports', wanted)['id']}/file")


def _fetch(client: Client, session: Session, begun: m.ExportView) -> None:
    client.download_export(client.wait_for_export(begun).id).save(session.folder)


def _format(name: str) -> Feature:
    """A data set gets a picture a second."""
    is_data_set = name in ("yolo", "voc")
    options = {"every": 30, "pictures": True} if is_data_set else {}
    return Feature(f"export {name}", EXPORT, _export("videos/{video}", format=name, **options))


STREETS, VIDEO, OWN = "/#/projects/streets", "/#/videos/{video}", "-p own{n}"

# fmt: off
PARTS = {
    "lists": [
        _read("projects", FLAT, "projects", lambda c, d: c.list_projects(), "projects", "/ | see streets"),
        _read("videos", WHOLE, "projects/streets/videos", lambda c, d: c.list_videos("streets"),
              "videos -p streets", f"{STREETS} | see v9.mp4 | settle"),
        _read("progress", WHOLE, "projects/streets/crowd", lambda c, d: c.show_crowd("streets"),
              "status -p streets"),
        _read("a video's segments", FLAT, "videos/v7/segments", lambda c, d: list(c.segments("v7")),
              "segments v7.mp4 -p streets", "/#/videos/v7 | see 'Simulated w' | settle"),
        _read("workers", WHOLE, "projects/streets/workers", lambda c, d: c.list_workers("streets"),
              "workers -p streets", f"{STREETS}/workers | see 'Simulated w' | settle"),
        _read("a page of jobs", FLAT, "projects/streets/jobs", lambda c, d: c.find_jobs("streets"),
              "jobs --limit 100 -p streets"),
        _read("the jobs with a frame", FLAT, "projects/streets/jobs?video_id=v7&frame=5000",
              lambda c, d: c.find_jobs("streets", video_id="v7", frame=5000),
              "jobs --video v7.mp4 --frame 5000 -p streets"),
        _read("all jobs", WHOLE, None, lambda c, d: list(c.jobs("streets")), "jobs -p streets"),
        _read("a page of payments", FLAT, "projects/streets/payments",
              lambda c, d: c.list_payments("streets"), "pay --limit 100 -p streets"),
        _read("a page of the ledger", FLAT, "projects/streets/ledger", lambda c, d: c.show_ledger("streets"),
              "pay ledger --limit 100 -p streets", f"{STREETS}/money | see 'Simulated w'"),
        _read("the whole ledger", WHOLE, None, lambda c, d: list(pages(c.show_ledger, "streets")),
              "pay ledger -p streets"),
        _read("a worker's sample", FLAT, "workers/clipper/samples", lambda c, d: c.sample_worker("clipper"),
              "sample clipper -o sheet.jpg -p clips", "/#/projects/clips/workers | push Sample | settle"),
        _read("proposals", WHOLE, "projects/streets/proposals", lambda c, d: c.show_proposals("streets"),
              "proposals -p streets", f"{STREETS}/proposals | settle"),
        _read("people's figures", WHOLE, "projects/streets/figures", lambda c, d: c.show_figures("streets"),
              "figures -p streets", f"{STREETS}/people | settle"),
        Feature("count the data", WHOLE, _count_data,
                lambda c, d: (c.count_videos("clips"), c.show_stats("clips", wait=60)), "stats -p clips",
                "/#/projects/clips/data | see person | settle"),
        _read("team and tokens", FLAT, "team", lambda c, d: c.list_team(), "tokens", "/#/team | see admin"),
    ],
    "crowd": [
        Feature("change labels or settings", WHOLE, ("PATCH projects/streets", {"least_box": 1}),
                lambda c, d: c.change_project("streets", m.ProjectChange(least_box=2)),
                "projects label boat -p streets", f"{STREETS}/labels | push 'Save labels' | see Saved"),
        Feature("withdraw, publish", WHOLE, ("POST projects/streets/publication", {"action": "withdraw"}),
                lambda c, d: c.change_publication("streets", m.Publication(action="pilot")),
                "publish -p streets",
                f"{STREETS} | push Publish | tick without_gold | push Publish | settle"),
        Feature("join, and take a job", FLAT, _take_job, _take_job_in_python, "invite -p streets"),
        Feature("annotate a segment", WHOLE, _annotate, _annotate_in_python, None,
                "/work#segment=v20s0 | wait_until_still | add_object"),
        Feature("make gold", FLAT, ("PUT segments/v20s0/gold", {}),
                lambda c, d: c.make_gold("v20s1", m.NewGold()), "gold add v20.mp4@0 -p streets"),
        _read("gold", FLAT, "projects/streets/gold", lambda c, d: c.list_gold("streets"), "gold -p streets",
              f"{STREETS}/gold | see v20.mp4"),
        Feature("exclude a segment", FLAT, ("PATCH segments/v22s0", {"excluded": True}),
                lambda c, d: c.change_segment("v22s1", m.SegmentChange(excluded=True)),
                "segments exclude v22.mp4@600 -p streets",
                "/#/videos/v22 | choose 'Use of segment 4' Excluded | settle"),
        Feature("send work back", FLAT, ("POST segments/v23s0/send-back", {"note": "Again"}),
                lambda c, d: c.send_back("v23s1", m.SendBack(note="Again")),
                "review send-back v23.mp4@600 Again -p streets"),
        Feature("assign a video", FLAT,
                ("POST projects/streets/assigned", {"person_id": "w1", "video_id": "v30"}),
                lambda c, d: c.assign("streets", m.Assign(person_id="w2", video_id="v32")),
                "assign admin v34.mp4 -p streets"),
        _read("assigned work", FLAT, "projects/streets/assigned", lambda c, d: c.list_assigned("streets"),
              "assigned -p streets"),
        Feature("comment", FLAT, ("POST segments/v27s0/comments", {"frame": 5, "text": "Loose"}),
                lambda c, d: c.add_comment("v27s0", m.NewComment(frame=6, text="Loose")),
                "comments add v27.mp4@7 Loose -p streets"),
        Feature("extra pay", FLAT, ("PUT jobs/v25j0/extra", {"cents": 5}),
                lambda c, d: c.pay_extra("v25j1", m.Extra(cents=5)), "pay extra v25j2 --cents 5 -y"),
        Feature("payout", WHOLE,
                lambda d: d.call(f"GET payouts/{d.call('POST projects/streets/payouts')['id']}/csv"),
                lambda c, d: c.download_payout(c.list_payouts("streets")[0].id).read(),
                "pay payout -p streets", f"{STREETS}/money | save 'Download CSV'"),
        Feature("mark it as paid", STREAM, _mark_paid),
        Feature("block a worker", FLAT, "POST workers/w40/block", lambda c, d: c.block_worker("w41"),
                "block w42 -y -p streets", f"{STREETS}/workers | push Block Block | settle"),
        Feature("webhook", FLAT, lambda d: d.call(f"POST webhooks/{d.webhook}/test"),
                lambda c, d: c.try_webhook(d.webhook), "webhooks test {webhook}"),
    ],
    "transfer": [
        Feature("send a file", STREAM,
                lambda d: d.call("POST projects/own0/videos?name=a",
                                 content=(d.folder / "noise.mp4").open("rb")),
                lambda c, d: c.add_video("own1", d.folder / "noise.mp4"), f"add noise.mp4 --no-wait {OWN}",
                "/#/projects/own3 | give noise.mp4 | see 'is not a video'"),
        Feature("add a video", STREAM,
                lambda d: d.follow("POST projects/own0/videos?name=clip.mp4", "videos", file="clip.mp4"),
                lambda c, d: list(c.follow_cutting(c.add_video("own1", d.folder / "clip.mp4"))),
                f"add clip.mp4 {OWN}", "/#/projects/own3 | give clip.mp4 | see 'segments finished'"),
        Feature("import detections", WHOLE, _import_detections, _import_detections_in_python,
                f"import clip.mp4 truth.txt --as detections --label 1=person {OWN}"),
        Feature("import", WHOLE,
                lambda d: d.follow("POST videos/{video}/imports?use=finished&label=1=person", "imports",
                                   file="truth.txt"),
                lambda c, d: c.wait_for_import(c.create_import(
                    d.video, (d.folder / "truth.txt").open("rb"), use="finished", label=["1=person"])),
                f"import clip.mp4 truth.txt --as finished --label 1=person {OWN}",
                f"{VIDEO} | push 'Import a file' | give truth.txt | choose use finished"
                " | type labels 1=person | push Import | see truth.txt | see tracks,"),
        Feature("export mot", EXPORT, _export("videos/{video}", format="mot"),
                lambda c, d: _fetch(c, d, c.create_export(d.video, m.NewExport(format="mot"))),
                f"export clip.mp4 --to mot {OWN}", f"{VIDEO} | save 'Download tracks'"),
        *(_format(name) for name in WRITTEN if name != "mot"),
        Feature("export a project", EXPORT, _export("projects/clips", format="coco"),
                lambda c, d: _fetch(c, d, c.create_project_export("clips", m.NewExport(format="coco"))),
                "export --to coco -p clips",
                "/#/projects/clips/export | choose Format coco | save 'Download tracks'"),
        _read("review", FLAT, "videos/{video}/doubts", lambda c, d: c.list_doubts(d.video),
              f"review clip.mp4 {OWN}", f"{VIDEO}/review/1000 | wait_until_still"),
        Feature("split a track", FLAT, ("POST videos/{video}/splits", {"track": 1, "segment": 1}),
                lambda c, d: c.split_track(d.video, m.NewSplit(track=1, segment=1)),
                f"review split clip.mp4@300 1 {OWN}"),
        Feature("relabel a track", STREAM, command=f"relabel clip.mp4 2 thing1 {OWN}"),
        Feature("delete a video", STREAM, "DELETE videos/{video}?discard_work=true",
                lambda c, d: c.delete_video(d.video, discard_work=True), f"delete clip.mp4 -y {OWN}",
                f"{VIDEO} | push 'Delete video' | tick discard | push Delete | see 'Add videos'"),
    ],
    "files": [
        Feature(name, growth, command=line)
        for name, growth, line in (
            ("track", STREAM, "track clip.mp4 keys.txt -o tracked.txt"),
            ("propose", WHOLE, "propose clip.mp4 --detections truth.txt -o proposed.txt"),
            ("suggest", STREAM, "suggest clip.mp4 keys.txt"),
            ("evaluate", STREAM, "evaluate clip.mp4 tracked.txt --interval 40"),
            ("frames", STREAM, "frames clip.mp4 -o frames"),
            ("convert", WHOLE, "convert truth.txt -o truth.xml --to cvat"),
            ("convert back", WHOLE, "convert truth.xml -o again.json --to coco"),
            ("convert to pictures", WHOLE, "convert truth.txt -o set --to yolo --every 30 --video clip.mp4"),
            ("stitch", WHOLE, "stitch {parts} -o stitched.txt"),
            ("grade", WHOLE, "grade truth.txt stitched.txt"),
        )
    ],
    "installation": [
        Feature("link", FLAT, command="link", repeatable=True),
        Feature("backup", STREAM, command="backup backup.zip"),
        Feature("restore", STREAM, command="restore backup.zip --data restored"),
    ],
}
# fmt: on
