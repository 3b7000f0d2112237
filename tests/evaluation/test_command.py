import json
from fractions import Fraction

import numpy as np
import pytest
from typer.testing import CliRunner

from keytrack.errors import BadInput
from keytrack_cli.main import app
from keytrack_tracker.evaluation.costs import EFFORT
from keytrack_tracker.video.encoder import write_video


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """A 24-pixel square that goes right for 20 frames, 3 pixels at a time, and comes back."""
    folder = tmp_path_factory.mktemp("clips") / "there-and-back"
    folder.mkdir()
    square = np.random.default_rng(0).integers(120, 255, (6, 6, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    lefts = [80 - 3 * abs(frame - 20) for frame in range(41)]
    pictures = np.full((41, 96, 160, 3), 40, np.uint8)
    for picture, left in zip(pictures, lefts, strict=True):
        picture[30:54, left : left + 24] = square
    write_video(folder / "video.mp4", pictures, Fraction(30))
    (folder / "gt.txt").write_text("".join(f"{n},1,{left},30,24,24\n" for n, left in enumerate(lefts, 1)))
    return folder.parent


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False).stdout


def test_the_figures_for_straight_lines_are_those_worked_out_by_hand(clips):
    options = "--method linear --interval 40 --interval 20 --object-frames 4100 --key-price 1 --cpu-price 0"
    report = json.loads(evaluate(clips, *options.split(), "--target-error", 0, "--budget", 200, "--json"))
    # With two keys the line stands still, and is right only within 8 pixels: two frames at either end.
    figures = [(point["interval"], point["error"], point["total_dollars"]) for point in report["measured"]]
    assert figures == [(20, 0, pytest.approx(300)), (40, pytest.approx(35 / 39), pytest.approx(200))]
    assert [report[choice][0]["interval"] for choice in ("for_target", "for_budget")] == [20, 40]
    assert report["modelled_hours"] == pytest.approx({way: 4.1 * s / 3600 for way, s in EFFORT.items()})


def test_the_tracker_beats_straight_lines_on_a_turn_and_the_plot_shows_both(clips, tmp_path):
    clip = clips / "there-and-back"
    plot = tmp_path / "costs.svg"
    text = evaluate(clip / "video.mp4", clip / "gt.txt", "--interval", 20, "--interval", 40, "--plot", plot)
    assert "Cheapest for 5% error: auto, with a key frame every 40 frames." in text
    assert all(words in plot.read_text() for words in ("auto", "linear", "a key every 40"))


def test_an_aim_out_of_reach_is_said_to_be(clips, tmp_path):
    text = evaluate(
        clips, "--method", "linear", "--interval", 40, "--budget", 1, "--plot", tmp_path / "a.png"
    )
    assert "Cheapest for 5% error: out of reach for linear" in text
    assert "Least error for $1.00: out of reach for linear" in text


def test_only_the_first_frames_are_used_if_asked(clips):
    report = json.loads(evaluate(clips, "--method", "linear", "--interval", 40, "--frames", 21, "--json"))
    assert (report["measured"][0]["keys"], report["measured"][0]["error"]) == (2 / 21, 0)


def test_bad_requests_are_refused(clips, tmp_path):
    video = clips / "there-and-back" / "video.mp4"
    (tmp_path / "sparse.txt").write_text("1,1,0,0,9,9\n9,1,0,0,9,9\n")
    for arguments, cause in [
        ((clips, "--method", "magic"), "unknown method 'magic'"),
        ((clips, "--plot", "costs.doc"), "must end in .png"),
        ((video,), "give a video and then its truth"),
        ((tmp_path / "gone",), "no such file or folder"),
        ((video, tmp_path / "sparse.txt"), "a box on every frame"),
    ]:
        with pytest.raises(BadInput, match=cause):
            evaluate(*arguments)
