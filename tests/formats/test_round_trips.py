"""Whatever a format can hold comes back from it, told from the content alone."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keytrack import formats
from keytrack.domain.annotations import Annotations, FileLabel, Gap, Header, VideoMetadata
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.timelines import is_set, state_at
from keytrack.formats.common import box_columns
from tests.formats.samples import annotations, boxes_of, parsed, walker, written

VIDEO = VideoMetadata("clip.mp4", 640, 480, 60, rate=25.0)
LABELS = (
    FileLabel("人 <a&b>, 'c'; {}", {"on foot": (), "pose": ("true", "bent over")}),
    FileLabel("car"),
    FileLabel("7"),
)
# The most by which an edge may move, and what else is kept.
KEEPS = {
    "json": (0, "label occluded attributes keys"),
    "mot": (0.011, "occluded"),
    "coco": (0.011, "label occluded attributes keys"),
    "cvat": (0.011, "label occluded attributes"),
    "kitti": (0.011, "occluded"),
    "labelme": (0.011, "label keys"),
    "label-studio": (0.52, "label"),
    "vatic": (0.51, "label occluded attributes keys"),
    "vatic-xml": (0.51, "label occluded attributes"),
    "vatic-json": (0.51, "label occluded attributes"),
}


def timelines(values):
    return st.dictionaries(st.integers(0, 59), values, max_size=3).map(lambda d: tuple(sorted(d.items())))


@st.composite
def tracks(draw, id):
    runs = draw(st.lists(st.tuples(st.integers(0, 59), st.integers(1, 25)), min_size=1, max_size=3))
    frames = np.unique([f for first, length in runs for f in range(first, min(first + length, 60))])
    random = np.random.default_rng(draw(st.integers(0, 99)))
    near = random.uniform(-20, 400, 2) + random.normal(0, 1, (len(frames), 2)).cumsum(axis=0)
    rows = np.column_stack([near, near + random.uniform(2, 90, 2)]).astype("f4")
    path, label = Boxes.certain(frames, rows), draw(st.sampled_from(LABELS))
    attributes = {
        name: draw(timelines(st.sampled_from(choices or (True, False))))
        for name, choices in label.attributes.items()
    }
    keys = Boxes.certain(frames[::7], rows[::7].astype(float))
    return FileTrack(id, label.name, path, keys, (), draw(timelines(st.booleans())), attributes)


contents = st.sets(st.integers(0, 10**6), min_size=1, max_size=3).flatmap(
    lambda ids: st.tuples(*map(tracks, sorted(ids)))
)


def set_attributes(track):
    return [
        {name: state for name, line in track.attributes.items() if (state := state_at(line, frame))}
        for frame in track.path.frames
    ]


def test_every_format_that_is_read_is_tested():
    assert set(KEEPS) == {format.name for format in formats.FORMATS.values() if format.read and format.write}


@pytest.mark.parametrize("format", KEEPS)
@settings(max_examples=25)
@given(contents)
def test_tracks_come_back(format, given):
    tolerance, kept = KEEPS[format]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(box_columns, "BATCH_ROWS", 16)
        found = parsed(written(Annotations(Header(LABELS, VIDEO), given), format), video=VIDEO).tracks
    assert [track.id for track in found] == [track.id for track in given]
    for back, track in zip(found, given, strict=True):
        frames = track.path.frames
        assert back.path.frames.tolist() == frames.tolist()
        assert abs(back.path.xyxy - track.path.xyxy).max() <= tolerance
        assert abs(back.path.confidence - track.path.confidence).max() <= tolerance
        if "label" in kept:
            assert back.label == track.label
        if "occluded" in kept:
            assert is_set(back.occluded, frames).tolist() == is_set(track.occluded, frames).tolist()
        if "attributes" in kept:
            assert set_attributes(back) == set_attributes(track)
        if "keys" in kept:
            assert back.keys.frames.tolist() == track.keys.frames.tolist()


@settings(max_examples=25)
@given(contents, st.integers(1, 3))
def test_cvat_redraws_every_box_from_the_key_frames_alone(given, every):
    text = written(Annotations(Header(LABELS, VIDEO), given), "cvat", every=every)
    only_keys = "\n".join(line for line in text.split("\n") if 'keyframe="0"' not in line)
    for back, whole in zip(parsed(only_keys).tracks, parsed(text).tracks, strict=True):
        assert back.path.frames.tolist() == whole.path.frames.tolist()
        assert abs(back.path.xyxy - whole.path.xyxy).max() <= 0.52
        assert (set_attributes(back), back.occluded) == (set_attributes(whole), whole.occluded)


@pytest.mark.parametrize("format", KEEPS)
def test_a_file_without_tracks_comes_back_empty(format):
    assert parsed(written(Annotations(Header(LABELS, VIDEO), []), format), video=VIDEO).tracks == []


@pytest.mark.parametrize("format", KEEPS)
def test_windows_give_the_same_file_as_whole_tracks(format, tmp_path):
    content = annotations(walker(1, range(50), speed=1), walker(2, [3, 4, 40], label="car"), video=VIDEO)
    windows = [
        [replace(t, path=t.path.within(part)) for t in content.tracks if len(t.path.within(part))]
        for part in (range(20), range(20, 30), range(30, 60))
    ]
    with (tmp_path / "file").open("wb") as out:
        formats.FORMATS[format].write(content.header, [[], *windows], out)
    assert (tmp_path / "file").read_text() == written(content, format)


@pytest.mark.parametrize("format", KEEPS)
def test_a_zip_of_any_format_keeps_its_gaps(format, tmp_path):
    content = annotations(walker(1, range(10)), video=VIDEO, gaps=(Gap(10, 29, "not done"),))
    formats.write(content, tmp_path / "a.zip", formats.FORMATS[format])
    (gap,) = formats.read(tmp_path / "a.zip", video=VIDEO)[0].header.gaps
    assert (gap.first, gap.last) == (10, 29)


@pytest.mark.parametrize("format", ["json", "coco", "cvat"])
def test_unannotated_frames_come_back_as_such(format):
    content = annotations(walker(1, range(10)), video=VIDEO, gaps=(Gap(10, 29, "not done"),))
    assert parsed(written(content, format)).header.annotated_frames().tolist() == [*range(10), *range(30, 60)]
    assert parsed(written(content, format, every=5)).header.annotated_frames().tolist() == [
        0,
        5,
        *range(30, 60, 5),
    ]


@pytest.mark.parametrize("format", KEEPS)
def test_options_pick_frames_and_labels_and_scale_boxes(format):
    content = annotations(walker(1, range(3, 12), speed=2), walker(2, range(9), label="car"), video=VIDEO)
    text = written(content, format, every=5, labels=("person",), scale=0.5)
    found = boxes_of(parsed(text, video=replace(VIDEO, width=320, height=240)))
    if format == "label-studio":  # It has no way to skip frames, and draws lines across them.
        found = {key: box for key, box in found.items() if key[1] % 5 == 0}
    assert found == {(1, 5): [55, 25, 75, 65], (1, 10): [60, 25, 80, 65]}
