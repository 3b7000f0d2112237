"""Learning a detector: a fixed number of steps on a bounded sample, so time and memory are bounded too."""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torchvision.ops import box_iou

from keytrack_tracker.proposals.models.learned.detector import LearnedDetector, Settings
from keytrack_tracker.proposals.models.learned.examples import Example, Sample, choose_frames, read_samples
from keytrack_tracker.proposals.models.learned.finding import find_boxes
from keytrack_tracker.proposals.models.learned.mosaics import TILES, Cropper, Mistake
from keytrack_tracker.proposals.models.learned.network import Network
from keytrack_tracker.proposals.models.learned.plan import plan_looks, plan_pyramid
from keytrack_tracker.proposals.models.learned.targets import assemble, loss
from keytrack_tracker.proposals.models.runtime import named_memory_errors

_STEPS = 700
_SAMPLE_BYTES = 300e6
_HEAD_RATE, _BACKBONE_RATE = 3e-3, 1e-3
_FROZEN = ("conv1", "bn1", "layer1")  # the backbone's first layers
_WARM_UP = 0.08  # of the steps
_STEPS_PER_SEARCH, _MISTAKES_PER_SEARCH, _MISTAKES_KEPT = 15, 12, 100
_READING = 0.05  # of the progress


def learn(
    examples: Sequence[Example], labels: Sequence[str], progress: Callable[[float], None], effort: float = 1
) -> LearnedDetector:
    """`progress` is called often with the share that is done, and may raise to stop.

    `effort` scales the number of steps. Objects with other labels are background.
    Raises BadInput if there is no box to learn from.
    """
    choices = choose_frames(examples, labels)
    side, levels = plan_pyramid(examples, [choice.truth for choice in choices])
    choices = choices[: int(_SAMPLE_BYTES / (4 * side**2))]  # A pyramid has 4/3 of 3 bytes a pixel.
    with named_memory_errors():
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            network = Network(len(labels))
        network.load_backbone()
        samples = []
        for sample in read_samples(examples, choices, side, levels):
            samples.append(sample)
            progress(_READING * len(samples) / len(choices))
        _train(network, samples, side, len(labels), math.ceil(_STEPS * effort), progress)
    settings = Settings(labels=tuple(labels), side=side, levels=levels, looks_per_second=plan_looks(samples))
    return LearnedDetector(network.half().float(), settings)  # Rounded as it will be stored.


def _train(
    network: Network,
    samples: Sequence[Sample],
    side: float,
    labels: int,
    steps: int,
    progress: Callable[[float], None],
) -> None:
    for name, parameter in network.backbone.named_parameters():
        parameter.requires_grad_(not name.startswith(_FROZEN))
    head = [each for name, each in network.named_parameters() if not name.startswith("backbone.")]
    groups = [
        {"params": head, "lr": _HEAD_RATE},
        {"params": network.backbone.parameters(), "lr": _BACKBONE_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1) * (1 - step / steps)
    )
    random = np.random.default_rng(0)
    cropper, mistakes = Cropper(samples, side, random), deque[Mistake](maxlen=_MISTAKES_KEPT)
    for step in range(steps):
        if step > _WARM_UP * steps and step % _STEPS_PER_SEARCH == 0:
            mistakes += _mistakes(network, samples[int(random.integers(len(samples)))])
        network.train().backbone.eval()  # The backbone keeps the statistics that it came with.
        mosaic = assemble([cropper.tile(mistakes) for _ in range(TILES**2)], labels)
        logits, xyxy = network(mosaic.pixels)
        loss(logits, xyxy, mosaic).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        progress(_READING + (1 - _READING) * (step + 1) / steps)


def _mistakes(network: Network, sample: Sample) -> list[Mistake]:
    """The false boxes with the highest scores. Few crops from anywhere would show what causes them."""
    with torch.no_grad():
        found = find_boxes(network.eval(), sample.levels).xyxy.cpu()
    is_true = (box_iou(found, torch.from_numpy(sample.truth.xyxy)) > 0.4).any(1)
    return [(sample, box) for box in found[~is_true][:_MISTAKES_PER_SEARCH].numpy()]
