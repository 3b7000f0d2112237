"""Works through the guide that follows one object at a time, from stop to stop."""

from contextlib import suppress

import numpy as np
from playwright.sync_api import TimeoutError

from benchmarks.effort.annotator import ASKED, CLICK, DRAW, GOOD_ENOUGH, KEY, STILL, TRACKED, Annotator
from benchmarks.effort.scenes import TrueObject, overlap

SETTLING_MS = 2000  # for the video to reach the frame that it plays from


class Following:
    """Where the rules leave a choice, it is made in this flow's favour.

    The annotator knows whether a vanished object will come back, and finds an object's exact first frame
    with one seek.
    """

    def __init__(self, annotator: Annotator, interval: int) -> None:
        self._annotator, self._editor, self._interval = annotator, annotator.editor, interval
        self._mended: set[tuple[str, int]] = set()
        self._sought: set[int] = set()

    def run(self) -> None:
        self._find_objects(playing=False)
        self._annotator.press("Control+Enter")
        self._annotator.until("$('.question h2').textContent.startsWith('Watch')")
        self._find_objects(playing=True)
        self._annotator.press("Enter")
        self._answer_until("submit")

    def _find_objects(self, playing: bool) -> None:
        """Watches the whole video, and follows each object that is seen to have no box."""
        annotator, editor = self._annotator, self._editor
        step, frame, last = editor.step, 0, annotator.frames - 1
        while True:
            while not playing and (found := annotator.unboxed_on_still(frame)):
                self._take_up(found, frame)
                self._answer_until(step)
            if frame == last:
                return
            if not playing:
                annotator.pay("keys", KEY)  # Space
            noticed = annotator.unboxed_in_playback(frame, last, since=frame)
            annotator.watch((noticed[0] if noticed else last) - frame)
            if noticed and noticed[1] not in self._sought:
                self._sought.add(frame := noticed[1])
                annotator.seek(frame)
            else:
                editor.seek(frame := noticed[0] if noticed else last)
            playing = False

    def _take_up(self, found: TrueObject, frame: int) -> None:
        """Draws a new object, or mends the track that has lost this one."""
        annotator, editor = self._annotator, self._editor
        editor.seek(frame)
        known = next((track for track, one in annotator.meant.items() if one is found), None)
        if known is None:
            annotator.draw(found.boxes[frame], editor.on_screen)
            annotator.meant[editor.selected_id] = found
            return
        annotator.pay("clicks", CLICK)
        editor.view.locator(f'[data-track="{known}"] .name').click()
        editor.wait_until_still().seek(frame)
        if not editor.box:
            annotator.press("o")
        annotator.until(TRACKED)
        annotator.pay("boxes", DRAW)
        editor.fit(annotator.shaken(found.boxes[frame]).tolist())
        annotator.click(editor.view.get_by_role("button", name="Go over it with the guide"))

    def _answer_until(self, last: str) -> None:
        annotator, editor = self._annotator, self._editor
        while True:
            waited = annotator.until(ASKED, f"({STILL} || !$('[data-step=edge]'))")
            if (step := editor.step) == last:
                return
            if step in ("follow", "check"):
                waited += annotator.until(TRACKED, ASKED)
                if editor.step != step:
                    annotator.pay("waiting", waited)
                    continue
            start = self._play_to_stop(step)
            # The tracker works while the video plays.
            annotator.pay("waiting", max(0, waited - annotator.watch(editor.frame - start)))
            if step == "origin":
                began_earlier = annotator.meant[editor.selected_id].required[editor.frame - 1]
                annotator.press("b" if began_earlier else "Enter")
            else:
                self._answer(step, annotator.meant[editor.selected_id], start)

    def _play_to_stop(self, step: str) -> int:
        """Moves a playing video to where it would stop. Returns the frame from which it played."""
        annotator, editor = self._annotator, self._editor
        if not editor.view.locator(".icon.pause").count():
            annotator.until(STILL)
            return editor.frame
        with suppress(TimeoutError):  # Playing backwards does not play the video element.
            editor.page.wait_for_selector("body[data-playing]", timeout=SETTLING_MS)
        start = editor.frame
        if step == "follow":
            editor.press("s")
        else:
            direction = -1 if "earlier" in editor.guide.inner_text() else 1
            editor.seek(int(np.clip(start + direction * self._interval, 0, annotator.frames - 1)))
        return start

    def _answer(self, step: str, truth: TrueObject, start: int) -> None:
        annotator, editor = self._annotator, self._editor
        frame = editor.frame
        if step == "edge":
            return annotator.press("y" if truth.present[frame] else "n")
        if step == "away":
            if truth.present[frame] and not editor.box:
                return annotator.draw(truth.boxes[frame], editor.on_screen)
            return annotator.press("Enter")
        fits = not editor.box or annotator.accepts(editor.box, truth, frame, annotator.stage_scale)
        if fits and (slip := self._slip(truth, start, frame)) is not None:
            annotator.seek(frame := slip)
            fits = False
        if fits:
            annotator.press("Enter")
        elif truth.present[frame]:
            annotator.draw(truth.boxes[frame], editor.on_screen)
            annotator.press("Enter", judged=False)
        else:
            comes_back = truth.present[frame:].any() and truth.present[:frame].any()
            annotator.press("h" if comes_back else "g")
        return None

    def _slip(self, truth: TrueObject, start: int, stop: int) -> int | None:
        """The middle of a second, just watched, in which the box was wrong throughout."""
        second, track = round(self._annotator.rate), self._editor.selected_id
        if abs(stop - start) < second:
            return None
        boxes = self._annotator.shown_boxes()[track]
        wrong = truth.required & ~np.isnan(boxes[:, 0]) & (overlap(boxes, truth.boxes) < GOOD_ENOUGH)
        watched = np.arange(min(start, stop), max(start, stop))
        runs = np.split(watched, np.flatnonzero(np.diff(wrong[watched])) + 1)
        longest = max(runs, key=lambda run: wrong[run].sum())
        middle = int(longest[len(longest) // 2])
        if wrong[longest].sum() < second or (track, middle) in self._mended:
            return None
        self._mended.add((track, middle))
        return middle
