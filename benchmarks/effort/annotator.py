"""The simulated annotator's eyes and hands, and the price of each use. Every flow is worked with these."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from playwright.sync_api import Locator
from scipy.optimize import linear_sum_assignment

from benchmarks.effort.scenes import Scene, TrueObject, overlap
from tests.editor.page import EditorPage

# Seconds. They are fixed, so that flows can be compared: docs/benchmarks.md gives their sources.
DRAW, CLICK, KEY, REPEATED_KEY, LOOK, SEEK = 4.0, 2.7, 1.6, 0.3, 0.3, 5.0
WATCHING_SPEED = 2

GOOD_ENOUGH = 0.6  # the IoU with the truth from which a box is accepted
ON_IT = 0.3  # the IoU from which a box is taken to be meant for an object
RECOGNISED = 0.45  # the IoU from which a box is seen to hold one object, and not its neighbour
OVERLOOKED = 0.05  # the share of wrong boxes that are accepted
TREMOR = 0.04  # standard deviation of each drawn side, as a share of the box's width or height
LEAST_LENGTH = 40  # screen pixels: a shorter box cannot be judged

# Waits without polling, which would cost the browser CPU time.
_UNTIL = """() => new Promise((resolve) => {
    const $ = (selector) => document.querySelector(selector);
    const look = () => (%s) && (observer.disconnect(), resolve());
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    setTimeout(() => resolve("timed out"), 180000);
    setTimeout(look);
})"""
STILL = "$('.stage').ariaBusy === 'false'"
TRACKED = "!$('[data-track]:not([data-path=complete])')"
ASKED = "!$('.question h2').textContent.endsWith('…')"


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Annotator:
    """The editor's playback speed must be 0. `watch` prices the frames, and the video is then moved on."""

    def __init__(
        self,
        editor: EditorPage,
        scene: Scene,
        job: dict,
        paths: Callable[[], list[dict]],
        processes: Sequence[int],
        seed: int,
    ) -> None:
        """`paths` asks the server for the job's paths. `processes` are the server's and the page's."""
        self.editor, self._scene = editor, scene
        self.frames, self.rate = job["frames"], job["rate"]
        self.objects = scene.objects(self.frames, editor.size)
        self.meant: dict[str, TrueObject] = {}  # by track id: the object that the annotator has boxed with it
        self.seconds: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self._paths, self._processes = paths, processes
        self._chance = np.random.default_rng(seed)
        self._last_key = ""
        self._cpu_at_input = self._cpu()
        self._searched_frames: set[int] = set()
        self._noticed: set[tuple[TrueObject, int]] = set()
        self.stage_scale = editor.on_screen(0, 1)[1] - editor.on_screen(0, 0)[1]

    def pay(self, what: str, seconds: float) -> None:
        self.seconds[what] += seconds
        self.counts[what] += 1

    def press(self, key: str, judged: bool = True) -> None:
        self.pay("keys", REPEATED_KEY if key == self._last_key and not judged else KEY)
        self._last_key = key
        self._cpu_at_input = self._cpu()
        self.editor.page.keyboard.press(key)

    def click(self, target: Locator) -> None:
        place = target.bounding_box()
        self.click_at((place["x"] + place["width"] / 2, place["y"] + place["height"] / 2))

    def click_at(self, point: Sequence[float]) -> None:
        with self._holding_button(point):
            self.pay("clicks", CLICK)

    def draw(self, box: ArrayLike, on_screen: Callable[[float, float], tuple[float, float]]) -> None:
        """Drags from corner to corner, with an unsteady hand and on whole screen pixels."""
        self.pay("boxes", DRAW)
        shaken, page = self.shaken(box), self.editor.page
        start, end = np.round(on_screen(*shaken[:2])), np.round(on_screen(*shaken[2:]))
        page.keyboard.down("Shift")
        with self._holding_button(start.tolist()):
            page.mouse.move(*np.maximum(end, start + 4).tolist())
        page.keyboard.up("Shift")

    def shaken(self, box: ArrayLike) -> NDArray[np.float64]:
        box = np.asarray(box)
        shaken = box + self._chance.normal(0, TREMOR, 4) * np.tile(box[2:] - box[:2], 2)
        return shaken.clip(1, np.tile(self.editor.size, 2) - 1)

    def seek(self, frame: int) -> None:
        self.pay("seeking", SEEK)
        self.editor.seek(frame)

    def watch(self, frames: int) -> float:
        self.pay("watching", seconds := abs(frames) / self.rate / WATCHING_SPEED)
        return seconds

    def until(self, *conditions: str) -> float:
        """Waits until the page meets the conditions. Returns the product's CPU seconds since the last input.

        They are what the clock would show on one free core, however busy the machine is.
        """
        assert not self.editor.page.evaluate(_UNTIL % " && ".join(conditions)), conditions
        before, self._cpu_at_input = self._cpu_at_input, self._cpu()
        return self._cpu_at_input - before

    def wait(self, *conditions: str) -> None:
        self.pay("waiting", self.until(*conditions))

    def accepts(self, box: ArrayLike, meant: TrueObject, frame: int, scale: float) -> bool:
        """Judges a box on a picture of `scale` screen pixels to a source pixel."""
        if not meant.present[frame] and self._scene.is_unlabelled(box, frame):
            return True
        truth = meant.boxes[frame]
        sides = np.array([box, truth], float)
        too_small = np.nanmax(sides[:, 2:] - sides[:, :2]) * scale < LEAST_LENGTH
        return bool(too_small or overlap(box, truth) >= GOOD_ENOUGH or self.overlooks())

    def overlooks(self) -> bool:
        return self._chance.random() < OVERLOOKED

    def object_in(self, box: ArrayLike, frame: int) -> TrueObject | None:
        overlaps = overlap([one.boxes[frame] for one in self.objects], box)
        return self.objects[overlaps.argmax()] if overlaps.max() >= RECOGNISED else None

    def is_clear_of_tracks(self, box: ArrayLike, frame: int) -> bool:
        return all(overlap(boxes[frame], box) < ON_IT for boxes in self.shown_boxes().values())

    def shown_boxes(self) -> dict[str, NDArray[np.float64]]:
        """What the video shows of each track, as (frames, 4)."""
        self.until(TRACKED, "$('.save-state').textContent === 'Saved'")
        return {
            path["track"]: np.array([box[:4] if box else [np.nan] * 4 for box in path["boxes"]])
            for path in self._paths()
        }

    def unboxed(self) -> NDArray[np.bool_]:
        """(objects, frames): where the video shows a required object, large enough to see, with no box."""
        truths = np.array([one.boxes for one in self.objects])
        boxes = np.array([*self.shown_boxes().values()]).reshape(-1, self.frames, 4)
        overlaps = overlap(truths[:, None], boxes[None])
        large = (truths[..., 2:] - truths[..., :2]).max(axis=-1) * self.stage_scale >= LEAST_LENGTH
        unboxed = np.array([one.required for one in self.objects]) & large
        for frame in range(self.frames):
            here = np.where(overlaps[..., frame] >= ON_IT, overlaps[..., frame], 0)
            rows, columns = linear_sum_assignment(here, maximize=True)
            unboxed[rows[here[rows, columns] > 0], frame] = False
        return unboxed

    def unboxed_on_still(self, frame: int) -> TrueObject | None:
        """Looks over the stopped video for an object with no box. Each on the frame costs a look, once.

        One that has been boxed elsewhere is left alone, unless its box is missing for a second.
        """
        if frame not in self._searched_frames:
            self._searched_frames.add(frame)
            self.pay("looking", LOOK * sum(one.required[frame] for one in self.objects))
        second = round(self.rate)
        for one, unboxed in zip(self.objects, self.unboxed(), strict=True):
            before, after = unboxed[max(frame - second + 1, 0) : frame + 1], unboxed[frame : frame + second]
            lasts = second in (before.sum(), after.sum())
            if unboxed[frame] and (lasts or one not in self.meant.values()) and self._first_time(one, frame):
                return one
        return None

    def unboxed_in_playback(self, start: int, stop: int, since: int) -> tuple[int, int] | None:
        """The first frame after `start`, up to `stop`, on which an object has had no box for a second.

        Returns it with the frame on which that began. The annotator has been watching from `since`.
        """
        second, unboxed = round(self.rate), self.unboxed()
        for frame in range(max(start + 1, since + second - 1), stop + 1):
            for index in np.flatnonzero(unboxed[:, frame - second + 1 : frame + 1].all(axis=1)):
                if (self.objects[index], frame // second) not in self._noticed:
                    return frame, frame - second + 1
        return None

    def _first_time(self, one: TrueObject, frame: int) -> bool:
        """An object is taken up at most once in each second of the video, so that the work ends."""
        mark = one, frame // round(self.rate)
        fresh = mark not in self._noticed
        self._noticed.add(mark)
        return fresh

    @contextmanager
    def _holding_button(self, at: Sequence[float]) -> Iterator[None]:
        mouse = self.editor.page.mouse
        mouse.move(*at)
        mouse.down()
        yield
        self._cpu_at_input = self._cpu()
        mouse.up()

    def _cpu(self) -> float:
        return sum(map(_cpu_seconds, self._processes))
