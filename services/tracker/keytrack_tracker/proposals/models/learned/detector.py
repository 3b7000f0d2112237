"""A learned detector: finding boxes on each level of a pyramid, and its stored form."""

from typing import Literal, Self

import cv2
import safetensors.torch
import torch
from pydantic import ValidationError
from torch.nn import functional
from torchvision.ops import box_area, box_iou, nms

from keytrack.domain.tracks import Value
from keytrack.errors import BadInput
from keytrack_tracker.proposals.models.learned.network import MULTIPLE, STRIDE, Network
from keytrack_tracker.proposals.models.learned.pyramid import GREY, LARGEST, SMALLEST, pyramid
from keytrack_tracker.proposals.models.scanning import Found, FrameDetector
from keytrack_tracker.video.orientation import Pixels
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.source import VideoInfo

_LEAST_SCORE = 0.15
_MOST_BOXES = 1000  # on one level
_SAME_OBJECT = 0.55  # IoU
_SETTINGS = "settings"  # the stored tensor that holds them, as JSON


class Settings(Value):
    version: Literal[1] = 1  # of the stored form
    labels: tuple[str, ...]
    side: float
    levels: int
    looks_per_second: float


class LearnedDetector(FrameDetector):
    def __init__(self, network: Network, settings: Settings) -> None:
        self._network, self._settings = network.eval(), settings
        self.labels, self.looks_per_second = settings.labels, settings.looks_per_second

    def to_bytes(self) -> bytes:
        """Safetensors, in half precision. It holds the backbone too, so loading it downloads nothing."""
        tensors = {name: each.cpu().half().contiguous() for name, each in self._network.state_dict().items()}
        settings = torch.tensor(list(self._settings.model_dump_json().encode()), dtype=torch.uint8)
        return bytes(safetensors.torch.save({**tensors, _SETTINGS: settings}))

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        try:
            tensors = safetensors.torch.load(blob)
            settings = Settings.model_validate_json(tensors.pop(_SETTINGS).numpy().tobytes())
        except (safetensors.SafetensorError, KeyError, ValidationError) as error:
            raise BadInput("The learned model is damaged, or is from a newer keytrack.") from error
        network = Network(len(settings.labels))
        network.load_state_dict(tensors)
        return cls(network, settings)

    def find(self, picture: Picture, info: VideoInfo) -> Found:
        levels = pyramid(picture, info, self._settings.side, self._settings.levels)
        found = [self._on_level(pixels, SMALLEST if number else 0) for number, pixels in enumerate(levels)]
        xyxy, scores, classes = map(torch.cat, zip(*found, strict=True))
        kept = nms(xyxy, scores, _SAME_OBJECT)
        votes = (box_iou(xyxy[kept], xyxy) > _SAME_OBJECT) * scores**2
        return Found(votes @ xyxy / votes.sum(1, keepdim=True), scores[kept], classes[kept])

    def _on_level(self, pixels: Pixels, smallest: float) -> Found:
        height, width = pixels.shape[:2]
        below, right = (STRIDE + -(side + 2 * STRIDE) % MULTIPLE for side in (height, width))
        padded = cv2.copyMakeBorder(pixels, STRIDE, below, STRIDE, right, cv2.BORDER_CONSTANT, value=GREY)
        logits, xyxy = self._network(torch.from_numpy(padded))
        scores, classes = logits.sigmoid().max(2)
        is_peak = (scores == functional.max_pool2d(scores[None], 3, 1, 1)[0]) & (scores > _LEAST_SCORE)
        xyxy, scores, classes = xyxy[is_peak] - STRIDE, scores[is_peak], classes[is_peak]
        sizes = box_area(xyxy).sqrt()
        kept = scores.argsort(descending=True)
        kept = kept[((sizes > smallest) & (sizes < LARGEST * 1.1))[kept]][:_MOST_BOXES]
        return Found(xyxy[kept] / xyxy.new_tensor([width, height] * 2), scores[kept], classes[kept])
