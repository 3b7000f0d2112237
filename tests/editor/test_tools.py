"""Editing by hand."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests import videos
from tests.editor.harness import FIXED, changes, frames_of, square, stationary_track, track_on_square

BOX = [150, 120, 210, 170]
LABELS = [
    {"name": "Person", "attributes": [{"name": "Walking"}, {"name": "Facing", "choices": ["left", "right"]}]},
    {"name": "Dog", "attributes": [{"name": "Walking"}]},
]


def near(box):
    return pytest.approx(box, abs=0.5)


def test_drawing_moving_resizing_and_nudging(harness):
    editor = harness.project().as_operator()
    editor.press("n")
    for corner in (BOX[:2], BOX[2:]):
        editor.page.mouse.click(*editor.on_screen(*corner))
    assert editor.box == near(BOX)
    editor.move(-20, -10)
    editor.drag((190, 160), (200, 175))
    editor.drag((130, 140), (120, 100))
    assert editor.box == near([120, 110, 200, 175])
    editor.press("ArrowRight", "ArrowRight", "Shift+ArrowUp", "Control+ArrowDown")
    assert harness.saved(editor)[0]["keys"] == [{"frame": 0, "box": near([122, 100, 202, 166])}]
    editor.press("Control+z")
    assert editor.box == near([120, 110, 200, 175])


def test_every_edit_can_be_undone_and_redone(harness):
    editor = harness.project(labels=LABELS).as_operator([track_on_square(1, 0, 20, 40)])
    page = editor.page
    editor.select("Person 1")
    editor.seek(30)
    edits = [
        lambda: editor.press("k"),
        lambda: editor.press("q"),
        lambda: page.get_by_role("group", name="Walking").get_by_role("button", name="Yes").click(),
        lambda: page.get_by_role("combobox", name="Facing").select_option("left"),
        lambda: editor.press("Alt+m"),
        lambda: editor.press("v", "k"),
        lambda: editor.press("v", "o"),
        lambda: editor.press("m") or editor.select("Person 1"),
        lambda: (
            page.get_by_role("combobox", name="Label").select_option(label="Dog")
            and editor.click("Change the label")
        ),
        lambda: editor.click("Delete the object"),
    ]
    states = [harness.saved(editor)]
    for edit in edits:
        edit()
        states.append(harness.saved(editor))
        assert states[-1] != states[-2]

    early, late = states[5]
    assert (frames_of(early["keys"]), changes(early["outside"])[-1]) == ([0, 20], (30, True))
    assert frames_of(late["keys"]) == [30, 40]
    [joined] = states[8]
    placed = [key for key in joined["keys"] if not key.get("anchor")]
    assert (frames_of(placed), changes(joined["outside"])) == ([0, 20, 30], [(0, False), (50, True)])
    assert [changes(timeline) for timeline in states[9][0]["attributes"].values()] == [[(30, True)]]

    def by_id(tracks):
        return sorted(tracks, key=lambda track: track["id"])

    for key, wanted in (("Control+z", states[-2::-1]), ("Control+Shift+z", states[1:])):
        for state in wanted:
            editor.press(key)
            assert by_id(harness.saved(editor)) == by_id(state)


def test_keys_typed_ahead_of_the_picture_act_on_the_frame_they_were_meant_for(harness):
    editor = harness.project().as_operator([track_on_square(1, 0)])
    editor.select("Person 1")
    editor.page.keyboard.type("vvvkvvdo")
    expect(editor.readout).to_have_text("Outside")
    [track] = harness.saved(editor)
    assert (frames_of(track["keys"]), changes(track["outside"])) == ([0, 30], [(49, True)])


def test_arrows_and_a_submission_wait_their_turn_behind_a_seek(harness):
    editor = harness.project().as_operator([stationary_track(1, BOX)])
    editor.select("Person 1")
    # In one task, so that no picture can arrive between the keys.
    editor.stage.evaluate(
        """(stage) => ["v", "v", "v", "ArrowRight", "ArrowRight", "v", "k", "Enter"].forEach((key) =>
            stage.dispatchEvent(
                new KeyboardEvent("keydown", {key, ctrlKey: key === "Enter", bubbles: true})))"""
    )
    editor.expect_step("accepted")
    assert frames_of(harness.job()["tracks"][0]["keys"]) == [0, 30, 40]


def test_a_join_and_a_new_label_ask_before_they_take_anything_away(harness, tmp_path):
    editor = harness.project(labels=LABELS).as_operator(
        [track_on_square(1, 0, 20, 40), stationary_track(2, BOX)]
    )
    page, label = editor.page, editor.page.get_by_role("combobox", name="Label")
    editor.select("Person 1")
    page.get_by_role("combobox", name="Facing").select_option("left")
    before = harness.saved(editor)

    label.select_option(label="Dog")
    expect(page.get_by_role("dialog")).to_contain_text("Dog cannot hold its values for Facing")
    editor.click("Cancel")
    expect(label.locator(":checked")).to_have_text("Person")
    editor.stage.focus()
    editor.press("m")
    editor.select("Person 2")
    expect(page.get_by_role("dialog")).to_contain_text("both visible on frames 0 to 59")
    page.screenshot(path=tmp_path / "join.png")
    assert harness.saved(editor) == before
    editor.click("Keep Person 2")
    assert [track["keys"] for track in harness.saved(editor)] == [[{"frame": 0, "box": BOX}]]


def test_a_flag_is_set_unset_or_untouched(harness):
    editor = harness.project(labels=LABELS).as_operator([track_on_square(1, 0)])
    editor.select("Person 1")
    walking = editor.page.get_by_role("group", name="Walking")
    for frame, answer in ((10, "Yes"), (30, "No")):
        editor.seek(frame)
        walking.get_by_role("button", name=answer).click()
    for frame, note, pressed in ((5, "untouched", []), (20, "from 10", ["Yes"]), (40, "from 30", ["No"])):
        editor.seek(frame)
        expect(walking).to_contain_text(note)
        expect(walking.get_by_role("button", pressed=True)).to_have_text(pressed)
    editor.seek(30)
    editor.click("Take back this change")
    [track] = harness.saved(editor)
    assert [changes(timeline) for timeline in track["attributes"].values()] == [[(10, True)]]
    assert frames_of(track["keys"]) == [0]


def test_zoom_and_pan_keep_boxes_in_source_pixels_and_follow_the_object(harness):
    editor = harness.project().as_operator([track_on_square(1, 0, 59)])
    point = editor.on_screen(180, 150)
    editor.page.mouse.move(*point)
    editor.page.mouse.wheel(0, -600)
    expect(editor.page.locator(".picture")).not_to_be_in_viewport(ratio=0.5)
    assert editor.on_screen(180, 150) == pytest.approx(point, abs=4)
    editor.drag((180, 150), (190, 148), button="right")
    assert editor.on_screen(180, 150)[0] > point[0] + 50
    editor.draw([160, 130, 175, 150])
    assert editor.box == near([160, 130, 175, 150])

    editor.select("Person 1")
    editor.press("z", "+", "+", "End")
    stage = editor.stage.bounding_box()
    assert 0 < editor.on_screen(*square(59)[:2])[0] < editor.on_screen(*square(59)[2:])[0] < stage["width"]
    editor.press("0")
    assert editor.page.locator(".picture").bounding_box()["height"] == pytest.approx(stage["height"], abs=1)


def test_lock_hide_and_dim(harness):
    editor = harness.project().as_operator([stationary_track(1, BOX), track_on_square(2, 0)])

    def edge_brightness():
        x, y = editor.on_screen(BOX[0], 140)
        return editor.screenshot()[round(y), round(x) - 2 : round(x) + 3].max()

    before = harness.saved(editor)
    editor.press("Tab", "l")
    editor.move(15, 0)
    editor.press("Delete")
    expect(editor.page.get_by_text("Person 1 is locked")).to_be_visible()
    assert harness.saved(editor) == before

    editor.press("Tab")
    editor.page.mouse.move(0, 0)
    bright = edge_brightness()
    editor.press("w")
    dimmed = edge_brightness()
    editor.click("Hide Person 1")
    assert bright > 200 > 120 > dimmed > edge_brightness() + 5


def test_the_timeline_seeks_selects_and_snaps_to_key_frames(harness):
    hidden = [{"frame": 30, "value": True}, {"frame": 45, "value": False}]
    editor = harness.project().as_operator(
        [stationary_track(1, BOX), track_on_square(2, 0, 17, 50, outside=hidden)]
    )
    editor.expect_paths()
    row = editor.objects.nth(1)
    expect(row.locator(".diamond")).to_have_count(3)
    expect(row.locator(".span")).to_have_count(2)
    assert row.locator(".sure").get_attribute("d").count("M") > 30

    editor.page.mouse.click(*editor.on_ruler(41))
    assert editor.wait_until_still().frame == 41
    editor.page.mouse.click(editor.on_ruler(17)[0] + 5, row.bounding_box()["y"] + 10)
    assert (editor.wait_until_still().frame, editor.selected_id) == (17, "2")
    visited = []
    for key in "rree":
        editor.press(key)
        visited.append(editor.frame)
    assert visited == [50, 50, 17, 0]


def test_the_tooltip_plays_an_object_s_key_frames_without_moving_the_playhead(harness):
    # These boxes lie on the bar code, so each slide tells which frame it was cut from.
    keys = [{"frame": frame, "box": [46, 2, 274, 30]} for frame in (0, 21, 42)]
    editor = harness.project().as_operator([{"id": "1", "keys": keys}])
    editor.seek(5)
    editor.page.mouse.move(*editor.on_screen(160, 16))
    film = editor.page.get_by_role("tooltip").locator("canvas")
    codes = set()
    while len(codes) < 3:
        row = film.evaluate("(canvas) => [...canvas.getContext('2d').getImageData(0, 80, 160, 1).data]")
        if row[4 * 80 + 3]:
            codes.add(videos.read_code(np.reshape(row, (1, 160, 4))[..., :3]))
    assert (codes, editor.frame) == ({0, 21, 42}, 5)


def test_a_worker_sees_instructions_scope_and_pay(harness):
    markup = "<img src=x onerror=alert(1)>"
    rates = {"base_cents": 5, "object_cents": 3}
    harness.project(labels=[{"name": markup}], instructions=f"Box all.\n{markup}", rates=rates, least_box=20)
    picture = cv2.imencode(".png", videos.draw(1))[1].tobytes()
    headers = {"Content-Type": "image/png"}
    harness.operator.post(
        f"{harness.project_url}/examples?caption=Like+this", content=picture, headers=headers
    )
    harness.operator.patch(
        f"/api/videos/{harness.video['id']}", json={"ignore_regions": [[230, 110, 320, 192]]}
    )
    editor = harness.as_worker()

    editor.press("i")
    dialog = editor.page.get_by_role("dialog", name="Instructions")
    for text in (markup, "hatched", "20 pixels"):
        expect(dialog).to_contain_text(text)
    expect(dialog.get_by_role("img")).to_have_js_property("naturalWidth", 160)
    editor.press("Escape")

    for box in (square(0), [100, 140, 112, 152], [250, 130, 300, 180]):
        editor.draw(box)
    editor.expect_saved()
    expect(editor.page.get_by_role("status", name="Pay so far")).to_have_text("$0.08 so far, 1 object")
    expect(editor.objects).to_have_text(
        [f"{markup} 1", f"{markup} 2not counted", f"{markup} 3not countedOccluded"]
    )
    x, y = map(round, editor.on_screen(305, 115))
    assert np.ptp(editor.screenshot()[y : y + 20, x : x + 20, 0]) > 20, "the ignore region is hatched"


def test_a_whole_job_by_keyboard_with_every_control_named(harness):
    editor = harness.project(FIXED, labels=LABELS).as_worker()
    page = editor.page
    editor.press("]", "]", "Shift+N", "Shift+ArrowLeft", "2")

    reached = set()
    for _ in range(60):
        page.keyboard.press("Tab")
        reached.add(page.evaluate("[...document.querySelectorAll('*')].indexOf(document.activeElement)"))
    controls = page.locator(":is(button, select, input, a, [tabindex]):not(:disabled)")
    places = controls.evaluate_all(
        "(all) => all.map((one) => [...document.querySelectorAll('*')].indexOf(one))"
    )
    assert len(places) > 30
    assert set(places) <= reached
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    roles = {"button", "combobox", "textbox", "slider", "checkbox", "link", "application", "image"}
    assert [node for node in tree if node["role"]["value"] in roles and not node["name"]["value"]] == []

    editor.stage.focus()
    editor.press("?")
    expect(page.get_by_role("dialog", name="Shortcuts")).to_contain_text("Next key frame")
    editor.press("Escape")
    while (step := editor.wait_for_question()) != "accepted":
        editor.press({"find": "Control+Enter", "submit": "Control+Enter", "describe": "x"}.get(step, "Enter"))
    assert harness.job()["tracks"][0]["keys"][0]["box"] == near([134, 80, 166, 112])


def test_an_expert_swaps_tracks_again_and_deletes_many_without_a_network(harness):
    def anchors(number, *boxes):
        keys = [{"frame": frame, "box": box, "anchor": True} for frame, box in boxes]
        return {"id": str(number), "keys": keys}

    still, wrong = [250, 140, 290, 180], [200, 60, 230, 90]
    ends = [{"frame": 3, "value": True}]
    editor = harness.project().as_operator(
        [
            anchors(1, (0, square(0)), (29, square(29)), (30, still), (59, still)),
            anchors(2, (0, still), (29, still), (30, square(30)), (45, wrong), (59, square(59))),
            *(stationary_track(n, [9 * n, 150, 9 * n + 8, 170], outside=ends) for n in range(3, 20)),
        ]
    )
    editor.select("Person 1")
    editor.expect_paths()
    before = editor.boxes([10, 40])

    editor.page.route("**/api/**", lambda route: route.abort())
    editor.seek(30)
    editor.press("Shift+S")
    editor.click("Person 2")
    editor.seek(30)
    editor.press("Shift+K")
    editor.seek(59)
    editor.press("Shift+K", "/")
    editor.page.get_by_label("Shorter than").fill("5")
    expect(editor.objects).to_have_count(17)
    editor.press("Enter", "Control+a", "Delete", "Control+z", "Delete", "Escape")
    expect(editor.objects).to_have_count(2)
    editor.page.unroute("**/api/**")

    assert [track["id"] for track in harness.saved(editor)] == ["1", "2"]
    editor.expect_paths()
    assert editor.boxes([10, 45]) == [before[0], pytest.approx(square(45), abs=3)]
    editor.select("Person 2")
    assert editor.boxes([40]) == before[1:]


def test_the_timeline_grows_and_keeps_the_selected_row_in_view(harness):
    editor = harness.project().as_operator(
        [
            stationary_track(n, [10 * n, 150, 10 * n + 8, 170], outside=[{"frame": 1, "value": True}])
            for n in range(1, 31)
        ]
    )
    timeline, row = editor.page.get_by_role("region", name="Timeline"), editor.page.locator("li.selected")
    usual = timeline.bounding_box()
    editor.press("t", *["Tab"] * 25)
    assert timeline.bounding_box()["height"] > 2 * usual["height"]
    expect(row).to_be_in_viewport(ratio=0.9)
    editor.page.get_by_role("separator", name="Height of the timeline").hover()
    editor.page.mouse.down()
    editor.page.mouse.move(400, usual["y"] - 30)
    editor.page.mouse.up()
    assert timeline.bounding_box()["height"] == pytest.approx(usual["height"] + 30, abs=1)
    expect(row).to_be_in_viewport(ratio=0.9)
