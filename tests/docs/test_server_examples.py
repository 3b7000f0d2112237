"""The examples that start or call a server. Each test is named after its page."""

import json
import re
import sys
from functools import partial
from zipfile import ZipFile

import httpx
import pytest

from tests.docs.conftest import FRAMES, TRUTH, mot, read_mot
from tests.docs.pages import ROOT, blocks_of
from tests.support import tiers
from tests.support.gateway import track
from tests.support.receiver import receiver
from tests.support.server import NAME, PASSWORD, PLAIN_HTTP, Server, annotate, eventually, running

FINISHED = "keytrack import {} truth.txt --as finished --label 1=Person"


@pytest.fixture(autouse=True)
def own_processes():
    tiers.needs_another_process()


@pytest.fixture
def server(request, tmp_path):
    """It runs on the data folder that the page's commands look in."""
    with running(tmp_path, env=getattr(request, "param", {})) as started:
        started.operator()
        yield started


def with_settings(**settings):
    return pytest.mark.parametrize("server", [settings], indirect=True, ids=["served"])


def add_videos(page, *names):
    page.shell(f"keytrack projects create Streets Person Car; keytrack add {' '.join(names)}")


def ask(page, command):
    return json.loads(page.shell(f"keytrack {command} --json"))


def do_a_job(server, link):
    """The worker with this personal link takes a job in a video of one segment, and boxes its objects."""
    secret = link.strip().rsplit("=", 1)[1]
    token = server.client().post("/api/sessions/personal", json={"secret": secret}).json()["token"]
    worker = server.client(token)
    job = eventually(lambda: (reply := worker.post("/api/work")).content and reply.json())
    frames = (*range(0, job["frames"] - 1, 10), job["frames"] - 1)
    keys = [[(frame, boxes[frame].tolist()) for frame in frames] for boxes in TRUTH]
    annotate(worker, job, [track(str(number), "person", each) for number, each in enumerate(keys)])
    return job


def test_readme(page):
    with page.serving("keytrack annotate") as process:
        process.printed(r"http://\S+/work")
        page.shell(FINISHED.format("street.mp4") + " --replace")
        page.run()
    assert len(list((page.folder / "dataset").rglob("*.jpg"))) == FRAMES


def test_working(page):
    with page.serving("keytrack annotate") as process:
        process.printed(r"http://\S+/work")
        assert [label["name"] for label in ask(page, "projects show")["labels"]] == ["Person", "Car"]


def test_running(page):
    with page.serving("keytrack annotate", filling={"VIDEO": "street.mp4"}) as process:
        process.printed(r"http://\S+/work")
        page.run("keytrack backup", "keytrack restore")
    page.env["KEYTRACK_DATA"] = "elsewhere"
    with page.serving("KEYTRACK_PUBLIC_URL") as process:
        process.printed("http://office-pc:8000")
        assert [video["name"] for video in ask(page, "videos")] == ["street.mp4"]
    with page.serving("~/keytrack/bin/keytrack serve", filling={"~/keytrack/bin/": ""}) as process:
        assert httpx.get(f"{Server({'api': process}).url}/healthz", **PLAIN_HTTP).is_success


def test_operating(page, server):
    page.run("keytrack projects create", "keytrack add")
    assert "/work#" in page.run("keytrack edit")
    page.shell(FINISHED.format("crossing.mp4"))
    page.run("keytrack export")
    assert sum(name.endswith(".jpg") for name in ZipFile(page.folder / "training.zip").namelist()) == 64

    page.shell("keytrack add harbour.mp4")
    (page.folder / "rules.txt").write_text("Box the feet too.")
    page.run("keytrack projects set", "keytrack gold", "keytrack pilot")
    assert do_a_job(server, page.run("keytrack invite"))["instructions"] == "Box the feet too."
    eventually(lambda: ask(page, "status")["totals"]["owed_cents"])
    page.run("keytrack review", "keytrack pay", "keytrack failures")
    assert re.search(r'"Ann",.*"0\.25"', (page.folder / "owed.csv").read_text())

    page.shell("keytrack add street.mp4 --frames 0-99; keytrack videos set street.0-99.mp4 name=street.mp4")
    (page.folder / "dump.txt").write_text("".join(f'0 9 9 45 81 {n} 0 0 1 "Car"\n' for n in range(100)))
    page.run()
    assert 'xbr="45.00" ybr="81.00"' in (page.folder / "tracks.xml").read_text()


@with_settings(KEYTRACK_PRIVATE_NETWORKS="127.0.0.1")
def test_command_line(page, server):
    page.shell("keytrack projects create Streets Person")
    with receiver() as hook:
        page.run("keytrack webhooks add", filling={"URL": hook.url})
    assert page.run("keytrack tokens", "keytrack projects").startswith("kt_")
    del page.env["KEYTRACK_DATA"]
    page.run(filling={"URL": f"{server.url} --name {NAME} <<< '{PASSWORD}'"})
    assert [project["name"] for project in ask(page, "projects")] == ["Streets"]


def test_video(page, server):
    page.shell("keytrack projects create Streets Person")
    page.run(filling={"VIDEO": "harbour.mp4", "DIR": "pictures"})
    assert [video["name"] for video in ask(page, "videos")] == ["crossing.mp4"]
    assert sorted((page.folder / "pictures").iterdir())[-1].name == "000089.jpg"


def test_import(page, server):
    page.shell("keytrack projects create Streets Person; keytrack add clip.mp4")
    (page.folder / "model.txt").write_text(mot(range(FRAMES)))
    (page.folder / "runs/detect/predict").mkdir(parents=True)
    (page.folder / "det.txt").rename(page.folder / "runs/detect/predict/clip.txt")
    page.run("keytrack import ")
    first, _ = sorted(ask(page, "imports clip.mp4"), key=lambda view: view["created_at"])
    page.run(filling={"ID": first["id"]})
    assert [view["use"] for view in ask(page, "imports clip.mp4")] == ["detections"]


def test_export(page, server):
    add_videos(page, "clip.mp4")
    page.shell(FINISHED.format("clip.mp4"))
    page.run()
    assert read_mot(page.folder / "gt.txt") == pytest.approx(read_mot(page.folder / "truth.txt"), abs=0.01)
    assert len(list((page.folder / "dataset").rglob("*.jpg"))) == FRAMES // 10


def test_data(page, server):
    add_videos(page, "night.mp4")
    page.shell(FINISHED.format("night.mp4"))
    page.run("keytrack relabel", filling={"VIDEO TRACK LABEL": "night.mp4 3 Car"})
    page.run()
    assert [label["boxes"] for label in ask(page, "stats")["labels"]] == [2 * FRAMES, FRAMES]
    assert 0 < len(list(page.folder.glob("dataset/images/test/*.jpg"))) < FRAMES
    assert len(list((page.folder / "coco-set").rglob("*.jpg"))) == FRAMES


@with_settings(KEYTRACK_MODELS="on")
def test_proposals(page, server):
    page.shell("keytrack projects create Streets vehicle; keytrack projects set source=off")
    page.shell("keytrack add street.mp4")
    (page.folder / "det.txt").rename(page.folder / "boxes.csv")
    page.run("keytrack import", "keytrack export")
    (file,) = page.folder.glob("*unchecked*")
    assert b"vehicle (unchecked)" in ZipFile(file).read("street.json")
    page.shell("keytrack import street.mp4 truth.txt --as finished --label 1=vehicle --frames 0-299")
    page.run(filling={"NAME": "facebook/detr-resnet-50"})
    assert ask(page, "projects show")["proposing"]["label_classes"] == {"vehicle": ["car", "bus"]}


def test_team(page, server):
    add_videos(page, "harbour.mp4", "street.mp4")
    page.shell("keytrack invite --name Bo")
    page.run("keytrack invite", "keytrack assign", "keytrack unassign")
    assigned = server.operator().get(f"/api/projects/{ask(page, 'projects show')['id']}/assigned").json()
    assert [(each["video_name"], each["name"]) for each in assigned] == [("street.mp4", "Bo")]
    page.shell(FINISHED.format("street.mp4"))
    (interns,) = (each["id"] for each in ask(page, "invitations") if each["note"] == "Interns")
    page.run(filling={"ID": interns})
    assert "Include the feet." in page.shell("keytrack comments")


def test_crowd(page, server):
    add_videos(page, "harbour.mp4")
    page.shell("keytrack projects set base_cents=10 budget_cents=1000; keytrack publish --without-gold")
    job = do_a_job(server, page.shell("keytrack invite --name Ann"))
    names = {"NAME": "Ann", "JOB": job["id"], "TRUTH CANDIDATE": "truth.txt truth.txt"}
    run = partial(page.run, filling=names)
    run("keytrack pay")
    run()
    assert ask(page, "status")["totals"]["owed_cents"] == 10 + 50
    assert ask(page, "projects show")["crowd"]["redo_omissions"] is False


@with_settings(KEYTRACK_PUBLIC_URL="https://keytrack.example")
def test_markets(page, server):
    page.shell("keytrack projects create Streets Person; keytrack projects set base_cents=9 budget_cents=99")
    page.run()
    assert ask(page, "projects show")["crowd"]["market"] == "prolific"


def test_rest(page, server):
    page.left = ["\n".join(page.left)]  # Each uses the variables of the one before.
    assert page.run(filling={"http://127.0.0.1:8000": server.url}).split() == [
        *('"ready"', "1", '"checking"', "[]")
    ]
    assert read_mot(page.folder / "tracks.txt")[0, :6].tolist() == [1, 1, 499, 158, 31, 75]

    (page.folder / "boats.txt").write_text(mot(range(FRAMES)))
    (page.folder / "example.py").write_text(*blocks_of(ROOT / "docs/rest.md", "python"))
    page.shell(f"'{sys.executable}' example.py")
    assert any(name.endswith(".json") for name in ZipFile(page.folder / "harbour.zip").namelist())


def test_webhooks(page):
    with page.serving("KEYTRACK_PRIVATE_NETWORKS") as process, receiver() as hook:
        Server({"api": process}).operator()
        page.shell("keytrack projects create Streets Person")
        page.run("keytrack webhooks add", filling={"https://example.org": hook.url})
        page.run(filling={"ID": ask(page, "webhooks")[0]["id"]})
        assert json.loads(eventually(lambda: hook.received)[0].body)["type"] == "test"
