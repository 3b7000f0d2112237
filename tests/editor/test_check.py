"""The check flow, as a person meets it."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.harness import FRAMES, changes, frames_of, square
from tests.support.server import eventually, import_file

CHECK = {"mode": "check"}
CRATE = [{"name": "Crate", "attributes": [{"name": "Open"}]}]


def propose(harness, *tracks):
    """Imports tracks, each a box for some frames, as the video's proposal."""
    rows = [
        f"{frame + 1},{number},{left},{top},{right - left},{bottom - top},1,-1,-1,-1\n"
        for number, boxes in enumerate(tracks, start=1)
        for frame, (left, top, right, bottom) in boxes.items()
    ]
    import_file(harness.operator, harness.video, "tracks.txt", "".join(rows), "start")


def test_one_object_from_its_first_box_to_the_submission(harness):
    editor = harness.project(CHECK, labels=CRATE).as_worker()
    editor.draw(square(0))
    shifted = np.add(square(30), [0, 3, 0, 3]).tolist()
    editor.draw_on_crop(30, shifted)
    editor.say_of_crop(59, "Gone from here")
    expect(editor.crop(59)).to_have_count(0)
    editor.press("Enter", "2")
    editor.crop(30).click()
    editor.press("1", "Enter")

    assert (editor.step, editor.frame) == ("find", 0)
    [track] = harness.saved(editor)
    assert frames_of(track["keys"]) == [0, 30]
    assert track["keys"][1]["box"] == pytest.approx(shifted, abs=0.5)
    assert changes(track["outside"]) == [(0, False), (53, True)]
    assert [changes(timeline) for timeline in track["attributes"].values()] == [[(0, False), (30, True)]]

    editor.press("Space", "Enter")
    editor.expect_step("doubts")
    editor.press("Enter", "Control+Enter")
    editor.expect_step("accepted")


def test_a_crop_shows_its_own_frame_under_its_box(harness):
    editor = harness.project(CHECK).as_operator()
    editor.draw(square(0))
    pictures = []
    for frame in (0, 30, 59):
        png = editor.crop(frame).locator(".outline").screenshot()
        pictures.append(cv2.resize(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR), (8, 8)))
    # The square moves by more than its width, so on any other frame the box would hold the background.
    assert np.ptp(pictures, axis=0).mean() < 15


def test_checking_moves_no_box_and_outlasts_the_browser(harness, tmp_path):
    harness.project(CHECK)
    propose(
        harness,
        {frame: square(frame) for frame in range(FRAMES)},
        dict.fromkeys(range(20), (200, 130, 230, 160)),
    )
    editor = harness.as_operator()
    before = [path["boxes"] for path in harness.paths()]
    editor.crop(0)
    editor.page.context.set_offline(True)
    editor.press("Enter")
    expect(editor.guide).to_contain_text("Does every box fit Person 2?")
    editor.page.context.set_offline(False)
    editor.expect_saved()

    editor = harness.as_operator()
    editor.click("Review and submit")
    expect(editor.guide).to_contain_text("Does every box fit Person 2?")
    editor.press("x", "Control+z")
    editor.crop(0)
    editor.expect_saved()
    eventually(lambda: len(harness.paths()) == 2)
    assert [path["boxes"] for path in harness.paths()] == before
    editor.press("x")
    editor.submit()
    [track] = harness.exported(tmp_path)
    assert track.path.xyxy == pytest.approx(np.array([square(frame) for frame in range(FRAMES)]), abs=0.01)
