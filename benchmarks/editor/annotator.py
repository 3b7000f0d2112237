"""A simulated annotator who knows the truth, has an unsteady hand, and does what the guide asks."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.matching import iou
from tests.editor.page import EditorPage

TREMOR = 0.04  # standard deviation of each side, as a share of the box's width or height
GOOD_ENOUGH = 0.7  # the overlap with the truth from which a box is accepted

# An object's box on each frame; NaN where it is absent.
Truth = NDArray[np.float64]


class Annotator:
    def __init__(self, editor: EditorPage, truths: list[Truth]) -> None:
        self.actions = Counter(drags=0, presses=0)
        self.followed: dict[str, Truth] = {}
        self._editor, self._truths = editor, truths
        self._chance = np.random.default_rng(0)

    def annotate(self) -> None:
        editor = self._editor
        # Slow playback, cut short once the path is in, has the stops of a person who watches at normal speed.
        editor.press("[", "[")
        for truth in self._truths:
            editor.seek(int(np.flatnonzero(~np.isnan(truth[:, 0]))[0]))
            self._draw(truth[editor.frame])
            self.followed[editor.selected_id] = truth
            self._answer_until("find")
        self._press("Control+Enter")
        self._answer_until("accepted")

    def _answer_until(self, last: str) -> None:
        editor = self._editor
        while True:
            editor.expect_paths()
            if editor.step == "watch":
                editor.press("End")
            elif editor.guide.get_by_role("button", name="Skip to the stop").is_visible():
                editor.press("s")
            if (step := editor.wait_for_question()) == last:
                return
            if step in ("follow", "check", "edge", "away"):
                self._judge(step, self.followed[editor.selected_id])
            else:
                self._press("Control+Enter" if step == "submit" else "Enter")

    def _judge(self, step: str, truth: Truth) -> None:
        frame = self._editor.frame
        visible = ~np.isnan(truth[:, 0])
        if step == "edge":
            self._press("y" if visible[frame] else "n")
        elif step == "away":
            self._draw(truth[frame]) if visible[frame] else self._press("Enter")
        elif not visible[frame]:
            self._press("h" if visible[frame:].any() else "g")
        else:
            if iou(np.array([self._editor.box]), truth[[frame]])[0] < GOOD_ENOUGH:
                self._draw(truth[frame])
            self._press("Enter")

    def _draw(self, box: NDArray[np.float64]) -> None:
        self.actions["drags"] += 1
        shaken = box + self._chance.normal(0, TREMOR, 4) * np.tile(box[2:] - box[:2], 2)
        self._editor.draw(np.clip(shaken, 0.5, np.tile(self._editor.size, 2) - 0.5).tolist())

    def _press(self, key: str) -> None:
        self.actions["presses"] += 1
        self._editor.page.keyboard.press(key)
