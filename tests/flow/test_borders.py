"""The boxes on the screen and those in the export, on every frame across a segment border."""

from contextlib import ExitStack

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.harness import EditorHarness

LABELS = [
    {"name": "Car", "attributes": [{"name": "Braking"}, {"name": "Turning", "choices": ["left", "right"]}]}
]
STARTS = (0, 75, 150)  # of the segments, which share 15 frames with each neighbour
LAST = 229
# For each segment, its frames on a border and six more.
END_OF_FIRST, START_OF_SECOND = range(69, 90), range(75, 96)
END_OF_SECOND, START_OF_THIRD = range(144, 165), range(150, 171)


def on_screen(editor, segment, frames):
    """For each of these frames of the video, the boxes of all objects."""
    editor.expect_saved()
    editor.expect_paths()
    objects = []
    for row in editor.objects.all():
        row.locator("button.name").click()
        objects.append(editor.wait_until_still().boxes(frame - STARTS[segment] for frame in frames))
    return {frame: sorted(filter(None, boxes)) for frame, *boxes in zip(frames, *objects, strict=True)}


def assert_exported(tracks, seen):
    for frame, boxes in seen.items():
        exported = sorted(
            row[:4].tolist() for one in tracks for row in one.path.xyxy[one.path.frames == frame]
        )
        assert exported == [pytest.approx(box, abs=0.02) for box in boxes], f"frame {frame}"


def box_at(track, frame):
    return track.path.xyxy[track.path.frames == frame][0]


def mend(editor, name, truth, segment, frames):
    editor.select(name)
    for frame in frames:
        editor.seek(frame)
        editor.expect_paths()  # A path that arrived between aiming and pressing would move the box.
        editor.fit(truth.boxes[STARTS[segment] + frame].tolist())


def test_two_people_get_the_export_that_they_saw(server, sample, browser, tmp_path):
    car, hidden_car = sample.truths[0], sample.truths[2]
    with ExitStack() as stack:
        harness = EditorHarness(server, browser, sample.file, stack)
        harness.project(cutting={**sample.cutting, "last_frame": LAST}, publish=False, labels=LABELS)
        assert tuple(segment["first_frame"] for segment in harness.segments) == STARTS
        colleague = harness.colleague()

        def submit(editor, segment, frames):
            seen = on_screen(editor, segment, frames)
            editor.submit()
            assert_exported(tracks := harness.exported(tmp_path), seen)
            assert [one.id for one in tracks] == [1, 2]
            return seen, tracks

        def reopen(segment, frames, token=None):
            editor = harness.as_operator(segment=segment, token=token)
            assert_exported(harness.exported(tmp_path), on_screen(editor, segment, frames))
            assert editor.step == "find"
            editor.select("Car 1")
            return editor

        # The first segment. The second car is hidden on its last frames.
        editor = harness.as_operator()
        for number, (truth, frames) in enumerate(((car, (30, 60, 89)), (hidden_car, (30, 60, 81))), start=1):
            editor.seek(0)
            editor.draw(truth.boxes[0].tolist())
            mend(editor, f"Car {number}", truth, 0, frames)
        editor.press("f", "o")
        first_seen, _ = submit(editor, 0, END_OF_FIRST)

        # Both carry over. The hidden one is asked for, and comes back on frame 18.
        editor.guide.get_by_role("button", name="Next segment").click()
        editor.expect_step("carry")
        editor.press("a")
        expect(editor.guide).to_contain_text("Does Car 2 come back?")
        editor.seek(30)
        editor.draw(hidden_car.boxes[105].tolist())
        while (step := editor.wait_for_question()) != "find":
            editor.press("Enter" if step != "edge" else "y" if editor.frame >= 18 else "n")
        editor.select("Car 2")
        editor.seek(50)
        editor.press("o")
        mend(editor, "Car 1", car, 1, (29, 60, 89))
        for frame, answer in ((3, "Yes"), (12, "No")):
            editor.seek(frame)
            editor.page.get_by_role("group", name="Braking").get_by_role("button", name=answer).click()
        editor.seek(5)
        editor.page.get_by_role("combobox", name="Turning").select_option("left")
        editor.page.screenshot(path=tmp_path / "carried.png")
        _, tracks = submit(editor, 1, START_OF_SECOND)
        editor.page.close()
        assert_exported(tracks, {frame: first_seen[frame] for frame in range(69, 75)})
        assert tracks[1].path.frames.tolist() == [*range(82), *range(93, 125)]
        assert [tuple(change) for change in tracks[0].attributes["Braking"]][:2] == [(78, True), (87, False)]
        assert tuple(tracks[0].attributes["Turning"][0]) == (80, "left")

        # The colleague does the third segment without seeing the second. Reopened, both show the blend.
        editor = harness.as_operator(segment=2, token=colleague)
        editor.draw(car.boxes[150].tolist())
        mend(editor, "Car 3", car, 2, (40, 79))  # It has the next free number until it is joined.
        editor.submit()
        editor.page.close()
        reopen(2, START_OF_THIRD, colleague).page.close()
        reopen(1, END_OF_SECOND).page.close()

        # The colleague moves the box on the first segment's last frame by 20 pixels.
        before = harness.exported(tmp_path)[0]
        editor = reopen(0, END_OF_FIRST, colleague)
        editor.seek(89)
        editor.move(20, 0)
        _, tracks = submit(editor, 0, END_OF_FIRST)
        editor.page.close()
        assert box_at(tracks[0], 89) - box_at(before, 89) == pytest.approx([20, 0, 20, 0], abs=0.5)
        assert np.array_equal(tracks[0].path.xyxy[90:], before.path.xyxy[90:])

        # The operator moves the carried-over car by 20 pixels on two key frames of the second.
        before = tracks[0]
        editor = reopen(1, START_OF_SECOND)
        for frame in (0, 14):
            editor.seek(frame)
            editor.expect_paths()
            editor.move(0, -20)
        _, tracks = submit(editor, 1, START_OF_SECOND)
        editor.page.close()
        assert tracks[0].path.frames.tolist() == [*range(LAST + 1)]
        assert box_at(tracks[0], 75) - box_at(before, 75) == pytest.approx([0, -20, 0, -20], abs=0.5)

        # The colleague marks it outside from frame 80 of the first.
        editor = reopen(0, END_OF_FIRST, colleague)
        editor.seek(80)
        editor.press("o")
        _, tracks = submit(editor, 0, END_OF_FIRST)
        assert tracks[0].path.frames.tolist() == [*range(80), *range(90, LAST + 1)]
        assert harness.page_errors == []
