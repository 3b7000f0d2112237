"""How the simulated annotator reads a sheet. Of the truth it uses only what lies inside the crops."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

import numpy as np

from benchmarks.effort.annotator import ASKED, GOOD_ENOUGH, LEAST_LENGTH, LOOK, STILL, TRACKED, Annotator
from benchmarks.effort.scenes import TrueObject, overlap, share_inside

READY = (ASKED, STILL, TRACKED, "!$('.crops[aria-busy=true], .crops [aria-busy=true]')")
IN_VIEW, WHOLE = 0.4, 0.95  # the share of an object inside a crop from which it is seen, and can be drawn
LOOK_AHEAD = 2  # crops that are looked at past one without the object, in case it comes back
MOST_TRIES = 2  # edits on one crop

_CROPS = """() => [...document.querySelectorAll('.tile')].map((tile) => {
    const numbers = (text) => text?.split(',').map(Number) ?? null;
    const view = tile.querySelector('.crop-view'), { left, top, width } = view.getBoundingClientRect();
    return {
        track: tile.dataset.of,
        frame: Number(tile.dataset.frame),
        box: numbers(tile.dataset.box),
        region: numbers(view.dataset.region),
        place: [left, top, width],
        is_key: tile.matches('.key'),
        changed: tile.matches('.changed'),
        candidate: numbers(tile.querySelector('.candidate')?.dataset.box),
        named: [...tile.querySelectorAll('.outline span')].map((one) => one.textContent),
    };
})"""

# "wrong": the object is in the crop, and not in its box. "absent": it is not in the crop, which has a box.
# "missing": it is in a crop that has no box.
Verdict = Literal["fits", "wrong", "absent", "missing"]


@dataclass(frozen=True)
class Crop:
    track: str
    frame: int
    box: list[float] | None
    region: list[float]
    place: list[float]  # left, top and side on the screen
    is_key: bool
    changed: bool
    candidate: list[float] | None  # the dashed box of another track
    named: list[str]  # the checked tracks whose boxes it shows

    @property
    def scale(self) -> float:
        return self.place[2] / (self.region[3] - self.region[1])

    def on_screen(self, x: float, y: float) -> tuple[float, float]:
        inside = np.clip((np.array([x, y]) - self.region[:2]) * self.scale, 1, self.place[2] - 1)
        return tuple(inside + self.place[:2])


class SheetChecker:
    def __init__(self, annotator: Annotator) -> None:
        self._annotator, self._editor = annotator, annotator.editor
        self._seen: set[tuple[str, int]] = set()
        self._verdicts: dict[tuple[str, int], Verdict] = {}
        self._tries: Counter[tuple[str, int]] = Counter()
        self._proposed: set[str] = set()
        self._accepted: dict[str, TrueObject] = {}  # by name

    def check_track(self) -> None:
        """Makes one edit, or accepts the sheet. It reads outwards from a crop that is known to be right."""
        annotator, crops = self._annotator, self._read()
        track = crops[0].track
        if track not in annotator.meant:
            if not (subject := self._identify(crops)):
                return annotator.press("x")
            annotator.meant[track] = subject
            self._proposed.add(track)
        truth = annotator.meant[track]
        on_it = [bool(crop.box) and annotator.object_in(crop.box, crop.frame) is truth for crop in crops]
        origin = max(
            range(len(crops)), key=lambda i: (crops[i].is_key and track not in self._proposed, on_it[i])
        )
        for forward, onward in ((True, crops[origin:]), (False, crops[:origin][::-1])):
            for i, crop in enumerate(onward):
                if self._judge(crop) != "fits":
                    return self._mend(onward[i:], forward)
        self._accepted[self._editor.view.locator(".selected .name").inner_text()] = truth
        annotator.press("Enter")
        return None

    def check_doubts(self) -> None:
        for crop in self._read():
            if (verdict := self._judge(crop)) != "fits":
                return self._draw(crop) if verdict == "wrong" else self._say(crop, "Hidden here")
        self._annotator.press("Enter")
        return None

    def _read(self) -> list[Crop]:
        """The crops on the screen. Those that the sheet marks as new, or that have gone, are forgotten."""
        crops = [Crop(**crop) for crop in self._editor.page.evaluate(_CROPS)]
        unchanged = {(crop.track, crop.frame) for crop in crops if not crop.changed and not crop.is_key}
        self._seen &= unchanged
        self._verdicts = {at: verdict for at, verdict in self._verdicts.items() if at in unchanged}
        return crops

    def _look(self, crop: Crop) -> None:
        if (crop.track, crop.frame) not in self._seen:
            self._seen.add((crop.track, crop.frame))
            self._annotator.pay("looking", LOOK)

    def _identify(self, crops: list[Crop]) -> TrueObject | None:
        """Looks at every box of a proposed track. Its object is the first that is in two of them."""
        boxed = [crop for crop in crops if crop.box]
        for crop in boxed:
            self._look(crop)
        seen = Counter(filter(None, (self._annotator.object_in(crop.box, crop.frame) for crop in boxed)))
        return max(seen, key=lambda one: seen[one] >= 2, default=None)

    def _judge(self, crop: Crop) -> Verdict:
        at = crop.track, crop.frame
        if crop.is_key or self._tries[at] >= MOST_TRIES:
            return "fits"
        if at not in self._verdicts:
            self._look(crop)
            self._verdicts[at] = self._verdict(crop, self._annotator.meant[crop.track])
        return self._verdicts[at]

    def _verdict(self, crop: Crop, truth: TrueObject) -> Verdict:
        box = truth.boxes[crop.frame]
        in_view = share_inside(box, crop.region) >= IN_VIEW
        if crop.box is None:
            large = (box[2:] - box[:2]).max() * crop.scale >= LEAST_LENGTH
            seen = truth.required[crop.frame] and in_view and large and not self._annotator.overlooks()
            return "missing" if seen and not self._is_boxed(crop, truth) else "fits"
        if self._annotator.accepts(crop.box, truth, crop.frame, crop.scale):
            return "fits"
        return "wrong" if truth.present[crop.frame] and in_view else "absent"

    def _is_boxed(self, crop: Crop, truth: TrueObject) -> bool:
        """Whether the crop shows a checked track's box on the object."""
        for name in crop.named:
            self._annotator.pay("looking", LOOK)
            if self._accepted.get(name) is truth:
                return True
        return False

    def _mend(self, onward: list[Crop], forward: bool) -> None:
        """The first of these crops is faulty. They lead away from the part that is right."""
        annotator, first = self._annotator, onward[0]
        verdict, truth = self._judge(first), annotator.meant[first.track]
        if first.candidate and (verdict == "missing" or (verdict == "wrong" and forward)):
            annotator.pay("looking", LOOK)
            if overlap(first.candidate, truth.boxes[first.frame]) >= GOOD_ENOUGH:
                return self._say(first, "It is the dashed one")
        boxed = [crop for crop in onward if crop.box]
        if first.track in self._proposed and forward and verdict != "missing":
            inside = [annotator.object_in(crop.box, crop.frame) for crop in boxed]
            if truth not in inside and len([*filter(None, inside)]) >= 2:
                return self._say(first, "Someone else from here")
        if verdict == "absent":
            known = [crop for crop in boxed if crop.is_key or (crop.track, crop.frame) in self._seen]
            later = known + boxed[: LOOK_AHEAD + 1]
            if any(self._judge(crop) != "absent" and truth.present[crop.frame] for crop in later):
                return self._say(first, "Hidden here")
            return self._say(first, "Gone from here" if forward else "Not there yet")
        run = [*takewhile(lambda crop: self._judge(crop) == verdict, onward)]
        after = onward[len(run) : len(run) + 1]
        if verdict == "wrong" and after and after[0].box and self._judge(after[0]) == "fits":
            return self._draw(run[len(run) // 2])
        whole = [crop for crop in run if share_inside(truth.boxes[crop.frame], crop.region) >= WHOLE]
        return self._draw((whole or run)[-1])

    def _draw(self, crop: Crop) -> None:
        annotator = self._annotator
        box = annotator.meant[crop.track].boxes[crop.frame]
        if share_inside(box, crop.region) >= WHOLE:
            self._note_edit(crop)
            return annotator.draw(box, crop.on_screen)
        self._say(crop, "Open the full picture")
        annotator.wait(STILL)
        annotator.draw(box, self._editor.on_screen)
        return None

    def _say(self, crop: Crop, button: str) -> None:
        self._note_edit(crop)
        self._editor.page.mouse.move(*crop.on_screen(*crop.region[:2]))
        tile = self._editor.view.locator(f'.tile[data-of="{crop.track}"][data-frame="{crop.frame}"]')
        self._annotator.click(tile.locator(f'button:text-is("{button}"), button[aria-label="{button}"]'))

    def _note_edit(self, crop: Crop) -> None:
        self._tries[crop.track, crop.frame] += 1
        self._verdicts.pop((crop.track, crop.frame), None)
