import numpy as np
import pytest
from typer.testing import CliRunner

from keytrack import formats
from keytrack.domain.matching import iou
from keytrack.errors import BadInput
from keytrack_cli.main import app
from keytrack_tracker.proposals.linking import clips, windows
from keytrack_tracker.proposals.linking.videos import link_video
from keytrack_tracker.video.proxy import Proxy
from tests.linking.scenes import crossing, detect, film, write_detections

TRUTH = crossing(80, 2)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return film(tmp_path_factory.mktemp("propose") / "v.mp4", TRUTH)


@pytest.fixture(autouse=True)
def short_clips(monkeypatch):
    for module in (clips, windows):
        monkeypatch.setattr(module, "CLIP_FRAMES", 30)


def propose(video, found, out, *options):
    file = write_detections(out.with_name("det.txt"), found)
    words = ["propose", str(video), "--detections", str(file), "-o", str(out), *options]
    assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0


@pytest.mark.parametrize(
    ("name", "options", "format"),
    [("o.txt", (), "mot"), ("o.json", (), "json"), ("o.json", ("--to", "coco"), "coco")],
)
def test_it_writes_whole_tracks_in_the_format_that_the_name_says(video, tmp_path, name, options, format):
    propose(video, detect(TRUTH, every=2), tmp_path / name, *options)
    written, found = formats.read(tmp_path / name)

    assert found.name == format and not any(len(track.keys) for track in written.tracks)
    for track, boxes in zip(
        sorted(written.tracks, key=lambda track: track.path.xyxy[0, 1]), TRUTH, strict=True
    ):
        assert len(track.path) > 75 and iou(track.path.xyxy, boxes[track.path.frames]).min() > 0.6


def test_detections_of_a_longer_video_are_refused(video, tmp_path):
    with pytest.raises(BadInput, match="the video's frames are 0 to 79"):
        propose(video, detect(crossing(90)), tmp_path / "out.txt")
    assert not (tmp_path / "out.txt").exists()


def test_parts_are_taken_only_as_they_are_needed(video):
    found, taken = detect(TRUTH), []
    parts = (taken.append(frame) or found.within(range(frame, frame + 1)) for frame in range(80))
    linked = link_video(Proxy(video), parts)
    first = next(linked)

    assert len(taken) < 35
    for ours, whole in zip([first, *linked], link_video(Proxy(video), [found]), strict=True):
        assert [track.path for track in ours] == [track.path for track in whole]
    np.testing.assert_array_equal(taken, range(80))
