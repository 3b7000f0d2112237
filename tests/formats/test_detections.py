"""What detectors write, read as detections."""

import json

import pytest

from keytrack.domain.annotations import VideoMetadata
from keytrack.domain.read_options import ReadOptions
from keytrack.errors import BadInput
from keytrack.formats.detections import NO_CLASS, read_detections
from tests.formats.samples import annotations, walker, written, zipped

VIDEO = VideoMetadata("yard.mp4", 200, 100, 10)


@pytest.fixture
def read(tmp_path):
    """Gives a row for each box: frame, label, corners, score and id. A dict is a zip's members."""

    def read(content, **options):
        if isinstance(content, dict):
            zipped(tmp_path / "file", content)
        else:
            (tmp_path / "file").write_text(content)
        found, read.notes, read.format = read_detections(tmp_path / "file", VIDEO, **options)
        labels = [found.labels[number] for number in found.classes]
        boxes, scores = (column.astype(float).round(3).tolist() for column in (found.xyxy, found.scores))
        return list(zip(found.frames.tolist(), labels, boxes, scores, found.ids.tolist(), strict=True))

    return read


def test_scores_stay_on_their_own_scale_and_rows_come_in_order_of_frames(read):
    assert read("3,-1,1,2,3,4,-0.5,-1,-1,-1\n1,-1,5,6,7,8,87.5,-1,-1,-1\n3,-1,2,2,3,4,0,-1,-1,-1") == [
        (0, NO_CLASS, [5, 6, 12, 14], 87.5, -1),
        (2, NO_CLASS, [1, 2, 4, 6], -0.5, -1),
        (2, NO_CLASS, [2, 2, 5, 6], 0, -1),
    ]
    assert read.notes == ()


def test_a_trackers_ids_are_kept_unless_they_cannot_be_tracks(read):
    assert [(row[0], row[4]) for row in read("0,4,1,2,3,4,.9\n1,4,1,2,3,4,.9")] == [(0, 4), (1, 4)]
    assert [row[4] for row in read("1,0,1,2,3,4,.9\n1,0,9,2,3,4,.9")] == [-1, -1]
    assert "not taken for tracks" in read.notes[0]


def test_ignored_boxes_and_those_clipped_to_nothing_are_left_out(read):
    assert read("1,1,1,2,3,4,1,3,1\n1,2,1,2,3,4,0,7,1\n1,3,200,2,0,4,1,3,1") == [(0, "3", [1, 2, 4, 6], 1, 1)]
    assert len(read.notes) == 2


def test_a_table_may_have_empty_ids_and_class_names(read):
    header = "x_min,y_min,x_max,y_max,class_id,confidence,tracker_id,class_name,frame_index\n"
    assert read(header + "1,2,3,5,2,0.5,,car,0\n1,2,3,5,0,,8,tall man,4\n") == [
        (0, "car", [1, 2, 3, 5], 0.5, -1),
        (4, "tall man", [1, 2, 3, 5], 1, 8),
    ]


@pytest.mark.parametrize(("image", "frame"), [(0, 0), (5, 4), ("yard_000007", 6)])
def test_a_list_of_results_has_frames_for_image_ids(read, image, frame):
    text = json.dumps([{"image_id": image, "category_id": 3, "bbox": [1, 2, 3, 4], "score": 0.25}])
    assert (read(text), read.format) == ([(frame, "3", [1, 2, 4, 6], 0.25, -1)], "coco")
    assert not frame or read(text, options=ReadOptions(frame_base=0))[0][0] == frame + 1


def test_boxes_on_smaller_pictures_are_scaled(read):
    content = {
        "images": [{"id": 1, "file_name": "0.jpg", "width": 100, "height": 25}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 3}],
    }
    assert read(json.dumps(content)) == [(0, "cat", [2, 8, 8, 24], 3, -1)]
    assert read("1,-1,1,2,3,4", drawn_on="100x25")[0][2] == [2, 8, 8, 24]


@pytest.mark.parametrize(
    ("more", "score", "id"), [("", 1, -1), (" 0.5", 0.5, -1), (" 7", 1, 7), (" 0.5 7", 0.5, 7)]
)
def test_ultralytics_predictions_count_from_one(read, more, score, id):
    files = {f"labels/yard_{n}.txt": f"2 0.5 0.5 0.1 0.2{more}\n" for n in (3, 10)}
    found = read(files | {"labels/road_3.txt": "0 0.1 0.1 0.1 0.1"})
    assert found == [(frame, "2", [90, 40, 110, 60], score, id) for frame in (2, 9)]


def test_a_sequences_detections_are_preferred_to_its_truth(read):
    assert read({"gt/gt.txt": "1,1,1,2,3,4", "det/det.txt": "2,-1,1,2,3,4"})[0][0] == 1


def test_tracks_in_any_format_are_detections_with_ids(read):
    text = written(annotations(walker(6, [1], x=0, y=0)), "json")
    assert read(text) == [(1, "person", [0, 0, 40, 80], 1, 6)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("11,-1,1,2,3,4", "frame 10, but yard.mp4 has frames 0 to 9"),
        ("1,-1,900,2,3,4", "outside the 200x100 picture"),
        ("1,-1,9,2,-3,4", "line 1: width is -3"),
        ("x_min,y_min,x_max,y_max,confidence\n1,2,3,4,0.5", "no column for frame"),
        ({"a_1.txt": "0 .5 .5 .1 .1", "a_2.txt": "\n0 .5 .5 .1 x"}, "a_2.txt, line 2: height is 'x'"),
        ({"a_1.txt": "0 .5 .5 .1 .1 .2 .2 .3 .3", "a_2.txt": ""}, "YOLO's outlines"),
    ],
)
def test_what_cannot_be_this_videos_detections_is_refused(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)
