"""The examples that need no server. Each test is named after its page."""

import json

import pytest

from tests.docs.conftest import FRAMES, TRUTH, mot, read_mot
from tests.docs.pages import ROOT, blocks_of
from tests.linking.scenes import film
from tests.support import tiers


@pytest.fixture(autouse=True)
def own_processes():
    tiers.needs_another_process()


def test_formats(page):
    page.shell("keytrack convert truth.txt -o tracks.xml --to cvat --video clip.mp4")
    page.run("keytrack convert tracks.xml", "keytrack convert gt.txt")
    assert read_mot(page.folder / "gt.txt") == pytest.approx(read_mot(page.folder / "truth.txt"), abs=0.51)
    assert len(list((page.folder / "dataset").rglob("*.jpg"))) == FRAMES // 10

    (page.folder / "tracks.csv").write_text("7,1,10,20,40,60,0.5,car\n")
    page.run()
    assert read_mot(page.folder / "gt.txt")[:, :6].tolist() == [[1, 7, 10, 20, 30, 40]]


def test_json(page):
    (page.folder / "example.json").write_text(*blocks_of(ROOT / "docs/json.md", "json"))
    page.shell("keytrack convert example.json -o out.txt --to mot")
    rows = read_mot(page.folder / "out.txt")[:, :6]
    assert rows.tolist() == [[1, 1, 10, 20, 30, 70], [2, 1, 11.5, 20, 30, 70]]


def test_tracker(page):
    (page.folder / "keys.txt").write_text(mot([0, 100]))
    (page.folder / "one-box.txt").write_text(mot([0]).splitlines()[0])
    page.run("keytrack track video.mp4 keys.txt")
    assert len(read_mot(page.folder / "tracks.txt")) == 3 * 101
    page.run("keytrack track")
    assert len(read_mot(page.folder / "tracks.txt")) == 301
    (page.folder / "keys.txt").write_text(mot([0, FRAMES - 1]).replace("\n320,", "\n280,"))  # Misplaced.
    assert json.loads(page.run().splitlines()[0]).keys() == {"track", "frame", "expected_change"}


def test_linking(page):
    page.run()
    assert len(set(read_mot(page.folder / "tracks.txt")[:, 1])) == 3


def test_stitching(page):
    for name, first, last in (("a", 0, 299), ("b", 270, 569), ("c", 540, 799)):
        rows = (f"{frame + 1},{first + 1},{frame},10,40,40\n" for frame in range(first, last + 1))
        (page.folder / f"{name}.txt").write_text("".join(rows))
    page.run()
    assert read_mot(page.folder / "tracks.txt")[:, :2].tolist() == [[frame, 1] for frame in range(1, 801)]


def test_costs(page):
    (page.folder / "truth.txt").write_text(mot(range(30)))
    assert "$300" in page.run()
    assert (page.folder / "costs.png").read_bytes().startswith(b"\x89PNG")


def test_models(page):
    tiers.needs_pytorch()
    film(page.folder / "street.mp4", TRUTH[:, :2])  # They are short, since the detectors are slow.
    film(page.folder / "colony.mp4", TRUTH[:, :60])
    page.run("keytrack propose street.mp4")
    assert (page.folder / "tracks.txt").exists()
    (page.folder / "first-seconds.txt").write_text(mot(range(30)))
    page.env["KEYTRACK_LEARNING_EFFORT"] = "0.05"
    page.run()
    assert read_mot(page.folder / "tracks.txt")[:, 0].max() > 30
