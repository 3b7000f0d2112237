"""From the first link to downloaded tracks with a mouse and a keyboard, against both deployments."""

import numpy as np

from keytrack import formats
from tests.editor.page import EditorPage
from tests.support.server import NAME, PASSWORD


def test_an_operator_labels_a_video(server, sample, browser, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page_errors = []
    page.on("pageerror", page_errors.append)
    editor = EditorPage(page, sample.scene.width, sample.scene.height)

    page.goto(server.link)
    page.get_by_label("Name").fill(NAME)
    page.get_by_label("Password").fill(PASSWORD)
    editor.click("Create operator")
    editor.click("New project")
    page.get_by_label("Name").fill("Roundabout <img src=x>")
    page.get_by_label("Labels").fill("Vehicle")
    editor.click("Create")
    page.get_by_role("heading", name="Roundabout <img src=x>").wait_for()
    page.get_by_text("How to cut them").click()
    page.get_by_label("Segment, in seconds").fill(str(sample.cutting["segment_seconds"]))
    page.get_by_label("Overlap, in seconds").fill(str(sample.cutting["overlap_seconds"]))
    page.get_by_label("Last frame").fill("164")
    page.get_by_label("Add videos").set_input_files(sample.file)
    page.get_by_role("link", name="sample.mp4").click()
    page.get_by_text("0 of 2 segments finished").wait_for()
    page.screenshot(path=tmp_path / "1-video.png")
    video_page = page.url

    always_there = [truth for truth in sample.truths if np.isfinite(truth.boxes[:165]).all()][:2]
    assert always_there
    for number, first in enumerate((0, 75), start=1):
        page.get_by_role("link", name=f"Open segment {number}").click()
        editor.wait_until_still()
        editor.set_guided(False)
        while editor.wait_for_question() == "carry":
            editor.press("Enter")
        for place, truth in enumerate(always_there, start=1):
            editor.seek(0)
            if number == 1:
                editor.draw(truth.boxes[0].tolist())
            else:
                editor.select(f"Vehicle {place}")
            for frame in (20, 40, 60, 75, 89):
                editor.seek(frame)
                editor.expect_paths()  # A path that arrived between aiming and pressing would move the box.
                editor.fit(truth.boxes[first + frame].tolist())
            editor.seek(30)
            editor.expect_source("tracked")
        editor.expect_saved()
        page.screenshot(path=tmp_path / f"2-segment-{number}.png")
        editor.submit()
        page.goto(video_page)

    page.get_by_text("2 of 2 segments finished").wait_for()
    with page.expect_download() as download:
        editor.click("Download tracks")
    page.screenshot(path=tmp_path / "3-finished.png")
    assert download.value.suggested_filename == "sample.txt"
    tracks = formats.read(download.value.path())[0].tracks
    assert [one.path.frames.tolist() for one in tracks] == [list(range(165))] * len(always_there)
    followed = [sample.best_match(one.path.frames, one.path.xyxy) for one in tracks]
    assert {truth.id for truth, _ in followed} == {truth.id for truth in always_there}
    assert min(share for _, share in followed) >= 0.9
    assert page_errors == []
    page.close()
