"""A learned detector: a network with its settings, and their stored form."""

from typing import Literal, Self

import safetensors.torch
import torch
from pydantic import ValidationError

from keytrack.domain.tracks import Value
from keytrack.errors import BadInput
from keytrack_tracker.proposals.models.learned.finding import find_boxes
from keytrack_tracker.proposals.models.learned.network import Network
from keytrack_tracker.proposals.models.learned.pyramid import pyramid
from keytrack_tracker.proposals.models.scanning import Found, FrameDetector
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.source import VideoInfo

_LEAST_SCORE = 0.3  # Weaker boxes are mostly false, and on a still background the linker would keep them.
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
        found = find_boxes(self._network, levels)
        return Found(*(column[found.scores > _LEAST_SCORE] for column in found))
