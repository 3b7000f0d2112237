"""Works through the check flow: questions, sheets, the search for what is missing, and the review."""

import json

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.effort.annotator import GOOD_ENOUGH, KEY, LOOK, Annotator
from benchmarks.effort.scenes import overlap
from benchmarks.effort.sheets import READY, SheetChecker


class Checking:
    def __init__(self, annotator: Annotator, detections: list[list[float]]) -> None:
        """`detections` are rows of frame and box. The video shows those that are in no track."""
        self._annotator, self._editor = annotator, annotator.editor
        self._detections = np.array([row[:5] for row in detections]).reshape(-1, 5)
        self._sheets = SheetChecker(annotator)

    def run(self) -> None:
        actions = {
            "carry": lambda: self._annotator.press("a"),
            "away": lambda: self._annotator.press("Enter"),  # One that does come back is found by the search.
            "question": self._answer,
            "sheet": self._sheets.check_track,
            "find": self._search,
            "doubts": self._sheets.check_doubts,
        }
        while True:
            self._annotator.wait(*READY)
            if (step := self._editor.step) == "submit":
                return
            actions[step]()

    def _answer(self) -> None:
        annotator = self._annotator
        question = json.loads(self._editor.view.locator("[data-question]").get_attribute("data-question"))
        kind, tracks, frames = question["kind"], question["tracks"], question["frames"]
        boxes = annotator.shown_boxes()

        def look(track: int, frame: int) -> object:
            annotator.pay("looking", LOOK)
            return annotator.object_in(boxes[tracks[track]][frames[frame]], frames[frame])

        if kind == "real":
            yes = look(0, 0) is not None
        elif kind == "swap":
            (a, later_a), (b, later_b) = ((look(track, 0), look(track, 1)) for track in (0, 1))
            yes = a is not later_a and ((a and a is later_b) or (b and b is later_a))
        else:
            first, second = look(0, 0), look(-1, 1)
            yes = first is second and (first is not None or kind == "split")
        if annotator.overlooks():
            yes = kind in ("real", "split")
        annotator.press("y" if yes else "n")

    def _search(self) -> None:
        """Does one thing in the search: adds an object, or plays on to the next stop."""
        annotator, editor = self._annotator, self._editor
        frame, marker = editor.frame, editor.guide.get_attribute("data-marker")
        if found := annotator.unboxed_on_still(frame):
            truth = found.boxes[frame]
            if marker and overlap(json.loads(marker), truth) >= GOOD_ENOUGH:
                annotator.press("y")
            elif not self._click_detection(frame, truth):
                annotator.draw(truth, editor.on_screen)
            annotator.meant[editor.selected_id] = found
            return
        last = frame == annotator.frames - 1
        annotator.press("n" if marker else "Enter" if last else "Space")
        if not last:
            stop = int(editor.stage.get_attribute("data-destination"))
            if noticed := annotator.unboxed_in_playback(frame, stop, since=0):
                annotator.pay("keys", KEY)  # Space
                stop = noticed[0]
            annotator.watch(stop - frame)
            for shown in (*range(frame, stop, int(annotator.rate))[1:], stop):  # A longer step is a jump.
                editor.seek(shown)
            annotator.until(*READY)

    def _click_detection(self, frame: int, truth: ArrayLike) -> bool:
        """Clicks a dashed box that fits the object, if there is one. Returns whether that added it."""
        boxes = self._detections[self._detections[:, 0] == frame, 1:]
        fitting = boxes[overlap(boxes, truth) >= GOOD_ENOUGH]
        if not len(fitting) or not self._annotator.is_clear_of_tracks(fitting[0], frame):
            return False
        self._annotator.click_at(self._editor.on_screen(*(fitting[0, :2] + fitting[0, 2:]) / 2))
        return self._editor.step == "sheet"
