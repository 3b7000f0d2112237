"""Fitting a file to a video of three segments: frames 0-99, 90-189 and 180-279."""

import numpy as np
import pytest

from keytrack.domain.annotations import FileLabel, Gap, VideoMetadata
from keytrack.domain.imports import ImportBatch, ImportOptions
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.paths import straight_path
from keytrack.errors import BadInput
from keytrack_tracker.imports.reading import read_import
from keytrack_tracker.imports.target import ImportTarget, SegmentRange
from tests.formats.samples import annotations, keys, walker, written
from tests.support.rows import LABELS

VIDEO = VideoMetadata("clip.mp4", 1280, 720, 280, rate=30)
SEGMENTS = [SegmentRange(str(number), number, range(90 * number, 90 * number + 100)) for number in range(3)]


@pytest.fixture
def read(tmp_path):
    def read(content, format="json", use="finished", labels=LABELS, **options):
        (tmp_path / "file").write_text(written(content, format))
        target = ImportTarget(VIDEO, False, labels, SEGMENTS)
        *parts, summary = read_import(tmp_path / "file", ImportOptions(use=use, **options), target, tmp_path)
        works = [
            work for part in parts for work in ImportBatch.model_validate_json(part.read_text()).segments
        ]
        read.known = {int(work.segment_id): work.known for work in works}
        return {int(work.segment_id): work.pieces for work in works}, summary

    return read


def test_a_models_track_gets_few_key_frames_and_keeps_every_box(read):
    track = walker(1, range(280), speed=2, size=(80, 80))
    track.path.xyxy[:, [1, 3]] += 60 * np.sin(np.arange(280) / 30)[:, None]
    track.path.xyxy[:] += np.random.default_rng(0).normal(0, 0.7, (280, 4))
    pieces, summary = read(annotations(track))
    assert (summary.tracks, summary.boxes) == (1, 280)
    assert summary.keys < 30
    for segment, (piece,) in zip(SEGMENTS, pieces.values(), strict=True):
        path = path_from_bytes(piece.path)
        assert (path.boxes == track.path.within(segment.frames).xyxy).all()
        assert abs(straight_path(piece.track, 100).boxes - path.boxes).max() < 4.2
        assert np.flatnonzero(path.placed).tolist() == [key.frame for key in piece.track.keys]
    assert read(annotations(track), tolerance=0.5)[1].keys > 200


def test_key_frames_and_timelines_land_in_each_segment(read):
    placed = keys(dict.fromkeys((20, 120), (100, 50, 140, 130)))
    said = {"walking": ((30, True), (140, None)), "POSE": ((95, "Sitting"),)}
    track = walker(1, [*range(20, 60), *range(95, 150)], keys=placed, occluded=((40, True),), attributes=said)
    labels = (FileLabel("person", {"walking": (), "POSE": ("Sitting",)}),)
    pieces, _ = read(annotations(track, labels=labels), last_frame=279)
    later = pieces[1][0].track.model_dump(mode="json")
    assert [key["frame"] for key in later["keys"]] == [5, 30, 59]
    assert pieces[0][0].track.visible_spans(100) == [range(20, 60), range(95, 100)]
    assert (later["outside"], later["occluded"]) == (
        [{"frame": 60, "value": True}],
        [{"frame": 0, "value": True}],
    )
    assert later["attributes"] == {
        "walking": [{"frame": 0, "value": True}, {"frame": 50, "value": False}],
        "pose": [{"frame": 5, "value": "sitting"}],
    }
    assert pieces[2] == ()


@pytest.mark.parametrize(
    ("frames", "header", "options", "segments"),
    [
        (range(5, 270), {}, {}, {0: (5, 99), 1: None, 2: (180, 269)}),
        (range(100), {}, {}, {0: None}),
        (range(150), {}, {}, {0: None, 1: (90, 149)}),
        (range(92, 98), {}, {}, {1: (92, 97)}),
        (range(80, 98), {}, {}, {0: (80, 97)}),
        (range(150), {}, {"use": "start"}, {0: None, 1: None, 2: None}),
        (range(150), {}, {"last_frame": 279}, {0: None, 1: None, 2: None}),
        (range(280), {}, {"first_frame": 90, "last_frame": 200}, {1: None, 2: (180, 200)}),
        ([*range(100), *range(180, 280)], {}, {}, {0: None, 2: None}),
        (range(20), {"video": VIDEO}, {}, {0: None, 1: None, 2: None}),
        (range(20), {"video": VideoMetadata("", 1280, 720, 200)}, {}, {0: None, 1: None, 2: (180, 199)}),
        (range(20), {"video": VIDEO, "gaps": (Gap(150, 150, ""),)}, {}, {0: None, 1: (90, 149), 2: None}),
        (range(20), {"video": VIDEO, "gaps": (Gap(100, 179, ""),)}, {}, {0: None, 2: None}),
    ],
)
def test_only_what_the_file_speaks_for_counts_as_finished(read, frames, header, options, segments):
    _, summary = read(annotations(walker(1, frames), **header), **options)
    assert read.known == segments
    assert (summary.boxes < len(frames)) == any("left out" in note for note in summary.notes)


def test_labels_are_matched_loosely_mapped_or_left_out(read):
    content = annotations(*(walker(n, range(280), label=name) for n, name in enumerate(("CAR", "人", "cow"))))
    with pytest.raises(BadInput, match=r"no label for 'cow', '人'\. It has 'Car', 'Person'"):
        read(content)
    pieces, summary = read(content, label=["人=person", "cow="])
    assert [piece.track.label for piece in pieces[0]] == ["car", "person"]
    assert summary.notes == ("1 tracks were left out for their label",)


def test_a_nameless_class_needs_no_mapping_if_there_is_one_label(read):
    content = annotations(walker(1, range(280), attributes={"ignored": ((50, True),)}))
    pieces, summary = read(content, "mot", labels=LABELS[1:])
    assert (pieces[0][0].track.label, summary.boxes) == ("car", 50)


def test_boxes_are_scaled_to_the_source(read):
    def first_box(*arguments, **options):
        return read(*arguments, **options)[0][0][0].track.keys[0].box

    track = walker(1, range(280), x=90, y=45, size=(9, 18))
    assert first_box(annotations(track), "vatic", drawn_on="vatic") == (160, 80, 176, 112)
    assert first_box(annotations(track), "vatic", drawn_on="1280x720") == (90, 45, 99, 63)
    assert first_box(annotations(track, video=VideoMetadata("", 640, 360, 280)), "cvat") == (
        180,
        90,
        198,
        126,
    )


def test_a_file_of_every_fifth_frame_is_filled_if_it_or_the_user_says_so(read):
    track = walker(1, range(0, 280, 5), speed=1)
    assert read(annotations(track, video=VIDEO, every=5), "coco")[1].boxes == 276
    assert read(annotations(track), fill=4)[1].boxes == 276
    with pytest.raises(BadInput, match=r"would blink.*such as 4"):
        read(annotations(track))


@pytest.mark.parametrize(
    ("tracks", "options", "cause"),
    [
        ([walker(1, range(281))], {}, "frame 280, but clip.mp4 has frames 0 to 279"),
        ([walker(1, range(120, 130))], {"first_frame": 300}, "speaks for none of the frames"),
        ([], {"last_frame": 279}, "has no boxes"),
        ([walker(1, range(280))], {"label": ["person=Bus"]}, "no label 'Bus'"),
        (
            [walker(1, range(280), attributes={"Pose": ((3, True),)})],
            {},
            "must be one of 'sitting', 'standing'",
        ),
        ([walker(n, [200]) for n in range(501)], {"use": "start"}, "501 tracks"),
    ],
)
def test_what_does_not_fit_is_refused(read, tracks, options, cause):
    with pytest.raises(BadInput, match=cause):
        read(annotations(*tracks), **options)
