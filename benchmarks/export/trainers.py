"""Trainers' own data loaders. Runs in an environment of its own, and prints what they yield.

`trainers.py FOLDER` prints, for each loader, rows of frame, label, side and corners.
"""

import contextlib
import json
import os
import re
import shutil
import sys
from pathlib import Path

SIDES = ("train", "val")


def _frame(name):
    return int(re.findall(r"\d+", Path(name).stem)[-1])


def ultralytics_rows(folder):
    import matplotlib

    # Ultralytics would otherwise go online, for its statistics and for a font.
    (config := folder.with_name("config") / "Ultralytics").mkdir(parents=True)
    shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), config / "Arial.ttf")
    os.environ.update(YOLO_CONFIG_DIR=str(config.parent), YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")
    from ultralytics.cfg import get_cfg
    from ultralytics.data import build_dataloader, build_yolo_dataset
    from ultralytics.data.utils import check_det_dataset
    from ultralytics.utils.ops import scale_boxes, xywh2xyxy

    data = check_det_dataset(str(folder / "data.yaml"), autodownload=False)
    for side in SIDES:
        dataset = build_yolo_dataset(get_cfg(), data[side], 4, data, mode="val")
        for batch in build_dataloader(dataset, 4, workers=0, shuffle=False):
            shape = batch["img"].shape[2:]
            for index, label, box in zip(
                batch["batch_idx"].int(), batch["cls"], batch["bboxes"], strict=True
            ):
                corners = scale_boxes(shape, xywh2xyxy(box[None]) * shape[0], batch["ori_shape"][index])
                yield _frame(batch["im_file"][index]), data["names"][int(label)], side, *corners[0].tolist()


def torchvision_rows(folder):
    from torch.utils.data import DataLoader
    from torchvision.datasets import CocoDetection, wrap_dataset_for_transforms_v2

    for side in SIDES:
        dataset = CocoDetection(folder / "images" / side, folder / "annotations" / f"instances_{side}.json")
        for batch in DataLoader(wrap_dataset_for_transforms_v2(dataset), 4, collate_fn=list):
            for picture, target in batch:
                image = dataset.coco.imgs[target["image_id"]]
                assert picture.size == (image["width"], image["height"])
                for label, box in zip(target.get("labels", ()), target.get("boxes", ()), strict=True):
                    yield (
                        _frame(image["file_name"]),
                        dataset.coco.cats[int(label)]["name"],
                        side,
                        *box.tolist(),
                    )


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        result = {
            "yolo, by Ultralytics": list(ultralytics_rows(Path(sys.argv[1], "yolo"))),
            "coco, by torchvision": list(torchvision_rows(Path(sys.argv[1], "coco"))),
        }
    print(json.dumps(result))
