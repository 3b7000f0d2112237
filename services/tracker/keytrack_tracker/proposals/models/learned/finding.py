"""From the network's answers on each level of a pyramid to one box for each object."""

from collections.abc import Sequence

import cv2
import torch
from torchvision.ops import box_area, box_iou, nms

from keytrack_tracker.proposals.models.learned.network import MULTIPLE, STRIDE, Network
from keytrack_tracker.proposals.models.learned.pyramid import GREY, LARGEST, SMALLEST
from keytrack_tracker.proposals.models.scanning import Found
from keytrack_tracker.video.orientation import Pixels

_LEAST_CELL_SCORE = 0.1
_MOST_CELLS = 3000  # of one level
_SAME_OBJECT = 0.5  # IoU


def find_boxes(network: Network, levels: Sequence[Pixels]) -> Found:
    """Each box is the mean of those that overlap the best one, on any level, weighted by their scores."""
    found = [_on_level(network, pixels, SMALLEST if number else 0) for number, pixels in enumerate(levels)]
    xyxy, scores, classes = map(torch.cat, zip(*found, strict=True))
    kept = nms(xyxy, scores, _SAME_OBJECT)
    votes = (box_iou(xyxy[kept], xyxy) > _SAME_OBJECT) * scores**2
    return Found(votes @ xyxy / votes.sum(1, keepdim=True), scores[kept], classes[kept])


def _on_level(network: Network, pixels: Pixels, smallest: float) -> Found:
    height, width = pixels.shape[:2]
    below, right = (STRIDE + -(side + 2 * STRIDE) % MULTIPLE for side in (height, width))
    padded = cv2.copyMakeBorder(pixels, STRIDE, below, STRIDE, right, cv2.BORDER_CONSTANT, value=GREY)
    logits, xyxy = (each.flatten(0, 1) for each in network(torch.from_numpy(padded)))
    scores, classes = logits.sigmoid().max(1)
    sizes = box_area(xyxy).sqrt()
    wanted = (scores > _LEAST_CELL_SCORE) & (sizes > smallest) & (sizes < LARGEST)
    kept = (scores * wanted).topk(min(int(wanted.sum()), _MOST_CELLS)).indices
    return Found((xyxy[kept] - STRIDE) / xyxy.new_tensor([width, height] * 2), scores[kept], classes[kept])
