"""No lost work."""

import sqlite3
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from tests.editor.harness import EditorHarness, frames_of, square, track_on_square
from tests.support.server import NAME, PASSWORD, running

BOX = [150, 120, 210, 170]
SAVES = "**/tracks"


def first_boxes(tracks):
    return [[round(side) for side in track["keys"][0]["box"]] for track in tracks]


def test_work_goes_on_offline(harness):
    editor = harness.project().as_worker()
    editor.page.context.set_offline(True)
    editor.draw(square(0))
    editor.seek(40)
    editor.fit(square(40))
    expect(editor.save_state).to_have_text("Offline. Kept on this computer")
    editor.seek(10)
    editor.expect_source("provisional")
    assert editor.box == pytest.approx(square(10), abs=1.5)
    assert harness.job()["tracks"] == []

    editor.page.context.set_offline(False)
    assert frames_of(harness.saved(editor)[0]["keys"]) == [0, 40]
    editor.expect_source("tracked")


@pytest.mark.parametrize("arrives", [False, True], ids=["request lost", "reply lost"])
def test_a_killed_tab_loses_nothing(harness, arrives):
    editor = harness.project().as_worker()
    editor.page.route(SAVES, lambda route: (arrives and route.fetch(url=loopback(route)), route.abort()))
    editor.draw(square(0))
    expect(editor.save_state).to_contain_text("Offline")
    editor.move(0, 30)
    editor.draw(BOX)
    assert len(harness.job()["tracks"]) == arrives
    url = editor.page.url
    editor.page.close()

    again = harness.tab(editor.page.context).open(url)
    assert first_boxes(harness.saved(again)) == [[8, 106, 46, 144], BOX]


def loopback(route):
    return route.request.url.replace("office.test", "127.0.0.1")


def test_a_reload_warns_and_loses_nothing(harness):
    editor = harness.project().as_worker()
    editor.page.route(SAVES, lambda route: route.abort())
    editor.draw(BOX)
    with editor.page.expect_event("dialog") as warning:
        editor.page.reload()
    assert warning.value.type == "beforeunload"
    expect(editor.objects).to_have_count(1)
    editor.page.unroute(SAVES)
    assert first_boxes(harness.saved(editor)) == [BOX]


def test_a_submission_that_has_not_arrived_is_not_shown_as_done(harness, tmp_path):
    editor = harness.project().as_operator([track_on_square(1, 0)])
    editor.expect_paths()
    editor.page.route("**/submission", lambda route: route.abort())
    editor.press("Control+Enter")
    expect(editor.save_state).to_have_text("Offline. Not submitted yet")
    expect(editor.guide).to_contain_text("Waiting for the server")
    editor.page.screenshot(path=tmp_path / "offline.png")
    harness.confirms_leaving = False
    with editor.page.expect_event("dialog") as warning:
        editor.page.close(run_before_unload=True)
    assert (warning.value.type, harness.job()["state"]) == ("beforeunload", "leased")

    editor.page.unroute("**/submission")
    expect(editor.save_state).to_have_text("Submitted")
    assert harness.job()["state"] == "accepted"


def test_staying_on_the_page_keeps_its_address_and_the_way_to_the_next_segment(harness):
    editor = harness.project(cutting={"segment_seconds": 1.2, "overlap_seconds": 0.2}).as_operator()
    url = editor.page.url
    editor.page.route(SAVES, lambda route: route.abort())
    editor.draw(BOX)
    harness.confirms_leaving = False
    with editor.page.expect_event("dialog"):
        editor.click("Next segment")
    expect(editor.page).to_have_url(url)

    editor.page.unroute(SAVES)
    editor.expect_saved()
    editor.click("Next segment")
    expect(editor.page.get_by_role("navigation")).to_contain_text("Segment 2 of")


def test_lock_and_hide_outlast_a_reload(harness):
    editor = harness.project().as_operator([track_on_square(1, 0), track_on_square(2, 0)])
    editor.click("Lock Person 1")
    editor.click("Hide Person 2")
    editor.page.reload()
    pressed = editor.wait_until_still().objects.get_by_role("button", pressed=True)
    expect(pressed).to_have_count(2)
    assert [one.get_attribute("aria-label") for one in pressed.all()] == ["Lock Person 1", "Hide Person 2"]


def test_undo_outlasts_a_reload(harness):
    editor = harness.project().as_worker()
    editor.draw(BOX)
    editor.expect_saved()
    editor.page.reload()
    expect(editor.page.get_by_role("button", name="Undo")).to_be_enabled()
    editor.press("Control+z")
    expect(editor.objects).to_have_count(0)
    assert harness.saved(editor) == []


def test_a_tracker_that_is_still_compiling_is_not_called_slow(harness):
    editor = harness.project().as_worker()
    editor.page.route("**/paths?*", lambda route: route.abort())
    starting = {"detail": "Not ready: preparing to handle paths."}
    editor.page.route("**/readyz", lambda route: route.fulfill(status=503, json=starting))
    editor.draw(BOX)
    expect(editor.page.get_by_text("The tracker is starting")).to_be_visible()


def test_a_server_restart_loses_nothing(harness, server):
    editor = harness.project().as_worker()
    editor.draw(square(0))
    editor.expect_saved()
    server.kill()
    try:
        editor.draw(BOX)
        editor.press("Control+Enter")
        expect(editor.save_state).to_contain_text("Offline")
    finally:
        server.restart()
    editor.expect_step("accepted")
    assert first_boxes(harness.job()["tracks"]) == [square(0), BOX]


def test_a_worker_s_expired_token_is_renewed_unnoticed(harness, home):
    editor = harness.project().as_worker()
    with closing(sqlite3.connect(home / "data" / "keytrack.db", timeout=60)) as database, database:
        workers = "SELECT id FROM accounts WHERE role = 'worker'"
        database.execute(f"UPDATE tokens SET expires_at = created_at WHERE account_id IN ({workers})")
    with editor.page.expect_response("**/api/workers"):
        editor.draw(BOX)
    editor.expect_saved()
    editor.page.reload()
    expect(editor.objects).to_have_count(1)


def test_an_operator_signs_in_again_in_place(harness):
    editor = harness.project().as_operator()
    editor.page.evaluate("localStorage['keytrack.operator'] = 'expired'")
    editor.draw(BOX)
    editor.page.get_by_label("Name").fill(NAME)
    for password in ("not the password", PASSWORD):
        editor.page.get_by_label("Password").fill(password)
        editor.click("Sign in")
        expect(editor.page.get_by_role("alert")).to_have_count(0 if password == PASSWORD else 1)
    assert first_boxes(harness.saved(editor)) == [BOX]


def test_a_second_tab_takes_over_with_the_unsent_work(harness):
    first = harness.project().as_worker()
    first.page.route(SAVES, lambda route: route.abort())
    first.draw(square(0))
    second = harness.tab(first.page.context).open(first.page.url)
    second.draw(BOX)
    second.expect_saved()

    first.expect_step("elsewhere")
    first.page.unroute(SAVES)
    first.move(30, 0)
    first.click("Continue here")
    expect(first.objects).to_have_count(2)
    second.expect_step("elsewhere")
    assert first_boxes(harness.saved(first)) == [square(0), BOX]


def test_a_second_computer_is_merged_and_never_overwritten_unasked(harness):
    here = harness.project().as_operator([track_on_square(1, 0)])
    there = harness.as_operator()
    there.draw(BOX)
    there.expect_saved()
    here.select("Person 1")
    here.move(0, 20)
    expect(here.page.get_by_text("also edited somewhere else")).to_be_visible()
    assert first_boxes(harness.saved(here)) == [[8, 96, 46, 134], BOX]

    there.page.reload()
    there.select("Person 1")
    there.move(30, 0)
    theirs = harness.saved(there)
    here.move(0, 20)
    expect(here.page.get_by_role("dialog")).to_contain_text("different changes to Person 1")
    assert harness.job()["tracks"] == theirs
    here.click("Keep both")
    assert first_boxes(harness.saved(here)) == [[38, 96, 76, 134], BOX, [8, 116, 46, 154]]


def test_editing_goes_on_while_the_tracker_is_down(tmp_path, browser, clip):
    with running(tmp_path, "services") as server, ExitStack() as stack:
        harness = EditorHarness(server, browser, clip, stack).project({"mode": "fixed", "interval": 30})
        editor = harness.as_worker()
        server.processes["tracker"].stop()
        editor.draw(square(0))
        while editor.wait_for_question() != "find":
            editor.expect_source("provisional")
            editor.draw(square(editor.frame))
            editor.press("Enter")
        expect(editor.page.get_by_text("The tracker is slow to answer")).to_be_visible()
        assert frames_of(harness.saved(editor)[0]["keys"])[-1] == 59
        editor.click("No more objects")
        expect(editor.guide).to_contain_text("Waiting for the tracker")

        server.processes["tracker"].start()
        assert editor.wait_for_question() == "watch"
        editor.submit()
        assert (harness.job()["state"], harness.page_errors) == ("accepted", [])
