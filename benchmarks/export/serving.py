"""Stitching and exporting under `keytrack serve`, while another client keeps asking."""

import asyncio
import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from benchmarks.export.project import OBJECTS, fill
from benchmarks.report import Report
from keytrack.infra.settings import Settings
from tests.support.browser import chromium
from tests.support.server import NAME, PASSWORD, Server, running

KEPT = "project.json"
FULL_SIZE, STITCH_SECONDS = 10_800, 60
MEGABYTES, REPLY_MS, OPEN_SECONDS = 500, 100, 1
# Boxes a second, and the bytes that occur once for each box in the file.
TARGETS = {"mot": (500_000, b"\n"), "coco": (150_000, b'"bbox"'), "cvat": (150_000, b'outside="0"')}


def _with_children(pid: int) -> list[int]:
    children = [
        int(c)
        for task in Path(f"/proc/{pid}/task").iterdir()
        for c in (task / "children").read_text().split()
    ]
    return [pid, *children]


def _megabytes(pid: int) -> list[float]:
    """The memory of the server and of each child. Pages that processes share are split between them."""
    rollups = (Path(f"/proc/{each}/smaps_rollup").read_text() for each in _with_children(pid))
    return [int(rollup.split("Pss:")[1].split()[0]) * 1024 / 1e6 for rollup in rollups]


def _cpu_seconds(pid: int) -> float:
    """The process's CPU time, with that of children that have ended."""
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:17])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def measuring(report: Report, server: Server, project_id: str, name: str) -> Iterator[None]:
    pid, done, replies, memory = server.processes["api"].popen.pid, threading.Event(), [], []

    def ask() -> None:
        client = server.operator()
        while not replies or not done.wait(0.1):
            began = time.perf_counter()
            client.get(f"/api/projects/{project_id}").raise_for_status()
            replies.append(1000 * (time.perf_counter() - began))
            with suppress(OSError, IndexError):  # A thread or child has just ended.
                memory.append(_megabytes(pid))

    asking, used = threading.Thread(target=ask), _cpu_seconds(pid)
    asking.start()
    try:
        yield
    finally:
        done.set()
        asking.join()
    peak = max(memory, key=sum)
    report.note(f"{name}: CPU", _cpu_seconds(pid) - used, "s")
    report.at_most(f"{name}: peak memory, server and child", sum(peak), MEGABYTES, "MB")
    report.note("  of which the child", sum(peak[1:]), "MB")
    report.at_most(f"{name}: gateway's reply, 95th percentile", np.percentile(replies, 95), REPLY_MS, "ms")


def _stitch(database: Path, segments: int) -> float:
    """The seconds until the last event is handled, which is after the last segment is stitched."""
    with closing(sqlite3.connect(database, timeout=60, isolation_level=None)) as db:
        began = time.perf_counter()
        db.execute("UPDATE outbox SET queue = 'stitch' WHERE queue = 'held'")
        while db.execute("SELECT 1 FROM outbox WHERE queue = 'stitch' LIMIT 1").fetchone():
            time.sleep(0.2)
        seconds = time.perf_counter() - began
        assert db.execute("SELECT count(*) FROM stitched_segments").fetchone() == (segments,)
        assert db.execute("SELECT max(video_track) FROM track_numbers").fetchone() == (OBJECTS,)
    return seconds


def _count(file: Path, mark: bytes) -> int:
    found = 0
    with ZipFile(file) as archive:
        for name in (name for name in archive.namelist() if not name.endswith(("labels.txt", ".ini"))):
            with archive.open(name) as member:
                tail = b""
                while chunk := member.read(1 << 22):
                    text = tail + chunk
                    found, tail = found + text.count(mark), text[len(text) - len(mark) + 1 :]
    return found


def build(folder: Path, videos: int, segments: int) -> None:
    """Writes the project, unless the folder already holds one."""
    if not (folder / KEPT).exists():
        project_id, boxes = asyncio.run(fill(Settings(data=folder / "data"), videos, segments // videos))
        (folder / KEPT).write_text(json.dumps([project_id, boxes, segments // videos * videos, None]))


def _measure_stats(report: Report, server: Server, project_id: str, boxes: int) -> None:
    """Has the videos counted, and times the Data page until its gallery lists tracks."""
    client, url = server.operator(), f"/api/projects/{project_id}/stats"
    if client.get(url).json()["uncounted_videos"]:
        with measuring(report, server, project_id, "count"):
            client.post(url).raise_for_status()
            while client.get(f"{url}?wait=60").json()["uncounted_videos"]:
                pass
    assert sum(label["boxes"] for label in client.get(url).json()["labels"]) == boxes
    with chromium() as browser:
        page, seconds = browser.new_page(), []
        page.goto(f"{server.url}/#/projects/{project_id}/data")
        page.get_by_label("Name").fill(NAME)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_selector(".gallery figure")
        for _ in range(5):
            page.reload()
            shown = page.wait_for_function(
                "() => document.querySelector('.gallery figure') && performance.now()"
            )
            seconds.append(shown.json_value() / 1000)
    report.at_most("open the Data page, median of five", np.median(seconds), OPEN_SECONDS, "s")


def measure(report: Report, folder: Path, formats: list[str], with_stats: bool) -> None:
    """The first run on a project stitches it."""
    project_id, boxes, segments, token = json.loads((folder / KEPT).read_text())
    report.note("boxes", boxes)
    with running(folder) as server:
        server.wait_until_ready()
        server.token = token
        client = server.operator()
        if token is None:
            with measuring(report, server, project_id, "stitch"):
                seconds = _stitch(folder / "data" / "keytrack.db", segments)
            report.at_most(
                f"stitch {segments:,} segments", seconds, STITCH_SECONDS * segments / FULL_SIZE, "s"
            )
            (folder / KEPT).write_text(json.dumps([project_id, boxes, segments, server.token]))
        if with_stats or formats:  # The server would otherwise count by itself, during an export.
            _measure_stats(report, server, project_id, boxes)
        for format in formats:
            rate, mark = TARGETS[format]
            with measuring(report, server, project_id, format):
                began = time.perf_counter()
                view = client.post(f"/api/projects/{project_id}/exports", json={"format": format}).json()
                while view["state"] == "writing":
                    view = client.get(f"/api/exports/{view['id']}?wait=60").json()
                assert view["state"] == "ready", view["error"]
                report.at_least(format, boxes / (time.perf_counter() - began), rate, "boxes/s")
            (file,) = (folder / "data").rglob(f"{view['id']}/*/tracks.zip")
            assert _count(file, mark) == boxes
            client.delete(f"/api/exports/{view['id']}").raise_for_status()
