"""Shared frames, corrections, other people's newer work, and objects of earlier segments."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.harness import FIXED, square, stationary_track, track_on_square
from tests.support.browser import PLAIN_HOST

BOX = [150, 120, 210, 170]
THREE = {"segment_seconds": 0.8, "overlap_seconds": 0.2}  # 24 frames, of which 6 are shared


def finish(editor):
    editor.set_guided(False)
    editor.submit()
    editor.page.close()


def boxes_on(tracks, frame):
    return sorted(np.round(one.path.xyxy[one.path.frames == frame][0]).tolist() for one in tracks)


def test_shared_frames_are_marked_and_explained(harness, tmp_path):
    editor = harness.project(cutting=THREE).as_operator([track_on_square(1, 0)], segment=1)
    line = editor.page.locator(".shared-frames")
    for frame, neighbour in ((5, 1), (6, None), (17, None), (18, 3)):
        editor.seek(frame)
        if neighbour:
            expect(line).to_contain_text(f"These frames are shared with segment {neighbour}.")
        else:
            expect(line).to_be_empty()
    editor.page.screenshot(path=tmp_path / "shared.png")
    marks = [mark.bounding_box() for mark in editor.page.locator(".timeline-overlay .shared").all()]
    edges = [edge for mark in marks for edge in (mark["x"], mark["x"] + mark["width"])]
    assert edges == pytest.approx([editor.on_ruler(frame - 0.5)[0] for frame in (0, 6, 18, 24)], abs=1)

    worker = harness.as_worker()
    expect(worker.page.locator(".shared-frames")).to_contain_text("may be shared")


def test_a_correction_says_so_and_a_drag_moves_a_box(harness, tmp_path):
    editor = harness.project(FIXED).as_operator([stationary_track(1, BOX)])
    expect(editor.remarks).to_be_empty()
    finish(editor)

    editor = harness.as_operator()
    expect(editor.page.get_by_label("Guided")).to_be_checked()
    expect(editor.remarks).to_contain_text("The export has the old version until you submit.")
    expect(editor.guide.get_by_role("heading")).to_have_text("Correct what is wrong")
    editor.drag((180, 145), (200, 155))
    assert len(harness.saved(editor)) == 1
    editor.page.screenshot(path=tmp_path / "correction.png")
    assert boxes_on(harness.exported(tmp_path), 0) == [BOX]
    editor.click("Submit")
    expect(editor.guide).to_contain_text("Correction submitted")
    expect(editor.remarks).to_be_empty()
    assert boxes_on(harness.exported(tmp_path), 0) == [[170, 130, 230, 180]]


def two_corrections(harness):
    """The first has moved Person 1 down and submitted. The second has that object as it was."""
    finish(harness.project().as_operator([track_on_square(1, 0, 30), stationary_track(2, BOX)]))
    first, second = harness.as_operator(), harness.as_operator(token=harness.colleague())
    second.select("Person 2")
    second.press("Shift+ArrowRight")
    second.expect_saved()
    first.select("Person 1")
    first.press("Shift+ArrowDown")
    first.expect_paths()
    seen = first.boxes(range(0, 60, 5))
    first.submit()
    return second, seen


def test_newer_work_is_merged_and_shown_before_a_submission_counts(harness, tmp_path):
    editor, seen = two_corrections(harness)
    editor.click("Submit")
    expect(editor.remarks).to_contain_text("Not submitted. Newer work on these frames has been merged")
    editor.expect_step("find")
    editor.expect_paths()
    editor.select("Person 1")
    assert editor.boxes(range(0, 60, 5)) == seen
    expect(editor.page.locator(".notices")).to_be_empty()
    expect(editor.remarks).to_contain_text("Not submitted")
    editor.page.screenshot(path=tmp_path / "merged.png")
    editor.submit()
    assert boxes_on(harness.exported(tmp_path), 0) == [[8, 86, 46, 124], [160, 120, 220, 170]]


@pytest.mark.parametrize(
    ("when", "answer", "tops"),
    [
        ("submitting", "Keep this one", [66]),
        ("opening", "Keep the other", [86]),
        ("submitting", "Keep both", [66, 86]),
    ],
)
def test_a_person_settles_a_conflict_with_newer_work(harness, tmp_path, when, answer, tops):
    editor, _ = two_corrections(harness)
    editor.select("Person 1")
    editor.press("Shift+ArrowUp")
    editor.expect_saved()
    editor.expect_paths()
    if when == "opening":
        editor.page.reload()
    else:
        editor.click("Submit")
    expect(editor.page.get_by_role("dialog")).to_contain_text("different changes to Person 1.")
    editor.page.keyboard.press("Enter")  # It must choose nothing.
    editor.page.screenshot(path=tmp_path / "conflict.png")
    editor.click(answer)
    expect(editor.remarks).to_contain_text("Nothing is submitted yet")
    expect(editor.objects).to_have_count(len(tops) + 1)
    editor.expect_step("find")
    editor.submit()
    wanted = [[8, top, 46, top + 38] for top in tops]
    assert boxes_on(harness.exported(tmp_path), 0) == [*wanted, [160, 120, 220, 170]]


def test_a_new_object_is_said_to_be_one_of_an_earlier_segment(harness, tmp_path):
    def until(frame):
        return [{"frame": frame + 1, "value": True}]

    harness.project(cutting=THREE)
    finish(
        harness.as_operator(
            [track_on_square(1, 0, 8, outside=until(8)), stationary_track(2, BOX, outside=until(12))]
        )
    )
    finish(harness.as_operator(segment=1))
    assert [one.id for one in harness.exported(tmp_path)] == [1, 2]

    editor = harness.as_operator(segment=2)
    editor.draw(square(36))
    assert editor.wait_for_question() == "find"
    editor.press("Shift+M")
    choices = editor.page.locator(".earlier-objects button")
    expect(choices).to_have_text(["Person, id 2Segment 1, frame 12", "Person, id 1Segment 1, frame 8"])
    expect(editor.page.locator("[data-picture=shown]")).to_have_count(2)
    red = choices.locator("canvas").evaluate_all(
        "(all) => all.map((canvas) => canvas.getContext('2d').getImageData(80, 80, 1, 1).data[0])"
    )
    assert red == pytest.approx([60, 240], abs=12), "the background, and the bright square"
    editor.page.screenshot(path=tmp_path / "chooser.png")
    choices.nth(1).click()

    row = editor.page.get_by_role("group", name="Earlier object")
    expect(row).to_have_text("Continues id 1 of segment 1")
    editor.click("Remove the link to the earlier object")
    assert not harness.saved(editor)[0].get("continues")
    editor.press("Control+z")
    assert harness.saved(editor)[0]["continues"]["track"] == "1"
    editor.page.reload()
    editor.wait_until_still().select("Person 1")
    expect(row).to_have_text("Continues id 1 of segment 1")
    editor.page.screenshot(path=tmp_path / "linked.png")
    editor.submit()
    frames = {one.id: one.path.frames.tolist() for one in harness.exported(tmp_path)}
    assert frames == {1: [*range(9), *range(36, 60)], 2: [*range(13)]}


def test_an_editor_that_opens_while_the_video_is_being_cut_learns_of_the_later_segments(harness):
    editor = harness.project(cutting=THREE).as_operator()

    def as_if_only_the_first_were_cut(route):
        job = route.fetch(url=route.request.url.replace(PLAIN_HOST, "127.0.0.1")).json()
        place = job["place"] | {"count": 1, "cutting": True, "next_segment": None}
        route.fulfill(json=job | {"place": place, "shared": {"before": 0, "after": 0}})

    page = editor.page
    page.route("**/api/segments/*/job", as_if_only_the_first_were_cut)
    with page.expect_response("**/api/segments/*/job"):
        page.reload()
    expect(page.get_by_role("navigation")).to_contain_text("Segment 1 of 3")
    expect(page.get_by_role("navigation").get_by_role("button", name="Next segment")).to_be_enabled()
    expect(page.locator(".timeline-overlay .shared")).to_have_count(1)
