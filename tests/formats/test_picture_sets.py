"""Data sets of pictures: which video and frame each is, and what goes into them."""

import json
from zipfile import ZipFile

import pytest

from keytrack import formats
from keytrack.domain.annotations import Gap, VideoMetadata
from keytrack.errors import BadInput
from keytrack.files.annotation_names import split_picture_name
from tests.formats.samples import annotations, boxes_of, parsed, walker, written, zipped
from tests.formats.test_readers import coco

VIDEO = VideoMetadata("yard.mp4", 200, 100, 10)


@pytest.mark.parametrize(
    ("name", "video", "frame"),
    [
        ("train/yard_mp4-12_jpg.rf.77aa01c3.jpg", "yard", 12),
        ("labels/val/yard_2_000340.txt", "yard_2", 340),
        ("yard/img1/000001.jpg", "yard", 1),
        ("C:\\yard\\0a1b2c3d-frame_0.PNG", "yard", 0),
        ("yard.mp4_frame_7.jp2", "yard", 7),
    ],
)
def test_a_pictures_name_has_its_video_and_frame(name, video, frame):
    words, number = split_picture_name(name)
    assert (video in words, number) == (True, frame)


@pytest.mark.parametrize(
    ("image", "frame"),
    [
        ({"frame_id": 1}, 0),
        ({"frame_id": 5, "prev_image_id": 8}, 4),
        ({"file_name": "img1/000005.jpg"}, 4),
        ({"file_name": "000005.jpg"}, 5),
    ],
)
def test_coco_may_count_from_one(image, frame):
    content = parsed(coco({"track_id": 1}, images=[{"id": 9, **image}]))
    assert (list(boxes_of(content)), "--frame-base" in content.notes[0]) == ([(1, frame)], True)


def test_keytracks_own_coco_counts_from_zero():
    content = annotations(walker(1, [1]), video=VIDEO, gaps=(Gap(0, 0, ""),))
    assert list(boxes_of(parsed(written(content, "coco")))) == [(1, 1)]


def test_a_coco_box_may_be_turned():
    assert boxes_of(parsed(coco({"attributes": {"track_id": 1, "rotation": 90}}))) == {
        (1, 4): [0.5, 2.5, 4.5, 5.5]
    }


@pytest.mark.parametrize("format", ["yolo", "voc"])
def test_a_data_set_comes_back_with_its_labels_and_gaps(format, tmp_path):
    car = walker(4, [1, 2, 8], x=20, y=10, size=(40, 30), label="no", occluded=((2, True),))
    given = annotations(car, video=VIDEO, gaps=(Gap(0, 0, ""), Gap(4, 6, "")))
    formats.write(given, tmp_path / "set", formats.FORMATS[format])
    content, found = formats.read(tmp_path / "set", video=VIDEO)
    assert (found.name, content.header.annotated_frames().tolist()) == (format, [1, 2, 3, 7, 8, 9])
    assert [(frame, box) for (_, frame), box in boxes_of(content).items()] == [
        (n, [20, 10, 60, 40]) for n in (1, 2, 8)
    ]
    assert {track.label for track in content.tracks} == {"no"}
    assert format == "yolo" or (content.tracks[0].id, content.tracks[0].occluded) == (4, ((2, True),))


def test_voc_from_a_tool_that_counts_pixels_from_zero(tmp_path):
    box = "<bndbox><xmin>0</xmin><ymin>2</ymin><xmax>5</xmax><ymax>9</ymax></bndbox>"
    about = "<trackid>3</trackid><name>a</name><difficult>1</difficult>"
    text = f"<annotation><object>{about}{box}</object></annotation>"
    content, _ = formats.read(zipped(tmp_path / "a.zip", {"0.xml": text, "1.xml": "<annotation/>"}))
    assert (boxes_of(content), content.tracks[0].attributes) == (
        {(3, 0): [0, 2, 5, 9]},
        {"ignored": ((0, True),)},
    )


def test_two_files_for_one_frame_are_refused(tmp_path):
    files = {f"yard_mp4-3_jpg.rf.{hash}.txt": "0 .5 .5 .1 .1" for hash in "ab"}
    with pytest.raises(BadInput, match="are both frame 3"):
        formats.read(zipped(tmp_path / "a.zip", files), video=VIDEO)


def test_an_ignored_box_is_never_a_training_label(tmp_path):
    content = annotations(walker(1, [0, 1], y=0, attributes={"ignored": ((1, True),)}), video=VIDEO)
    for format, mark in {"yolo": b"0 0.6", "voc": b"<object>"}.items():
        header = formats.write(content, tmp_path / "a.zip", formats.FORMATS[format])
        with ZipFile(tmp_path / "a.zip") as archive:
            assert sum(archive.read(name).count(mark) for name in archive.namelist()) == 1
        assert "boxes that are marked as ignored are left out" in formats.FORMATS[format].notes(header)
    assert [box["iscrowd"] for box in json.loads(written(content, "coco"))["annotations"]] == [0, 1]
    assert parsed(written(content, "coco")).tracks[0].attributes == content.tracks[0].attributes
    assert written(content, "kitti").splitlines()[1].startswith("1 -1 DontCare")
