import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from keytrack.domain.boxes import Boxes
from keytrack.formats.common.thinning import interpolate, run_ends, select_key_frames
from tests.formats.samples import walker


@given(st.sets(st.integers(0, 200), min_size=1), st.floats(0, 5), st.integers(0, 99))
def test_lines_between_the_kept_rows_give_back_every_box(absent, tolerance, seed):
    frames, random = np.setdiff1d(np.arange(202), list(absent)), np.random.default_rng(seed)
    path = Boxes.certain(frames, random.normal(0, 1, (len(frames), 4)).cumsum(axis=0))
    needed = random.random(len(frames)) < 0.05
    kept = select_key_frames(path, tolerance, needed)
    redrawn = interpolate(path[kept], ~run_ends(frames)[kept])
    assert kept[needed].all()
    assert redrawn.frames.tolist() == frames.tolist()
    assert abs(redrawn.xyxy - path.xyxy).max() <= tolerance + 1e-9


def test_only_ends_and_corners_are_kept():
    path = walker(1, [*range(100), *range(150, 200)], speed=2).path
    path.xyxy[40:100, [1, 3]] += 3 * np.arange(60)[:, None]
    assert path.frames[select_key_frames(path, 0.5, np.zeros(150, bool))].tolist() == [0, 40, 99, 150, 199]


def test_a_long_zigzag_does_not_take_a_round_for_each_corner(monkeypatch):
    path, rounds, interp = walker(1, range(20_000)).path, [], np.interp
    path.xyxy[::2, 0] += 5
    monkeypatch.setattr(np, "interp", lambda *arguments: rounds.append(1 / 4) or interp(*arguments))
    assert select_key_frames(path, 1, np.zeros(20_000, bool)).all()
    assert sum(rounds) < 40
