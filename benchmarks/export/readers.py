"""Other people's readers. Runs in their own environment, without keytrack, and prints what they found.

`readers.py convert IN FORMAT OUT FORMAT` is datumaro's conversion. `readers.py read FOLDER` prints, for each
reader, rows of frame, label, track id (or null) and corners.
"""

import contextlib
import json
import re
import sys
import time
from pathlib import Path


def _frame(name):
    return int(re.findall(r"\d+", Path(name).stem)[-1])


def datumaro_rows(path, format, counts_from=0, shift=0):
    import datumaro

    dataset = datumaro.Dataset.import_from(str(path), format)
    labels = dataset.categories()[datumaro.AnnotationType.label]
    for item in dataset:
        for box in item.annotations:
            if box.type == datumaro.AnnotationType.bbox and not box.attributes.get("outside"):
                left, top, right, bottom = map(float, box.points)
                track = box.attributes.get("track_id")
                corners = (left - shift, top - shift, right, bottom)
                yield (
                    _frame(item.id) - counts_from,
                    labels[box.label].name,
                    track and int(float(track)),
                    *corners,
                )


def pycocotools_rows(path):
    from pycocotools.coco import COCO

    coco = COCO(str(path))
    for box in coco.loadAnns(coco.getAnnIds()):
        left, top, width, height = box["bbox"]
        name, label = coco.imgs[box["image_id"]]["file_name"], coco.cats[box["category_id"]]["name"]
        yield _frame(name), label, box["instance_id"], left, top, left + width, top + height


def supervision_rows(loader, places):
    import supervision

    for place in places:
        dataset = getattr(supervision.DetectionDataset, loader)(*map(str, place))
        for name, picture, found in dataset:
            assert picture is not None
            for corners, label in zip(found.xyxy.tolist(), found.class_id, strict=True):
                yield (_frame(name), dataset.classes[label], None, *corners)


def trackeval_rows(kind, folder, labels):
    """Reads with trackeval's ground-truth loader. The same file is given as the tracker's result."""
    import trackeval

    common = {"GT_FOLDER": str(folder), "TRACKERS_FOLDER": str(folder), "PRINT_CONFIG": False}
    if kind == "mot":
        own = {"TRACKERS_TO_EVAL": [], "SEQ_INFO": {"clip": None}, "SKIP_SPLIT_FOL": True}
        dataset = trackeval.datasets.MotChallenge2DBox(common | own)
    else:
        (folder / "evaluate_tracking.seqmap.training").write_text(f"clip empty 0 {labels.pop('frames')}\n")
        dataset = trackeval.datasets.Kitti2DBox(common | {"TRACKERS_TO_EVAL": []})
    raw = dataset._load_raw_file(None, "clip", is_gt=True)
    for frame, found in enumerate(zip(raw["gt_ids"], raw["gt_classes"], raw["gt_dets"], strict=True)):
        for track, label, (left, top, third, fourth) in zip(*(each.tolist() for each in found), strict=True):
            far = (left + third, top + fourth) if kind == "mot" else (third, fourth)
            yield frame, labels[label], track, left, top, *far


def read(folder):
    yolo, voc, coco = folder / "yolo", folder / "voc", folder / "coco"
    instances = coco / "annotations" / "instances_default.json"
    parts = [
        (yolo / "images" / part, yolo / "labels" / part, yolo / "data.yaml") for part in ("train", "val")
    ]
    frames = len(list((folder / "mot" / "clip" / "img1").iterdir()))
    return {
        "mot, by datumaro": datumaro_rows(folder / "mot" / "clip", "mot_seq", counts_from=1),
        "mot, by trackeval": trackeval_rows("mot", folder / "mot", {1: "Pedestrian", 2: "Car"}),
        "kitti, by trackeval": trackeval_rows(
            "kitti", folder / "kitti", {4: "Pedestrian", 1: "Car", "frames": frames}
        ),
        "cvat, by datumaro": datumaro_rows(folder / "cvat" / "clip", "cvat"),
        "coco, by datumaro": datumaro_rows(coco, "coco_instances"),
        "coco, by pycocotools": pycocotools_rows(instances),
        "coco, by supervision": supervision_rows("from_coco", [(coco / "images" / "default", instances)]),
        "yolo, by datumaro": datumaro_rows(yolo, "yolo"),
        "yolo, by supervision": supervision_rows("from_yolo", parts),
        # Datumaro keeps VOC's pixels counted from 1.
        "voc, by datumaro": datumaro_rows(voc, "voc_detection", shift=1),
        "voc, by supervision": supervision_rows(
            "from_pascal_voc", [(voc / "JPEGImages", voc / "Annotations")]
        ),
    }


def convert(source, from_, target, to):
    """Returns the seconds that datumaro takes, without its import."""
    import datumaro

    began = time.perf_counter()
    datumaro.Dataset.import_from(source, from_).export(target, to)
    return time.perf_counter() - began


def _listed(rows):
    try:
        return list(rows)
    except Exception as error:
        return f"{error!r} {error.__cause__ or ''}"


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        if sys.argv[1] == "convert":
            result = convert(*sys.argv[2:])
        else:
            result = {name: _listed(rows) for name, rows in read(Path(sys.argv[2])).items()}
    print(json.dumps(result))
