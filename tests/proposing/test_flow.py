"""Proposals from real processes, real weights and the demo scene, seen in the browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from keytrack import formats
from keytrack.domain.metrics import idf1
from keytrack_tracker.demo.sample import DETECTIONS, write_sample
from keytrack_tracker.demo.scene import Scene
from tests.console.conftest import console  # noqa: F401
from tests.formats.samples import parsed
from tests.support.server import eventually, running, upload

PROJECT = {"labels": [{"name": name} for name in Scene.labels]}
CUT = {"segment_seconds": 2, "overlap_seconds": 0.3}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """Its first shot, which has 160 frames."""
    video = write_sample(Scene(480, 270, 250), tmp_path_factory.mktemp("sample"))
    return video, formats.read(video.with_name("truth.json"))[0]


def first_shot(tracks):
    return [track for track in tracks if track.last_frame < 160]


def paths_of(client, job):
    url = f"/api/jobs/{job['id']}/paths?wait=30"
    return eventually(lambda: not (paths := client.get(url).json())["pending"] and paths)


def submit(client, job):
    paths = paths_of(client, job)
    body = {"revision": paths["revision"], "paths": paths["current"]}
    client.post(f"/api/jobs/{job['id']}/submission", json=body).raise_for_status()
    assert client.get(f"/api/jobs/{job['id']}?wait=60").json()["state"] == "accepted"


def imported(operator, video, content, **options):
    sent = operator.post(f"/api/videos/{video['id']}/imports", params=options, content=content)
    url = f"/api/imports/{sent.raise_for_status().json()['id']}?wait=30"
    view = eventually(lambda: (view := operator.get(url).json())["state"] != "reading" and view)
    assert view["state"] == "ready", view["error"]
    return view


def exported(operator, video, **options):
    asked = operator.post(f"/api/videos/{video['id']}/exports", json={"format": "json", **options})
    url = f"/api/exports/{asked.raise_for_status().json()['id']}"
    assert operator.get(f"{url}?wait=60").json()["state"] == "ready"
    return parsed(operator.get(f"{url}/file").content).tracks


def test_a_detectors_file_becomes_tracks_that_two_workers_check(sample, tmp_path):
    file, truth = sample
    boxes = file.with_name(DETECTIONS).read_text() + "0,1,1,30,30,0.9,kite\n"

    with running(tmp_path, "services") as server:
        operator = server.operator()
        video, segments = upload(operator, file, PROJECT, last_frame=159, **CUT)
        view = imported(operator, video, boxes, use="detections", name="boxes.csv")
        assert view["segments"] == len(segments) >= 3 and "'kite'" in view["notes"][-1]
        assert exported(operator, video) == []

        invitation = operator.post(f"/api/projects/{video['project_id']}/invitations", json={}).json()
        joined = [{"invitation": invitation["secret"], "name": f"Simulated {n}"} for n in (1, 2)]
        workers = [
            server.client(server.client().post("/api/workers", json=each).json()["token"]) for each in joined
        ]
        jobs = [worker.post("/api/work").json() for worker in workers]
        assert workers[0].get(f"/api/jobs/{jobs[0]['id']}/detections").json()["rows"]

        track = max(jobs[0]["tracks"], key=lambda each: len(each["keys"]))
        (before,) = [
            each["boxes"] for each in paths_of(workers[0], jobs[0])["paths"] if each["track"] == track["id"]
        ]
        first, second = (key["frame"] for key in track["keys"][:2])
        track["keys"].append({"frame": first + 5, "box": [side + 3 for side in before[first + 5][:4]]})
        workers[0].patch(
            f"/api/jobs/{jobs[0]['id']}/tracks", json={"revision": 0, "put": [track]}
        ).raise_for_status()
        (after,) = [
            each["boxes"] for each in paths_of(workers[0], jobs[0])["paths"] if each["track"] == track["id"]
        ]
        moved = [frame for frame, box in enumerate(after) if box != before[frame]]
        assert len(moved) > 5 and first <= moved[0] and moved[-1] <= second < len(after) - 1

        for worker, job in zip(workers, jobs, strict=True):
            submit(worker, job)
        while (reply := workers[0].post("/api/work")).content:
            submit(workers[0], reply.json())
        result = exported(operator, video)
    assert idf1(first_shot(truth.tracks), result) > 0.85
    assert sum(len(track.keys) for track in result) == 1


def test_the_first_segment_teaches_a_detector_that_outlasts_a_kill(sample, console, tmp_path):  # noqa: F811
    pytest.importorskip("timm")
    file, truth = sample
    with running(tmp_path, env={"KEYTRACK_MODELS": "on", "KEYTRACK_LEARNING_EFFORT": "0.15"}) as server:
        operator = server.operator()
        video, segments = upload(
            operator, file, PROJECT | {"proposing": {"source": "learned"}}, last_frame=159, **CUT
        )
        url, taught = f"/api/projects/{video['project_id']}/proposals", segments[0]["frames"]
        imported(
            operator, video, file.with_name("truth.json").read_bytes(), use="finished", last_frame=taught - 1
        )
        eventually(lambda: operator.get(url).json()["activities"])
        server.kill()
        server.restart()

        console.sign_in(server.url)
        console.click("Test", "link")
        page = console.page
        page.goto(f"{server.url}/work#segment={segments[1]['id']}")
        expect(page.get_by_text("Learning from 1 finished segment")).to_be_visible()
        console.screenshot("waiting")
        expect(page.locator(".heading .name").first).to_be_visible(timeout=600_000)
        console.screenshot("arrived")

        eventually(lambda: not operator.get(url).json()["waiting_segments"])
        proposed = [each for each in exported(operator, video, proposals=True) if "unchecked" in each.label]
        submit(operator, operator.post(f"/api/segments/{segments[1]['id']}/job").json())
        eventually(lambda: operator.get(url).json()["detectors"][0]["score"])
        page.goto(f"{server.url}/#/projects/{video['project_id']}/proposals")
        expect(page.get_by_role("img", name="Score by finished segments")).to_be_visible()
        console.screenshot("proposals")
        console.submit_dialog("Withdraw", "Withdraw")
        expect(page.get_by_text("0 of")).to_be_visible()

    later = range(taught, 160)
    rest = [replace(each, path=each.path.within(later)) for each in first_shot(truth.tracks)]
    assert idf1(rest, [replace(each, label=each.label.split()[0]) for each in proposed]) > 0.5


def test_the_demo_opens_with_proposals(tmp_path):
    with running(tmp_path, command=("demo",)) as server:
        operator = server.operator()
        (project,) = operator.get("/api/projects").json()
        eventually(
            lambda: operator.get(f"/api/projects/{project['id']}/proposals").json()["proposed_segments"]
        )
        (video,) = operator.get(f"/api/projects/{project['id']}/videos").json()
        segments = operator.get(f"/api/videos/{video['id']}/segments").json()
        assert [(each["shot"], each["proposed_by"]) for each in segments] == [
            (0, DETECTIONS),
            (0, DETECTIONS),
            (1, None),
        ]
        assert len(operator.post(f"/api/segments/{segments[0]['id']}/job").json()["tracks"]) >= 3
