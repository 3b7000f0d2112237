"""A pretrained backbone, and a head that gives each cell of a grid a score for each label and a box."""

import timm
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from keytrack_tracker.proposals.models.downloads import BACKBONE, WEIGHTS, fetch
from keytrack_tracker.proposals.models.runtime import device, fast_precision

STRIDE = 8  # pixels between cells
MULTIPLE = 16  # A picture's width and height must be multiples of this.
_STAGES = [2, 3]  # of the backbone, at strides 8 and 16
_WIDTH = 64
_USUAL_SIZE = 40  # pixels
_PRIOR = -4.0  # the logit that scores start from
_MEAN, _DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)  # ImageNet's, in RGB


class Network(nn.Module):
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.backbone = timm.create_model(BACKBONE.removeprefix("timm/"))
        channels = [self.backbone.feature_info[stage]["num_chs"] for stage in _STAGES]
        self.backbone.prune_intermediate_layers(_STAGES, prune_norm=True)
        self.laterals = nn.ModuleList(_layer(count, 1) for count in channels)
        self.head = nn.Sequential(_layer(_WIDTH, 3), nn.ReLU(), _layer(_WIDTH, 3), nn.ReLU())
        self.output = nn.Conv2d(_WIDTH, labels + 4, 1)
        nn.init.normal_(self.output.weight, std=0.01)
        self.output.bias = nn.Parameter(torch.tensor([_PRIOR] * labels + [0.0] * 4))
        self.to(device(), memory_format=torch.channels_last)

    def load_backbone(self) -> None:
        self.backbone.load_state_dict(load_file(fetch(BACKBONE, WEIGHTS)), strict=False)

    def forward(self, bgr: Tensor) -> tuple[Tensor, Tensor]:
        """From (height, width, 3) bytes to (rows, columns, labels) logits and (rows, columns, 4) boxes."""
        rgb = bgr.to(device()).flip(2).float()
        rgb = rgb.sub_(rgb.new_tensor(_MEAN)).div_(rgb.new_tensor(_DEVIATION))[None].permute(0, 3, 1, 2)
        with fast_precision():
            maps = self.backbone.forward_intermediates(rgb, _STAGES, stop_early=True, intermediates_only=True)
            fine, coarse = (layer(each) for layer, each in zip(self.laterals, maps, strict=True))
            features = self.head((fine + functional.interpolate(coarse, scale_factor=2)).relu())
        cells = self.output(features.float())[0].permute(1, 2, 0)  # bfloat16 is too coarse for boxes.
        rows, columns = (torch.arange(count, device=cells.device) for count in cells.shape[:2])
        centres = (torch.stack(torch.meshgrid(columns, rows, indexing="xy"), 2) + 0.5) * STRIDE
        centres = centres + cells[..., -4:-2] * 2 * STRIDE
        halves = cells[..., -2:].clamp(max=4).exp() * _USUAL_SIZE / 2
        return cells[..., :-4], torch.cat([centres - halves, centres + halves], 2)


def _layer(inputs: int, kernel: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, _WIDTH, kernel, padding=kernel // 2, bias=False), nn.BatchNorm2d(_WIDTH)
    )
