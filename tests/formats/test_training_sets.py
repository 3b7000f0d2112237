"""Which frames go into a training set, and on which side."""

import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keytrack import formats
from keytrack.domain.annotations import Gap, VideoMetadata
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.splits import Candidate, count_boxes, plan_splits, split_warnings
from keytrack.domain.summaries import VideoSummary
from keytrack.errors import BadInput
from keytrack.formats.common.summarising import summarise
from tests.formats.samples import annotations, walker, written


def video(*tracks, frames=100, **header):
    return annotations(*tracks, video=VideoMetadata("a.mp4", 640, 360, frames), **header)


def summary(*labels, frames=100, seen=None, **header):
    tracks = (walker(n, seen or range(frames), label=label) for n, label in enumerate(labels))
    content = video(*tracks, frames=frames, **header)
    return summarise(content.header, [content.tracks])


def boxes_by_side(summaries, splits):
    return count_boxes(
        (s, split.spans_by_side(s.annotated)) for s, split in zip(summaries, splits, strict=True)
    )


def test_a_summary_joins_a_tracks_pieces_and_survives_storing():
    content = video(walker(3, range(10), size=(4, 4)), walker(5, [0], x=-99, y=900))
    later = [walker(3, [10, 11, 50], size=(40, 40), occluded=((10, True), (50, False)))]
    found = VideoSummary.from_bytes(summarise(content.header, [content.tracks, later]).to_bytes()).labels[
        "person"
    ]
    assert found.runs.tolist() == [[3, 0, 12], [3, 50, 51], [5, 0, 1]]
    assert (found.track_lengths().tolist(), found.sizes.tolist()) == ([13, 1], [10, 0, 0, 4, 0, 0, 0, 0])
    assert found.examples[0].tolist() == [3, 50, 100, 50, 140, 90]
    assert (found.places[2, 5], found.places[-1, 0], found.places.sum()) == (10, 1, 14)


def test_each_label_is_on_both_sides_and_other_videos_stay_whole():
    summaries = [summary("person")] * 10 + [summary("car")]
    splits = plan_splits([Candidate(each) for each in summaries], 0.2)
    assert [bool(split.held) for split in splits] == [True, *[False] * 9, True]
    assert boxes_by_side(summaries, splits) == {
        "person": Counter(train=780, val=220),
        "car": Counter(train=80, val=20),
    }


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sets(st.sampled_from("abc")), st.integers(2, 99)), min_size=1, max_size=8))
def test_adding_a_video_moves_no_other_and_leaves_no_label_on_one_side(videos):
    summaries = [summary(*sorted(labels), frames=frames) for labels, frames in videos]
    splits = plan_splits([Candidate(each) for each in summaries], 0.2)
    assert plan_splits([Candidate(each) for each in summaries[:-1]], 0.2) == splits[:-1]
    boxes = boxes_by_side(summaries, splits)
    assert split_warnings(list(boxes), boxes, 0.2) == []


def test_a_video_is_divided_in_blocks_where_its_labels_are():
    def held(one, earlier=None):
        return plan_splits([Candidate(one, earlier=earlier)], 0.2)[0]

    assert held(summary("a", frames=20_000)).held == ((8000, 10_000), (18_000, 20_000))
    assert held(summary("a", seen=range(30))).held == ((20, 40),)
    half = held(summary("a", seen=range(50), gaps=(Gap(50, 99, ""),)))
    assert held(summary("a"), earlier=half).held == ((40, 50), (90, 100))


def test_pins_hold_and_what_a_side_then_lacks_is_said():
    summaries = [summary("a"), summary("b")]
    splits = plan_splits([Candidate(summaries[0], "train"), Candidate(summaries[1], "test")], 0.2)
    assert split_warnings(["a", "b", "c"], boxes_by_side(summaries, splits), 0.2) == [
        "no box has the label c",
        "the training set has no b",
        "the validation set has no a, b",
    ]


def test_coco_is_split_on_request(tmp_path):
    content, options = video(walker(1, range(10)), frames=10), ExportOptions(validation=0.3)
    formats.write(content, tmp_path / "set", formats.FORMATS["coco"], options)
    for side, frames in {"train": range(7), "val": range(7, 10)}.items():
        found = json.loads((tmp_path / "set" / "annotations" / f"instances_{side}.json").read_text())
        assert [image["frame_id"] for image in found["images"]] == list(frames)
        assert [box["image_id"] for box in found["annotations"]] == [image["id"] for image in found["images"]]
    with pytest.raises(BadInput, match="several files"):
        formats.write(content, tmp_path / "set.json", formats.FORMATS["coco"], options)


@pytest.mark.parametrize("option", ["validation", "differ"])
def test_an_option_that_does_not_apply_is_refused(option):
    with pytest.raises(BadInput, match=f"{option} does not apply to mot, only to coco, yolo, voc"):
        written(video(), "mot", **{option: 0.5})


def test_only_frames_that_differ_are_kept():
    parked, passing = walker(1, range(90), label="car"), walker(2, range(20, 40), speed=2, size=(30, 30))
    found = json.loads(written(video(parked, passing), "coco", differ=0.5))
    assert [image["frame_id"] for image in found["images"]] == [0, 20, 25, 30, 35, 40, 90]
    assert len(found["annotations"]) == 10


def test_cvat_keeps_every_box_of_a_coco_file():
    track = walker(1, range(5))
    content = video(walker(1, range(5), keys=track.path[np.array([0, 4])]))
    boxes = json.loads(written(content, "coco"))["annotations"]
    assert [(box["attributes"]["keyframe"], box["placed"]) for box in boxes] == [
        (True, n in (0, 4)) for n in range(5)
    ]


def test_what_trackeval_would_drop_is_said():
    one, two = video(walker(1, [0])), video(walker(1, [0]), walker(2, [0], label="car"))
    assert ["TrackEval" in " ".join(formats.FORMATS["mot"].notes(each.header)) for each in (one, two)] == [
        False,
        True,
    ]
