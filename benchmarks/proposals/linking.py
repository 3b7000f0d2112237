"""Linking the scenes' given detections, beside BoT-SORT."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import logit

from benchmarks.proposals.scenes import PROPOSE, botsort, score
from benchmarks.report import Report, shared_folder

COMMAND = f"{PROPOSE} --detections {{det}}"
# Each gives the new scores. Detections whose score becomes NaN are left out.
SCORES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as logits": lambda scores: logit(scores.clip(max=0.9999)),
    "cut at 0.7": lambda scores: np.where(scores >= 0.7, scores, np.nan),
    "all set to 1": np.ones_like,
}


def measure(report: Report) -> None:
    for title, every, target in (("every frame", 1, 57), ("every fifth frame", 5, 55)):
        ours, theirs = (score(command, every)["mean"] for command in (COMMAND, botsort()))
        report.at_least(f"HOTA from the detections of {title}", ours["HOTA"], target)
        report.note("...BoT-SORT", theirs["HOTA"])
        report.at_most("...pieces a track", ours["pieces"], 1.2)
        report.note("...BoT-SORT", theirs["pieces"])


def measure_scores(report: Report) -> None:
    for title, change in SCORES.items():
        with TemporaryDirectory() as folder:
            for detections in shared_folder().glob("scenes/*/det.txt"):
                _copy_scene(detections.parent, Path(folder, detections.parent.name), change)
            report.note(f"HOTA with scores {title}", score(COMMAND, scenes=Path(folder))["mean"]["HOTA"])


def _copy_scene(scene: Path, copy: Path, change: Callable[[np.ndarray], np.ndarray]) -> None:
    copy.mkdir()
    for file in scene.iterdir():
        if file.name != "det.txt" or not file.stat().st_size:
            (copy / file.name).symlink_to(file)
        else:
            rows = np.loadtxt(file, delimiter=",", ndmin=2)
            rows[:, 6] = change(rows[:, 6])
            np.savetxt(copy / file.name, rows[~np.isnan(rows[:, 6])], "%g", ",")
