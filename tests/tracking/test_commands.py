import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from keytrack.domain.matching import iou
from keytrack_cli.main import app
from tests.tracking.scenes import boxes_at, film, weave

MOVING, STILL = weave(90), boxes_at(np.full(90, 30), 30)
VANISHING = np.where((abs(np.arange(90) - 65) < 12)[:, None], np.nan, MOVING)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    rows = [(frame, 7, MOVING[frame]) for frame in (5, 40, 89)] + [(frame, 3, STILL[0]) for frame in (20, 60)]
    lines = [f"{f + 1},{i},{x},{y},{right - x},{bottom - y},1,1,1\n" for f, i, (x, y, right, bottom) in rows]
    (folder / "keys.txt").write_text("".join(lines))
    return [str(film(folder / "v.mp4", (1, VANISHING), (2, STILL))), str(folder / "keys.txt")]


def run(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False).stdout


@pytest.mark.parametrize(("method", "follows"), [("auto", True), ("linear", False)])
def test_track_fills_the_frames_between_key_frames_and_keeps_ids(files, tmp_path, method, follows):
    run("track", *files, "-o", str(tmp_path / "out.txt"), "--method", method)
    rows = np.loadtxt(tmp_path / "out.txt", delimiter=",")
    rows[:, 4:6] += rows[:, 2:4]
    moving, still = rows[rows[:, 1] == 7], rows[rows[:, 1] == 3]

    assert (moving[:, 0].tolist(), still[:, 0].tolist()) == (list(range(6, 91)), list(range(21, 62)))
    assert (iou(moving[:36, 2:6], MOVING[5:41]).min() > 0.7) == follows


def test_suggest_ranks_the_gaps_of_all_tracks_and_stops_at_a_tolerance_or_a_budget(files):
    def suggest(*options):
        return [json.loads(line) for line in run("suggest", *files, *options).splitlines()]

    lines = suggest()
    assert sorted(line["track"] for line in lines) == [3, 7, 7]
    assert lines[0]["track"] == 7 and 40 < lines[0]["frame"] < 89
    assert lines == sorted(lines, key=lambda line: -line["expected_change"])
    assert suggest("--tolerance", "2") == lines[:1]
    assert suggest("--budget", "2") == lines[:2]


def test_an_unknown_method_is_one_line_and_writes_nothing(files, tmp_path):
    command = [Path(sys.executable).with_name("keytrack"), "track", *files, "-o", tmp_path / "out.txt"]
    done = subprocess.run([*command, "--method", "magic"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "unknown method 'magic'" in done.stderr
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize("name", ["out.txt", "out.json"])
def test_extend_follows_until_n_frames_the_edge_or_the_end_of_the_video(tmp_path, name):
    t = np.arange(60)
    leaving, staying = boxes_at(250 + 4 * t, 60), boxes_at(60 + 2 * t, 180)  # The first is half out on 18.
    video = film(tmp_path / "v.mp4", (1, leaving), (2, staying))
    (tmp_path / "keys.txt").write_text("1,1,234,44,32,32\n1,2,44,164,32,32\n41,3,124,164,32,32\n")
    out, text = str(tmp_path / name), str(tmp_path / "read.txt")
    to = ["--to", "json"] if name == "out.json" else []
    run("track", str(video), str(tmp_path / "keys.txt"), "--extend", "30", "-o", out, *to)
    run("convert", out, "-o", text, "--to", "mot")

    rows = np.loadtxt(text, delimiter=",")
    left, whole, ended = (rows[rows[:, 1] == track, 0].tolist() for track in (1, 2, 3))
    assert left == list(range(1, len(left) + 1)) and 17 <= len(left) <= 22
    assert (whole, ended) == (list(range(1, 32)), list(range(41, 61)))


def test_one_box_follows_the_detections_of_a_file(files, tmp_path):
    keys, found, out = (tmp_path / name for name in ("keys.txt", "det.txt", "out.txt"))
    keys.write_text("1,1,14,14,32,32\n")
    found.write_text("".join(f"{frame},-1,14,14,44,32,0.9,-1,-1,-1\n" for frame in range(1, 22)))
    run("track", files[0], str(keys), "--extend", "20", "--detections", str(found), "-o", str(out))
    assert np.loadtxt(out, delimiter=",")[-1, 4] > 38
