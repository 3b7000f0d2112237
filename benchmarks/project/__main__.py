"""A scene from upload to export in three segments, by the manual's commands. See docs/benchmarks.md."""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.effort.scenes import Scene
from benchmarks.effort.session import finish_segment
from benchmarks.report import Report
from tests.support.browser import chromium
from tests.support.seaweed import KEYS, seaweedfs
from tests.support.seen import count_differences
from tests.support.server import Server, eventually, running

LEARNING_PATIENCE = 1200  # seconds


class Row(NamedTuple):
    scene: str
    learns: bool  # Otherwise the scene's detections are imported.
    people: int  # A team runs as separate services, on PostgreSQL, RabbitMQ and S3.


ROWS = {
    "learned": Row("penguins", learns=True, people=1),
    "detections": Row("mot16-11", learns=False, people=1),
    "team": Row("mot16-09", learns=False, people=3),
}


@contextmanager
def deployed(folder: Path, row: Row) -> Iterator[Server]:
    env = {"KEYTRACK_MODELS": "on" if row.learns else "off"}
    if row.people == 1:
        with running(folder, env=env) as server:
            yield server
        return
    with seaweedfs(folder / "s3") as endpoint:
        env |= KEYS | {"KEYTRACK_S3_ENDPOINT": endpoint, "KEYTRACK_S3_BUCKET": "media"}
        with running(folder, "services", env=env) as server:
            yield server


def run(report: Report, name: str, server: Server, folder: Path) -> None:
    row, operator = ROWS[name], server.operator()
    scene = Scene.named(row.scene)

    def keytrack(*words: object) -> str:
        return server.processes["api"].beside(*words, "--server", server.url, "--token", server.token)

    keytrack("projects", "create", name, (scene.folder / "label.txt").read_text().strip())
    [video] = json.loads(keytrack("add", scene.folder / "video.mp4", "--segment-seconds", 4, "--json"))
    if not row.learns:
        keytrack("import", "video.mp4", scene.folder / "det.txt", "--as", "detections")
    tokens = [server.token, *(server.add_operator(f"simulated {n}") for n in range(1, row.people))]

    def segments() -> list[dict]:
        return operator.get(f"/api/videos/{video['id']}/segments").json()

    def has_learned() -> bool:
        time.sleep(1)
        view = operator.get(f"/api/projects/{video['project_id']}/proposals").json()
        return len(view["detectors"]) > 1 and not view["activities"] and not view["waiting_segments"]

    shown = []
    with chromium() as browser:
        for number, segment in enumerate(segments()):
            if row.learns and number == 1:
                began = time.monotonic()
                eventually(has_learned, LEARNING_PATIENCE)
                report.note(
                    f"{name}: from the first submission to all proposals", time.monotonic() - began, "s"
                )
            part, token = Scene(scene.folder, segment["first_frame"]), tokens[number % row.people]
            annotator, boxes = finish_segment(server, browser, token, segment, part, seed=number)
            shown.append(boxes.values())
            thousands = sum(one.required.sum() for one in annotator.objects) / 1000
            seconds = annotator.seconds.total() / thousands
            report.note(f"{name}: segment {number + 1}, modelled seconds for 1,000 boxes", seconds, "s")

    keytrack("export", "video.mp4", "--to", "mot", "-o", export := folder / "export.txt")
    report.note(f"{name}: HOTA of the export", scene.hota(export))
    frames, corners, sides = np.split(np.loadtxt(export, delimiter=",", usecols=(0, 2, 3, 4, 5)), (1, 3), 1)
    exported = np.c_[frames - 1, corners, corners + sides]
    differences = count_differences(segments(), shown, exported, (video["width"], video["height"]))
    report.at_most(f"{name}: boxes that differ between the screen and the export", differences, 0)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
report = Report("Project")
for name in parser.parse_args().only:
    with tempfile.TemporaryDirectory() as folder, deployed(Path(folder), ROWS[name]) as server:
        server.wait_until_ready()
        run(report, name, server, Path(folder))
report.finish()
