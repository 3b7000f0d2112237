"""A damaged file is read or refused. Nothing else may happen."""

import json
import random
import re
from contextlib import suppress

import pytest

from keytrack import formats
from keytrack.errors import BadInput
from keytrack.formats.detections import read_detections
from tests.formats import test_readers as files
from tests.formats.samples import zipped

ROUNDS = 40
PIECES = [
    "",
    " ",
    ",",
    ";",
    "\t",
    "\n",
    '"',
    "#",
    "-",
    "0",
    "-1",
    "1e99",
    "1e999",
    "nan",
    "9" * 30,
    ".5",
    "x",
    "\0",
]
PIECES += ["[]", "{}", "null", "true", '"a"', "<a/>", "é", "&", "*"]
SAMPLES = {
    "mot": {"gt/gt.txt": "1,7,10.5,20,30,40,1,1,1\n2,7,11,20,30,40,0,1,0.2\n", "gt/labels.txt": "a\n"},
    "visdrone": {"a.txt": "1,7,10,20,30,40,1,4,0,0\n2,7,11,20,30,40,1,4,0,2\n"},
    "table": {"a.csv": 'video;image;id;cx;cy;w;h;label;conf\nstreet;1.jpg;7;10,5;20;30;40;"a b";\n'},
    "records": {"a.json": '[{"frame": 1, "x_min": 1, "y_min": 2, "x_max": 3, "y_max": 4, "class_id": 0}]'},
    "vatic": {"a.txt": files.VATIC},
    "kitti": {"a.txt": files.KITTI},
    "virat": {"a.txt": "7 2 2 10 20 30 40 2\n7 2 3 10 20 30 40 2\n"},
    "yolo": {"a_1.txt": "0 .5 .5 .1 .1 .9 3\n", "a_2.txt": "1 .5 .5 .1 .1\n", "data.yaml": "names: [a, b]"},
    "voc": {
        "1.xml": "<annotation><size><width>9</width></size><object><name>a</name><bndbox><xmin>1</xmin>"
        "<ymin>2</ymin><xmax>5</xmax><ymax>9</ymax></bndbox></object></annotation>"
    },
    "detrac": {"a.xml": files.DETRAC},
    "cvat": {"a.xml": files.cvat_project(files.track(files.box(4, 0), files.box(6, 0, 'rotation="9"')))},
    "coco": {
        "a.json": files.coco({"score": 1, "attributes": {"track_id": 1, "rotation": 5}}, {"iscrowd": 0})
    },
    "results": {"a.json": '[{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}]'},
    "label-studio": {"a.json": json.dumps([files.studio((1, 0, True), (3, 10, False), rate=15)])},
}


def damaged(text, chance):
    parts = re.findall(r"[\w.]+|\W", text)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(parts))
        parts[at] = chance.choice(
            [chance.choice(PIECES), chance.choice(parts), parts[at] + chance.choice(PIECES)]
        )
    return "".join(parts)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", SAMPLES)
def test_a_damaged_file_is_read_or_refused(kind, tmp_path):
    chance, members = random.Random(kind), SAMPLES[kind]
    assert formats.read(zipped(tmp_path / "a.zip", members), video=files.VIDEO)[0].tracks
    for _ in range(ROUNDS):
        name = chance.choice(list(members))
        zipped(tmp_path / "a.zip", members | {name: damaged(members[name], chance)})
        with suppress(BadInput):
            for track in formats.read(tmp_path / "a.zip", video=files.VIDEO)[0].tracks:
                assert track.first_frame >= 0 and (track.path.xyxy[:, 2:] > track.path.xyxy[:, :2]).all()
                assert ((track.path.confidence >= 0) & (track.path.confidence <= 1)).all()
        with suppress(BadInput):
            found = read_detections(tmp_path / "a.zip", files.VIDEO).detections
            assert (found.frames >= 0).all() and (found.classes < len(found.labels)).all()
