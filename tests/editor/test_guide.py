"""The guided flow, as a worker meets it."""

import pytest
from playwright.sync_api import expect

from tests.editor.harness import FIXED, FRAMES, changes, frames_of, square
from tests.editor.page import EditorPage
from tests.support.server import running

LABELS = [
    {"name": "Car"},
    {"name": "Crate", "attributes": [{"name": "Open"}, {"name": "Load", "choices": ["fruit", "tools"]}]},
]


def test_one_object_from_its_first_box_to_the_submission(harness):
    editor = harness.project(FIXED, labels=LABELS).as_worker()
    editor.drag(square(0)[:2], square(0)[2:])
    editor.expect_step("label")
    editor.press("2")

    assert (editor.step, editor.frame) == ("follow", 20)
    editor.expect_source("tracked")
    assert editor.box == pytest.approx(square(20), abs=3)
    editor.press("Enter")
    editor.move(0, 6)
    moved = editor.box
    editor.press("q", "Enter", "q", "Enter")

    assert (editor.step, editor.frame) == ("describe", 0)
    editor.press("2")
    assert editor.frame == FRAMES - 1
    editor.seek(33)
    editor.press("1", "Enter", "2", "Enter")

    assert (editor.step, editor.frame) == ("find", 0)
    [track] = harness.saved(editor)
    crate = harness.job()["labels"][1]
    assert track["label"] == crate["id"]
    assert frames_of(track["keys"]) == [0, 20, 40, 59]
    assert track["keys"][2]["box"] == moved
    assert changes(track["occluded"]) == [(40, True), (59, False)]
    timelines = [changes(track["attributes"][attribute["id"]]) for attribute in crate["attributes"]]
    assert timelines == [[(0, False), (33, True)], [(0, "tools")]]

    editor.click("No more objects")
    assert (editor.wait_for_question(), editor.frame) == ("watch", FRAMES - 1)
    editor.press("Enter")
    editor.expect_step("doubts")
    editor.press("Enter")
    editor.press("Enter")
    assert editor.step == "submit", "Enter alone must not submit"
    editor.press("Control+Enter")
    editor.expect_step("accepted")

    submitted = harness.job()
    assert frames_of(submitted["tracks"][0]["keys"]) == [0, 20, 40, 59]
    editor.select("Crate 1")
    editor.move(20, 0)
    editor.press("Delete", "Control+z")
    expect(editor.objects).to_have_count(1)
    expect(editor.save_state).to_have_text("Submitted")
    assert harness.job() == submitted

    editor.click("Next job")
    expect(editor.page.get_by_role("heading")).to_have_text("No jobs are left")


def test_the_exact_frames_of_an_object_that_began_earlier_hides_and_leaves(harness):
    visible = [*range(4, 33), *range(47, 55)]
    editor = harness.project({"mode": "fixed", "interval": 10}).as_worker()
    editor.press("]", "]")
    editor.seek(18)
    editor.draw(square(18))
    editor.expect_step("origin")
    editor.press("b")
    assert editor.frame == 8
    while (step := editor.wait_for_question()) != "find":
        seen = editor.frame in visible
        if step == "edge":
            editor.press("y" if seen else "n")
        elif step == "away" and seen:
            editor.draw(square(editor.frame))
        else:
            editor.press("Enter" if seen or step == "away" else "h" if 33 <= editor.frame < 47 else "g")

    [track] = harness.saved(editor)
    assert changes(track["outside"]) == [(4, False), (33, True), (47, False), (55, True)]
    assert {4, 32, 47, 54} <= set(frames_of(track["keys"])) <= set(visible)


def test_undo_and_reload_keep_the_guide_s_place(harness):
    editor = harness.project(FIXED).as_worker()
    editor.draw(square(0))
    editor.wait_until_still().press("Enter", "Enter", "Control+z")
    assert (editor.step, editor.frame) == ("follow", 40)
    editor.page.reload()
    editor.expect_step("follow")
    assert editor.frame == 40
    assert frames_of(harness.saved(editor)[0]["keys"]) == [0, 20]


def test_a_double_click_answers_one_question(harness):
    editor = harness.project(FIXED, labels=LABELS).as_worker()
    editor.seek(10)
    editor.draw(square(10))
    # The second click lands on an answer to the next question.
    editor.guide.get_by_role("button", name="Crate").dblclick(delay=50)
    assert editor.wait_until_still().step == "origin"

    editor.page.get_by_role("button", name="Next frame").dblclick()
    assert editor.wait_until_still().frame == 12


def test_nothing_here_is_a_submission(harness):
    editor = harness.project(FIXED).as_worker()
    editor.click("Nothing here")
    editor.wait_until_still().press("Enter")
    editor.click("Submit: nothing here")
    editor.expect_step("accepted")
    assert (harness.job()["state"], harness.job()["tracks"]) == ("accepted", [])


def test_a_job_is_handed_back_with_a_reason(harness):
    editor = harness.project(FIXED).as_worker()
    editor.click("Hand back")
    editor.page.get_by_label("What is wrong with it?").press_sequentially("Too dark to find")
    editor.page.get_by_role("dialog").get_by_role("button", name="Hand back").click()
    editor.expect_step("returned")
    assert editor.frame == 0, "typing must not reach the shortcuts"
    assert "Too dark to find" in harness.operator.get(f"/api/videos/{harness.video['id']}/segments").text


def test_tracks_carry_over_to_the_same_worker_and_no_other(harness):
    cutting = {"segment_seconds": 0.8, "overlap_seconds": 0.2}
    editor = harness.project({"mode": "fixed", "interval": 100}, cutting=cutting).as_worker()
    for box in (square(0), [200, 130, 230, 160]):
        editor.draw(box)
        editor.wait_until_still().press("Enter")
    editor.submit()
    editor.click("Next job")
    editor.expect_step("carry")
    expect(editor.guide).to_contain_text("Carry on with Person 1?")
    editor.press("Enter", "Enter")
    expect(editor.guide).to_contain_text("Carry on with Person 2?")
    editor.press("x")
    expect(editor.objects).to_have_text(["Person 1"])
    editor.select("Person 1")
    assert editor.box == pytest.approx(square(harness.segments[1]["first_frame"]), abs=3)
    expect(editor.page.get_by_role("group", name="Earlier object")).to_have_text(
        "Continues an earlier object"
    )
    editor.submit()

    assert harness.as_worker().step == "find"


def test_annotate_opens_a_clip_that_stays_editable(tmp_path, browser, clip):
    command = ("annotate", clip, "--no-browser", "--labels", "Crate")
    with running(tmp_path, command=command) as server, browser.new_page() as page:
        editor = EditorPage(page, 320, 192).open(server.link)
        assert "link=" not in page.url
        editor.set_guided(False)
        editor.draw(square(0))
        editor.submit()
        editor.click("Edit this segment again")
        editor.expect_step("find")
        editor.select("Crate 1")
        editor.seek(30)
        editor.expect_source("tracked")
        editor.move(0, 10)
        editor.expect_saved()
        expect(page.get_by_role("status", name="Pay so far")).to_have_count(0)
