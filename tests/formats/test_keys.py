"""The files that `keytrack track` and `keytrack suggest` take as key frames."""

import json

import pytest

from keytrack import formats
from keytrack_cli.input_video import InputVideo
from tests.formats.samples import boxes_of
from tests.formats.test_readers import box, coco, cvat, studio, track
from tests.tracking.test_commands import run
from tests.videos import coded_video


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    file = tmp_path_factory.mktemp("keys") / "street.mp4"
    coded_video(file, frames=10, width=200, height=100)
    return file


def tracked(video, folder, keys, *options):
    (folder / "keys").write_text(keys)
    run("track", str(video), str(folder / "keys"), "-o", str(folder / "out"), "--method", "linear", *options)
    return formats.read(folder / "out", video=InputVideo(video).metadata)


def test_label_studio_keys_are_tracked_up_to_the_last_visible_frame(video, tmp_path):
    tasks = [studio((1, 5, True), video="other.mp4"), studio((1, 0, True), (3, 10, False), (9, 50, True))]
    content, format = tracked(video, tmp_path, json.dumps(tasks))
    lefts = {0: 0, 1: 10, 2: 20, 8: 100, 9: 100}
    assert boxes_of(content) == {(1, frame): [left, 30, left + 20, 50] for frame, left in lefts.items()}
    assert format.name == "label-studio"


def test_suggest_takes_label_studio_keys(video, tmp_path):
    (tmp_path / "keys").write_text(json.dumps(studio((1, 0, True), (10, 40, False))))
    (line,) = map(json.loads, run("suggest", str(video), str(tmp_path / "keys")).splitlines())
    assert line["track"] == 1 and 0 < line["frame"] < 9


@pytest.mark.parametrize("to", ["label-studio", "cvat", "coco"])
def test_a_format_that_holds_the_pictures_size_gets_the_videos(video, tmp_path, to):
    content, _ = tracked(video, tmp_path, "1,3,0,5,20,10\n3,3,8,5,20,10\n", "--to", to)
    assert boxes_of(content) == {(3, frame): [4 * frame, 5, 4 * frame + 20, 15] for frame in range(3)}
    assert (content.header.size, content.header.video.frames) == ((200, 100), 10)


def test_keys_that_were_drawn_at_another_size_are_scaled_to_the_video(video, tmp_path):
    task = "<size>10</size><original_size><width>100</width><height>50</height></original_size>"
    content, _ = tracked(video, tmp_path, cvat(track(box(0, 0), box(1, 5)), task), "--to", "mot")
    assert boxes_of(content) == {(4, 0): [0, 0, 20, 40], (4, 1): [10, 0, 30, 40]}


def test_what_is_tracked_between_cocos_images_is_written(video, tmp_path):
    images = [{"id": frame, "frame_id": frame + 1} for frame in (1, 3, 6)]
    content, _ = tracked(
        video, tmp_path, coco(*({"image_id": f, "track_id": 2} for f in (1, 3, 6)), images=images)
    )
    assert (
        content.tracks[0].path.frames.tolist()
        == content.header.annotated_frames().tolist()
        == [2, 3, 4, 5, 6, 7]
    )


def test_mot_keys_cost_no_pass_to_count_frames(video, tmp_path, monkeypatch):
    monkeypatch.setattr(InputVideo, "metadata", lambda _: pytest.fail("the video was measured"))
    assert len(tracked(video, tmp_path, "1,3,0,5,20,10\n3,3,8,5,20,10\n")[0].tracks[0].path) == 3
