import numpy as np
import pytest

from keytrack import formats
from keytrack.domain.metrics import measure, scored_boxes
from keytrack.domain.scope import Scope

FRAMES = 60
# Precision, recall, IDF1 and HOTA of each seed's files, from TrackEval 1.3.0 with its MOT17 settings.
TRACKEVAL = {
    0: (0.17083333, 0.93181818, 0.26760563, 0.26288236),
    1: (0.67032967, 0.82993197, 0.40729483, 0.33767917),
    2: (0.5646438, 0.83268482, 0.4245283, 0.34875293),
    3: (0.77854671, 0.87209302, 0.62888483, 0.46124598),
}


def crowded_scene(seed, folder):
    """MOT files of objects that cross, with distractors, and a result with noise, gaps, swaps and doubles."""
    random, truth, found = np.random.RandomState(seed), [], []
    for id in range(1, 13):
        first, stop = sorted(random.choice(FRAMES + 1, 2, replace=False))
        start, speed, kind = (
            random.uniform(60, 120, 2),
            random.uniform(-1, 1, 2),
            random.choice([1, 1, 1, 3, 7]),
        )
        names = [id, id + 100] if random.rand() < 0.3 else [id]
        for frame in range(first + 1, stop + 1):
            box = np.r_[start + speed * frame, 30, 60].round()
            truth.append([frame, id, *box, kind == 1, kind, 1])
            names = [name + 200 * (random.rand() < 0.04) for name in names]
            for name in names:
                if random.rand() < 0.85:
                    found.append([frame, name, *(box + random.normal(0, 4, 4)).round(), 1, -1, -1, -1])
    for name, rows in (("truth.txt", truth), ("found.txt", found)):
        np.savetxt(folder / name, sorted(rows), "%d", ",")
    return folder / "truth.txt", folder / "found.txt"


def measure_files(*files):
    return measure(*scored_boxes(*(formats.read(file, "mot")[0].tracks for file in files), Scope()))


@pytest.mark.parametrize("seed", TRACKEVAL)
def test_the_figures_are_trackevals(seed, tmp_path):
    assert measure_files(*crowded_scene(seed, tmp_path)) == pytest.approx(TRACKEVAL[seed], abs=1e-7)
