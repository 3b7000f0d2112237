"""Fits the coefficients in the default method's confidence.py, and prints them beside the shipped ones.

    python -m benchmarks.tracker.fitting [CLIP ...]

It changes nothing. Each fit holds the others at their shipped values. A confidence is also fitted without
each clip in turn, and compared with what happened on that clip.
"""

import sys
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from benchmarks.tracker.calibration import BANDS, CHANGE_BANDS, bands
from benchmarks.tracker.clips import Run, load_clips
from keytrack.domain.matching import iou
from keytrack.domain.paths import straight_path
from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.engine.frames import FrameReader
from keytrack_tracker.tracking.engine.runner import run_chunks
from keytrack_tracker.tracking.engine.state import TrackState
from keytrack_tracker.tracking.engine.videos import track_video
from keytrack_tracker.tracking.methods.auto import confidence, open_end
from keytrack_tracker.tracking.methods.auto.pipeline import measure
from keytrack_tracker.tracking.methods.base import Estimate, Problem
from keytrack_tracker.video.reader import open_source

INTERVALS = (20, 60, 150)  # frames between key frames
SUGGESTED_AT = (60, 150)
OPEN_EVERY = 40  # Every so many true boxes, one begins an open end.
SOFTNESS = 0.05  # of IoU. The count of wrong boxes is smoothed by this much, to have a gradient.


class Gap(NamedTuple):
    """One tracked gap. Boxes are (T, 4), in source pixels."""

    run: Run
    interval: int
    frames: range
    problem: Problem  # without its pictures
    found: confidence.Measurement
    measured: np.ndarray  # before the straight line is blended in
    line: np.ndarray

    def boxes(self, line_weights=confidence.LINE_WEIGHTS) -> np.ndarray:
        evidence = confidence.line_evidence(self.problem, self.found.scores, self.found.stiffness)
        weight = 0 if evidence is None else expit(evidence @ line_weights)
        return self.measured + weight * (self.line - self.measured)

    def overlaps(self, line_weights=confidence.LINE_WEIGHTS) -> np.ndarray:
        return iou(self.boxes(line_weights), self.run.boxes[self.frames])[1:-1]

    def wrong_evidence(self) -> np.ndarray:
        return confidence.wrong_evidence(self.problem, self.found)[1:-1]

    def change_evidence(self) -> np.ndarray:
        return confidence.change_evidence(
            self.problem, self.found, confidence.chance_wrong(self.problem, self.found)
        )


Boxes = tuple[np.ndarray, np.ndarray]  # a row of evidence for each box, and whether it is wrong


def collect(video: Path, runs: list[Run]) -> tuple[list[Gap], Boxes]:
    """Tracks with a method that is the default but for the straight line, and that keeps its evidence."""
    kept: deque = deque()

    def fill(problem: Problem) -> Estimate:
        if problem.closed:
            found = measure(problem)
            kept.append((replace(problem, pictures=range(len(problem)), examples=(), memory=None), found))
            return Estimate(found.boxes, *np.zeros((2, len(problem))))
        estimate, evidence = open_end.measure(problem)
        kept.append(evidence[:, :-1])  # The last is not fitted.
        return estimate

    method = replace(methods.DEFAULT, import_fill=lambda: fill)
    methods.load(method)
    kept.clear()  # The warm-up left some.
    cases = [(run, interval, run.geometry(run.every(interval))) for run in runs for interval in INTERVALS]
    cases += [(part, None, part.open_end().geometry) for run in runs for part in run.parts(OPEN_EVERY)]
    reader = FrameReader(open_source(video))
    states = {
        TrackState(geometry, run.first, len(run.boxes), reader.max_frames): (run, interval)
        for run, interval, geometry in cases
    }
    stretches = ((state, chunks) for state in states for chunks in state.stretches)
    gaps, evidence, wrong = [], [], []
    # On one thread, chunks finish in the order in which their evidence was kept.
    for state, chunk, result, _ in run_chunks(stretches, reader, method, threads=1):
        (run, interval), found = states[state], kept.popleft()
        if chunk.closed:
            line = straight_path(state.geometry, len(state.path)).boxes[chunk.frames]
            gaps.append(Gap(run, interval, chunk.frames, *found, result.path.boxes, line))
        elif interval is None:
            evidence.append(found[1 : chunk.kept])
            wrong.append(iou(result.path.boxes, run.boxes[chunk.frames])[1 : chunk.kept] < 0.5)
    return gaps, (np.vstack(evidence), np.concatenate(wrong))


def follow_suggestions(video: Path, gaps: list[Gap]) -> list[tuple[Gap, int, int]]:
    """Adds each gap's suggested key frame. Returns the gaps, that frame of each, and how many changed."""
    gaps = [gap for gap in gaps if gap.interval in SUGGESTED_AT and gap.problem.starts_on_key]
    best = [1 + gap.change_evidence()[1:-1].argmax() for gap in gaps]
    requests = {}
    for gap, at in zip(gaps, best, strict=True):
        _, keys = requests.setdefault((id(gap.run), gap.interval), (gap.run, gap.run.every(gap.interval)))
        keys.append(gap.frames[at])
    tracked = track_video(open_source(video), [run.wanted(keys) for run, keys in requests.values()]).tracks
    after = dict(zip(requests, tracked, strict=True))
    return [
        (gap, at, np.sum(iou(gap.boxes(), after[id(gap.run), gap.interval].path.boxes[gap.frames]) < 0.5))
        for gap, at in zip(gaps, best, strict=True)
    ]


def fit_wrong(name: str, shipped: tuple[float, ...], clips: list[Boxes], power: float) -> None:
    """A logistic regression onto whether a box is wrong. A clip weighs its number of boxes to the `power`."""
    inputs, wrong = (np.concatenate(parts) for parts in zip(*clips, strict=True))
    counts = np.array([len(each) for _, each in clips])
    clip = np.repeat(np.arange(len(clips)), counts)
    weights = counts[clip] ** (power - 1.0)

    def fit(chosen: np.ndarray) -> np.ndarray:
        model = LogisticRegression(C=np.inf, solver="newton-cholesky")
        model.fit(inputs[chosen], wrong[chosen], weights[chosen])
        return np.append(model.intercept_, model.coef_)

    def logits(coefficients) -> np.ndarray:
        return coefficients[0] + inputs @ coefficients[1:]

    def log_loss(coefficients) -> float:
        return np.average(
            np.logaddexp(0, logits(coefficients)) - wrong * logits(coefficients), weights=weights
        )

    _show(f"{name}, on {len(wrong):,} boxes", shipped, fit(clip >= 0), "log loss", log_loss)
    left_out = np.concatenate([logits(fit(clip != number))[clip == number] for number in range(len(clips))])
    for said, right, count in bands(expit(-left_out), ~wrong, BANDS):
        print(f"  on clips left out, {count:,} boxes at {said:.0%} were right {right:.0%} of the time")


def fit_change(clips: list[list[tuple[Gap, int, int]]]) -> None:
    """A Poisson regression onto the number of frames that changed."""
    rows = [
        (number, gap.change_evidence()[at], n) for number, each in enumerate(clips) for gap, at, n in each
    ]
    clip, evidence, changed = np.transpose(rows)

    def fit(chosen: np.ndarray) -> tuple[float, float]:
        model = PoissonRegressor(alpha=0, solver="newton-cholesky")
        model.fit(np.log(evidence[chosen, None] + 1e-6), changed[chosen])
        return np.exp(model.intercept_), model.coef_[0]

    def expected(coefficients) -> np.ndarray:
        return coefficients[0] * evidence ** coefficients[1]

    def rms(coefficients) -> float:
        return np.sqrt(np.mean((expected(coefficients) - changed) ** 2))

    _show(
        f"CHANGE_WEIGHTS, on {len(rows)} gaps", confidence.CHANGE_WEIGHTS, fit(clip >= 0), "RMS frames", rms
    )
    left_out = np.concatenate([expected(fit(clip != number))[clip == number] for number in np.unique(clip)])
    for said, happened, count in bands(left_out, changed, CHANGE_BANDS):
        print(f"  on clips left out, {happened:.1f} changed in {count} gaps where {said:.1f} were expected")


def fit_line(gaps: list[list[Gap]]) -> None:
    """The least share of wrong boxes. It has local minima, so the search starts from 0 and from today's."""

    def error(coefficients, is_wrong=lambda overlaps: overlaps < 0.5, intervals=INTERVALS) -> float:
        chosen = ([gap for gap in clip if gap.interval in intervals] for clip in gaps)
        by_clip = (np.concatenate([gap.overlaps(coefficients) for gap in clip]) for clip in chosen if clip)
        return 100 * np.mean([is_wrong(overlaps).mean() for overlaps in by_clip])

    def smooth_error(coefficients) -> float:
        return error(coefficients, lambda overlaps: expit((0.5 - overlaps) / SOFTNESS))

    shipped, never = np.array(confidence.LINE_WEIGHTS), np.array([-np.inf, 0, 0, 0])
    fits = [minimize(smooth_error, start, options={"gtol": 1e-3}) for start in (np.zeros(4), shipped)]
    fitted = min(fits, key=lambda fit: fit.fun).x
    _show(f"LINE_WEIGHTS, on {sum(map(len, gaps))} gaps", shipped, fitted, "% wrong", error)
    print(f"  never falling back: {error(never):.3f} % wrong")
    for interval in INTERVALS:
        errors = ", ".join(f"{error(each, intervals=[interval]):.2f}" for each in (shipped, fitted, never))
        print(f"  the same three at T = {interval}: {errors}")


def _show(title: str, shipped, fitted, unit: str, loss) -> None:
    print(title)
    for name, coefficients in (("shipped", shipped), ("fitted", fitted)):
        print(f"  {name}: {np.round(coefficients, 2).tolist()}, {loss(np.array(coefficients)):.3f} {unit}")


def main(names: list[str]) -> None:
    clips = {video: runs for video, runs in load_clips().items() if not names or video.parent.name in names}
    if unknown := set(names) - {video.parent.name for video in clips}:
        sys.exit(f"There is no clip {min(unknown)}.")
    gaps, open_ends = zip(*(collect(video, runs) for video, runs in clips.items()), strict=True)
    boxes = [
        (
            np.vstack([gap.wrong_evidence() for gap in clip]),
            np.concatenate([gap.overlaps() < 0.5 for gap in clip]),
        )
        for clip in gaps
    ]
    fit_wrong("WRONG_WEIGHTS", confidence.WRONG_WEIGHTS, boxes, power=0.5)
    fit_wrong("OPEN_WRONG_WEIGHTS", confidence.OPEN_WRONG_WEIGHTS, list(open_ends), power=1)
    fit_change(list(map(follow_suggestions, clips, gaps)))
    fit_line(list(gaps))


if __name__ == "__main__":
    main(sys.argv[1:])
