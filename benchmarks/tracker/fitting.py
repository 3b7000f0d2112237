"""Fits the coefficients in the default method's confidence.py, and prints them beside the shipped ones.

    python -m benchmarks.tracker.fitting [CLIP ...]

It changes nothing. Each fit holds the other two at their shipped values, and clips weigh the same.
"""

import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.tracker.clips import Run, load_clips
from keytrack.domain.matching import iou
from keytrack.domain.paths import straight_path
from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.engine.frames import FrameReader
from keytrack_tracker.tracking.engine.runner import run_chunks
from keytrack_tracker.tracking.engine.state import TrackState
from keytrack_tracker.tracking.engine.videos import track_video
from keytrack_tracker.tracking.methods.auto import confidence
from keytrack_tracker.tracking.methods.auto.pipeline import measure
from keytrack_tracker.tracking.methods.base import Estimate, Problem
from keytrack_tracker.video.reader import open_source

INTERVALS = (20, 60, 150, 250)  # frames between key frames
SUGGESTED_AT = (60, 150)
OPEN_END = 80  # Every 80th true box also begins an open end of this many frames.
SOFTNESS = 0.05  # of IoU. The count of wrong boxes is smoothed by this much, to have a gradient.


class Evidence(NamedTuple):
    """The inputs of the three models on a chunk's T frames."""

    line: np.ndarray | None  # (4,)
    wrong: np.ndarray  # (T, 2)
    change: np.ndarray  # (T, 2); a closed gap's expected change is linear in these


class Sample(NamedTuple):
    """One tracked chunk. Boxes are (T, 4), in source pixels."""

    run: Run
    interval: int | None  # None in an open end
    frames: range
    scored: slice  # the frames that got their box from this chunk
    evidence: Evidence
    measured: np.ndarray  # before the straight line is blended in
    line: np.ndarray

    def boxes(self, line_weights=confidence.LINE_WEIGHTS) -> np.ndarray:
        weight = 0 if self.evidence.line is None else expit(self.evidence.line @ line_weights)
        return self.measured + weight * (self.line - self.measured)

    def overlaps(self, line_weights=confidence.LINE_WEIGHTS) -> np.ndarray:
        return iou(self.boxes(line_weights), self.run.boxes[self.frames])[self.scored]


def collect(video: Path, runs: list[Run]) -> Iterator[Sample]:
    """Tracks with a method that is the default but for the straight line, and that keeps its evidence."""
    kept: deque[Evidence] = deque()

    def fill(problem: Problem) -> Estimate:
        boxes, scores, stiffness, miss_chance, label_change = measure(problem)
        wrong = confidence.chance_wrong(problem, scores, miss_chance)
        terms = [confidence.expected_change(problem, scores, wrong, label_change, unit) for unit in np.eye(2)]
        kept.append(
            Evidence(
                confidence.line_evidence(problem, scores, stiffness),
                np.column_stack(confidence.wrong_evidence(problem, scores, miss_chance)),
                np.column_stack(terms),
            )
        )
        return Estimate(boxes, 1 - wrong, np.zeros(len(problem)))

    method = replace(methods.DEFAULT, import_fill=lambda: fill)
    methods.load(method)
    kept.clear()  # The warm-up left some.
    cases = [(run, interval, run.geometry(run.every(interval))) for run in runs for interval in INTERVALS]
    for run in runs:
        for start in range(0, len(run.boxes) - 1, OPEN_END):
            part = Run(run.first + start, run.boxes[start : start + OPEN_END + 1])
            cases.append((part, None, part.geometry([0]).model_copy(update={"outside": ()})))
    reader = FrameReader(open_source(video))
    states = {
        TrackState(geometry, run.first, len(run.boxes), reader.max_frames): (run, interval)
        for run, interval, geometry in cases
    }
    stretches = ((state, chunks) for state in states for chunks in state.stretches)
    # On one thread, chunks finish in the order in which their evidence was kept.
    for state, chunk, result, _ in run_chunks(stretches, reader, method, threads=1):
        line = straight_path(state.geometry, len(state.path)).boxes[chunk.frames]
        scored = slice(1, chunk.kept - chunk.closed)
        yield Sample(*states[state], chunk.frames, scored, kept.popleft(), result.path.boxes, line)


def follow_suggestions(video: Path, samples: list[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """Adds each gap's suggested key frame. Returns its (gaps, 2) evidence, and how many frames changed."""
    gaps = [each for each in samples if each.interval in SUGGESTED_AT and each.evidence.line is not None]
    best = [1 + (gap.evidence.change @ confidence.CHANGE_WEIGHTS)[gap.scored].argmax() for gap in gaps]
    requests = {}
    for gap, at in zip(gaps, best, strict=True):
        _, keys = requests.setdefault((id(gap.run), gap.interval), (gap.run, gap.run.every(gap.interval)))
        keys.append(gap.frames[at])
    tracked = track_video(open_source(video), [run.wanted(keys) for run, keys in requests.values()]).tracks
    after = dict(zip(requests, tracked, strict=True))
    changed = [
        np.sum(iou(gap.boxes(), after[id(gap.run), gap.interval].path.boxes[gap.frames])[gap.scored] < 0.5)
        for gap in gaps
    ]
    evidence = [gap.evidence.change[at] for gap, at in zip(gaps, best, strict=True)]
    return np.reshape(evidence, (-1, 2)), np.array(changed, float)


def fit_wrong(clips: list[list[Sample]]) -> None:
    """A logistic regression onto whether a box has an IoU under 0.5."""
    inputs = np.vstack([each.evidence.wrong[each.scored] for clip in clips for each in clip])
    by_clip = [np.concatenate([each.overlaps() < 0.5 for each in clip]) for clip in clips]
    wrong, weights = np.concatenate(by_clip), _equal_clips(by_clip)
    model = LogisticRegression(C=np.inf, max_iter=1000).fit(inputs, wrong, weights)

    def log_loss(coefficients) -> float:
        logits = coefficients[0] + inputs @ coefficients[1:]
        return np.average(np.logaddexp(0, logits) - wrong * logits, weights=weights)

    fitted = [*model.intercept_, *model.coef_[0]]
    _show(f"WRONG_WEIGHTS, on {len(wrong):,} boxes", confidence.WRONG_WEIGHTS, fitted, "log loss", log_loss)


def fit_change(clips: list[tuple[np.ndarray, np.ndarray]]) -> None:
    """Non-negative least squares onto the number of frames that changed."""
    inputs, changed = (np.concatenate(parts) for parts in zip(*clips, strict=True))
    weights = _equal_clips([counts for _, counts in clips])
    fitted, _ = nnls(inputs * np.sqrt(weights)[:, None], changed * np.sqrt(weights))

    def rms(coefficients) -> float:
        return np.sqrt(np.average((inputs @ coefficients - changed) ** 2, weights=weights))

    _show(f"CHANGE_WEIGHTS, on {len(changed)} gaps", confidence.CHANGE_WEIGHTS, fitted, "RMS frames", rms)


def fit_line(clips: list[list[Sample]]) -> None:
    """The least share of wrong boxes. It has local minima, so the search starts from 0 and from today's."""

    def error(coefficients, is_wrong=lambda overlaps: overlaps < 0.5, intervals=INTERVALS) -> float:
        chosen = ([gap for gap in clip if gap.interval in intervals] for clip in gaps)
        by_clip = (np.concatenate([gap.overlaps(coefficients) for gap in clip]) for clip in chosen if clip)
        return 100 * np.mean([is_wrong(overlaps).mean() for overlaps in by_clip])

    def smooth_error(coefficients) -> float:
        return error(coefficients, lambda overlaps: expit((0.5 - overlaps) / SOFTNESS))

    gaps = [[each for each in clip if each.evidence.line is not None] for clip in clips]
    shipped, never = np.array(confidence.LINE_WEIGHTS), np.array([-np.inf, 0, 0, 0])
    fits = [minimize(smooth_error, start, options={"gtol": 1e-3}) for start in (np.zeros(4), shipped)]
    fitted = min(fits, key=lambda fit: fit.fun).x
    _show(f"LINE_WEIGHTS, on {sum(map(len, gaps))} gaps", shipped, fitted, "% wrong", error)
    print(f"  never falling back: {error(never):.3f} % wrong")
    for interval in INTERVALS:
        errors = ", ".join(f"{error(each, intervals=[interval]):.2f}" for each in (shipped, fitted, never))
        print(f"  the same three at T = {interval}: {errors}")


def _equal_clips(clips: list[np.ndarray]) -> np.ndarray:
    """A weight for each value, such that every clip weighs the same. Their mean is 1."""
    weights = np.concatenate([np.full(len(values), 1 / len(values)) for values in clips if len(values)])
    return weights / weights.mean()


def _show(title: str, shipped, fitted, unit: str, loss) -> None:
    print(title)
    for name, coefficients in (("shipped", shipped), ("fitted", fitted)):
        print(f"  {name}: {np.round(coefficients, 2).tolist()}, {loss(np.array(coefficients)):.3f} {unit}")


def main(names: list[str]) -> None:
    clips = {video: runs for video, runs in load_clips().items() if not names or video.parent.name in names}
    if unknown := set(names) - {video.parent.name for video in clips}:
        sys.exit(f"There is no clip {min(unknown)}.")
    samples = {video: list(collect(video, runs)) for video, runs in clips.items()}
    fit_wrong(list(samples.values()))
    fit_change([follow_suggestions(video, each) for video, each in samples.items()])
    fit_line(list(samples.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
