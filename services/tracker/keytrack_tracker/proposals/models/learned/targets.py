"""What the network should answer on a tile, and the loss of its answer."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from keytrack_tracker.proposals.models.learned.examples import IGNORE
from keytrack_tracker.proposals.models.learned.mosaics import TILE, TILES, Tile
from keytrack_tracker.proposals.models.learned.network import STRIDE
from keytrack_tracker.proposals.models.learned.pyramid import LARGEST, SMALLEST
from keytrack_tracker.proposals.models.runtime import device

_CELLS = TILE // STRIDE
_CENTRES = (np.arange(_CELLS) + 0.5) * STRIDE
_SPREAD = 0.14  # the deviation of an object's peak, as a share of its width and height
_LEAST_IN_TILE = 0.6  # of an object's area; with less, it is ignored
_SIZES = SMALLEST / 3, LARGEST * 1.2  # Objects beyond these are ignored.
_BOX_WEIGHT = 2


class Mosaic(NamedTuple):
    pixels: Tensor  # (height, width, 3)
    peaks: Tensor  # (rows, columns, labels): 1 at an object's centre, falling to 0 around it
    counted: Tensor  # (rows, columns): whether the scores count
    xyxy: Tensor  # (rows, columns, 4): the nearest object's box
    weights: Tensor  # (rows, columns): how much that box counts. They sum to 1 for each object.


def assemble(tiles: list[Tile], labels: int) -> Mosaic:
    cells = TILES * _CELLS
    pixels = np.empty((TILES * TILE, TILES * TILE, 3), np.uint8)
    peaks, xyxy = np.zeros((cells, cells, labels), np.float32), np.zeros((cells, cells, 4), np.float32)
    counted, weights = np.ones((cells, cells), bool), np.zeros((cells, cells), np.float32)
    for (row, column), tile in zip(np.ndindex(TILES, TILES), tiles, strict=True):
        pixels[row * TILE : (row + 1) * TILE, column * TILE : (column + 1) * TILE] = tile.pixels
        here = np.s_[row * _CELLS : (row + 1) * _CELLS, column * _CELLS : (column + 1) * _CELLS]
        cut = tile.shown.clip(0, TILE)
        present = (cut[:, 2:] > cut[:, :2]).all(1)
        if not present.any():
            continue
        boxes, shown, classes, cut = (
            tile.xyxy[present],
            tile.shown[present],
            tile.classes[present],
            cut[present],
        )
        sides = shown[:, 2:] - shown[:, :2]
        sizes = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(1))
        in_tile = (cut[:, 2:] - cut[:, :2]).prod(1) / sides.prod(1)
        wanted = (classes != IGNORE) & (in_tile >= _LEAST_IN_TILE)
        wanted &= (sizes > _SIZES[0]) & (sizes < _SIZES[1])

        offsets = abs(_CENTRES - (shown[:, :2] + shown[:, 2:])[..., None] / 2)  # (n, 2, cells)
        bells = np.exp(-0.5 * (offsets / np.maximum(sides * _SPREAD, STRIDE / 2)[..., None]) ** 2)
        bells /= bells.max(2, keepdims=True) + 1e-9
        heat = bells[:, 1, :, None] * bells[:, 0, None, :] * wanted[:, None, None]
        nearest, top = heat.argmax(0), heat.max(0)
        top[top < 0.05] = 0
        peaks[here] = top[..., None] * (classes[nearest, None] == np.arange(labels))
        xyxy[here] = boxes[nearest] + np.array([column, row] * 2) * TILE
        weights[here] = top / (np.bincount(nearest.ravel(), top.ravel())[nearest] + 1e-9)

        # All of an ignored box is left out. Of an object that is cut off or off scale, only the middle is.
        reach = np.maximum(sides * np.where(classes == IGNORE, 0.5, 0.2)[:, None], STRIDE / 2)
        near = (offsets <= reach[..., None])[~wanted]
        counted[here] = (top > 0.2) | ~(near[:, 1, :, None] & near[:, 0, None, :]).any(0)
    return Mosaic(*(torch.from_numpy(each).to(device()) for each in (pixels, peaks, counted, xyxy, weights)))


def loss(logits: Tensor, xyxy: Tensor, mosaic: Mosaic) -> Tensor:
    """Quality focal loss (Li et al., 2020) on the scores, and generalised IoU on the boxes."""
    near = mosaic.weights > 0
    misses = generalized_box_iou_loss(xyxy[near], mosaic.xyxy[near])
    wanted = mosaic.peaks.clone()
    wanted[near] *= (1 - misses.detach()).clamp(min=0.1)[:, None] ** 0.5
    errors = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    errors = errors * (logits.sigmoid() - wanted) ** 2
    total: Tensor = errors[mosaic.counted].sum() / 2 + _BOX_WEIGHT * (misses * mosaic.weights[near]).sum()
    return total / mosaic.weights.sum().clamp(min=TILES**2)
