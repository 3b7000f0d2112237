"""What `keytrack convert` writes with a video at hand."""

import json
from xml.etree import ElementTree
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from keytrack import formats
from keytrack.domain.annotations import Gap, VideoMetadata
from keytrack.errors import BadInput
from keytrack.formats import read_write
from keytrack.formats.common.bundles import unique_names
from keytrack_tracker.export.drawing import draw_boxes
from keytrack_tracker.video.reader import open_source
from tests.formats.samples import annotations, boxes_of, walker
from tests.formats.test_convert import convert
from tests.videos import coded_video, read_code


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """Twenty frames of 160x96, of which 10 to 14 are not annotated. The car hangs over the left edge."""
    folder = tmp_path_factory.mktemp("given")
    coded_video(folder / "my clip.mp4", frames=20)
    person = walker(7, range(5), x=40, y=24, size=(40, 48), occluded=((4, True),))
    car = walker(9, [4, 16], x=-16, y=48, size=(32, 24), label="car")
    content = annotations(person, car, gaps=(Gap(10, 14, "not done"),))
    formats.write(content, folder / "in.json", formats.FORMATS["json"])
    return folder / "in.json", "--video", folder / "my clip.mp4"


def test_yolo_has_a_picture_and_a_file_for_each_annotated_frame(given, tmp_path):
    convert(*given, "-o", tmp_path / "set", "--to", "yolo", "--every", 2, "--scale", 2)
    labels = {f"{f.parent.name}/{f.stem}": f.read_text() for f in (tmp_path / "set" / "labels").glob("*/*")}
    person = "0 0.375000 0.500000 0.250000 0.500000\n"
    assert labels == {
        "train/my_clip_000000": person,
        "train/my_clip_000002": person,
        "val/my_clip_000004": person + "1 0.050000 0.625000 0.100000 0.250000\n",
        "train/my_clip_000006": "",
        "train/my_clip_000008": "",
        "train/my_clip_000016": "1 0.050000 0.625000 0.100000 0.250000\n",
        "train/my_clip_000018": "",
    }
    for name in labels:
        picture = cv2.imread(tmp_path / "set" / "images" / f"{name}.jpg")
        assert (picture.shape, read_code(picture)) == ((192, 320, 3), int(name[-6:]))
    assert (tmp_path / "set" / "data.yaml").read_text().endswith('names:\n  0: "person"\n  1: "car"\n')
    assert (
        json.loads((tmp_path / "set" / "unannotated.json").read_text())["frames"]["my_clip"][0]["first"] == 10
    )


def test_voc_counts_pixels_from_one_and_has_the_width_first(given, tmp_path):
    convert(*given, "-o", tmp_path / "set.zip", "--to", "voc", "--no-pictures")
    with ZipFile(tmp_path / "set.zip") as archive:
        root = ElementTree.fromstring(archive.read("Annotations/my_clip_000004.xml"))
        assert archive.read("ImageSets/Main/val.txt").split() == [b"my_clip_00000%d" % n for n in (3, 4, 5)]
        assert not [name for name in archive.namelist() if name.endswith((".jpg", "000012.xml"))]
    assert (root.findtext("size/width"), root.findtext("size/height")) == ("160", "96")
    fields = (
        "name",
        "occluded",
        "truncated",
        *(f"bndbox/{edge}" for edge in ("xmin", "ymin", "xmax", "ymax")),
    )
    assert [" ".join(map(each.findtext, fields)) for each in root.iter("object")] == [
        "person 1 0 41 25 80 72",
        "car 0 1 1 49 16 72",
    ]


@pytest.mark.parametrize(
    ("format", "fifth"),
    [
        ("mot", "my_clip/img1/000005.jpg"),
        ("coco", "images/default/my_clip/000004.jpg"),
        ("cvat", "my_clip/images/frame_000004.jpg"),
        ("kitti", "image_02/my_clip/000004.jpg"),
        ("vatic", "my_clip/000004.jpg"),
    ],
)
def test_pictures_lie_where_the_format_looks_for_them(given, tmp_path, format, fifth):
    convert(*given, "-o", tmp_path / "set", "--to", format, "--pictures")
    assert read_code(cv2.imread(tmp_path / "set" / fifth)) == 4
    assert len(list(tmp_path.rglob("*.jpg"))) == 15
    assert boxes_of(formats.read(tmp_path / "set")[0])[7, 4] == [40, 24, 80, 72]


def test_pycocotools_scores_the_true_boxes_as_perfect(given, tmp_path):
    convert(*given, "-o", tmp_path / "coco.json", "--to", "coco")
    truth = COCO(tmp_path / "coco.json")
    images = {image["file_name"]: id for id, image in truth.imgs.items()}
    boxes = [*((n, 1, [40, 24, 40, 48]) for n in range(5)), *((n, 2, [-16, 48, 32, 24]) for n in (4, 16))]
    found = [
        {"image_id": images[f"{n:06d}.jpg"], "category_id": c, "bbox": b, "score": 1} for n, c, b in boxes
    ]
    scoring = COCOeval(truth, truth.loadRes(found), "bbox")
    for step in (scoring.evaluate, scoring.accumulate, scoring.summarize):
        step()
    assert (len(images), scoring.stats[0]) == (15, pytest.approx(1))


def test_the_film_has_its_boxes_and_dims_what_is_not_annotated(given, tmp_path):
    convert(*given, "-o", tmp_path / "film.mp4", "--to", "mp4")
    film, plain = (
        [p.bgr().astype(int) for p in open_source(f).frames()] for f in (tmp_path / "film.mp4", given[2])
    )
    moved = [abs(ours - theirs)[72, 50:70].mean() for ours, theirs in zip(film, plain, strict=True)]
    assert [frame for frame, amount in enumerate(moved) if amount > 40] == [0, 1, 2, 3, 4]
    dimmed = [frame for frame in range(20) if np.median(film[frame]) < 0.7 * np.median(plain[frame])]
    assert dimmed == [10, 11, 12, 13, 14]


def test_captions_have_the_letters_of_every_script():
    def caption(text):
        return draw_boxes(np.zeros((40, 80, 3), np.uint8), [(1, [0, 30, 9, 39], False, text.encode())], True)

    letters = "?人車あカ차사ΩЖกखאش"
    assert len({caption(letter).tobytes() for letter in letters}) == len(letters)


def test_boxes_on_vatics_shrunken_frames_are_scaled_only_on_request(tmp_path):
    coded_video(tmp_path / "wide.mp4", frames=2, width=1440, height=96)
    (tmp_path / "in.txt").write_text('0 10 10 30 20 0 0 0 0 "car"\n')
    arguments = (tmp_path / "in.txt", "-o", tmp_path / "out.txt", "--video", tmp_path / "wide.mp4")
    with pytest.raises(BadInput, match="fits in the 720x48 to which VATIC shrinks"):
        convert(*arguments)
    convert(*arguments, "--drawn-on", "vatic")
    assert (tmp_path / "out.txt").read_text() == '0 20 20 60 40 0 0 0 0 "car"\n'


def test_what_cannot_be_written_is_refused_and_leaves_nothing(given, tmp_path, monkeypatch):
    (tmp_path / "late.txt").write_text("21,1,0,0,5,5")
    monkeypatch.setattr(read_write, "MAX_FILES", 20)
    for arguments, cause in {
        (given[0], "--to", "yolo"): "keytrack convert takes the video as --video",
        (*given, "--to", "yolo"): "30 files, and the most is 20. Set every to 2",
        (*given, "--label", "bus"): "no label 'bus'. Choose from person, car",
        (tmp_path / "late.txt", *given[1:]): "frame 20, but my clip.mp4 has frames 0 to 19",
        (*given, "--drawn-on", "16x9"): "lie outside the 160x96 picture",
        (*given, "--from", "mp4"): "mp4 is only written",
        (*given, "--to", "virat"): "virat is only read",
    }.items():
        with pytest.raises(BadInput, match=cause):
            convert(*arguments, "-o", tmp_path / "out")
    with pytest.raises(BadInput, match="is taken"):
        convert(*given, "--to", "voc", "-o", tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["late.txt"]


def test_names_in_a_pack_are_safe_and_unique():
    stems = [
        VideoMetadata(name, 1, 1, 1).stem
        for name in ("../../a.mp4", "A.avi", "a-2.mp4", "..", "c:\\街 {0}.mp4")
    ]
    assert unique_names(stems) == ["a", "A-2", "a-2-2", "video", "c_街_0"]
