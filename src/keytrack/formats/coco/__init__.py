"""COCO, with the fields of COCO-VID and of CVAT's dialect, so that one file serves all their readers."""
