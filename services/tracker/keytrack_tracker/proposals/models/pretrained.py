"""A detector from the Hugging Face Hub or a folder, through transformers' Auto classes."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_map_only
from torchvision.ops import batched_nms
from transformers import (
    MODEL_FOR_OBJECT_DETECTION_MAPPING,
    AutoConfig,
    AutoImageProcessor,
    AutoModelForObjectDetection,
)
from transformers.utils import logging

from keytrack.errors import BadInput, KeytrackError
from keytrack_tracker.proposals.models.classes import ClassMatch, match_classes
from keytrack_tracker.proposals.models.downloads import (
    CONFIG,
    DEFAULT_MODEL,
    PROCESSOR,
    WEIGHTS,
    fetch,
    missing_file,
)
from keytrack_tracker.proposals.models.runtime import device, has_bfloat16, named_memory_errors
from keytrack_tracker.proposals.models.scanning import Found, FrameDetector
from keytrack_tracker.video.picture import Picture
from keytrack_tracker.video.source import VideoInfo

__all__ = ["DEFAULT_MODEL", "PretrainedDetector", "load"]

_LEAST_SCORE = 0.3
_SAME_OBJECT = 0.8  # IoU, for two classes of one label
_SIDES = {"shortest_edge": 600, "longest_edge": 1066}  # for models that take pictures of any size
# Settings with which a configuration makes transformers load code, or weights from another file.
_UNSAFE_SETTINGS = ("auto_map", "quantization_config", "transformers_weights")


class PretrainedDetector(FrameDetector):
    looks_per_second = 4

    def __init__(self, model: Any, processor: Any, labels: Sequence[str], match: ClassMatch) -> None:
        self.labels, self.unmatched = tuple(labels), match.unmatched
        self._model, self._processor = model.to(device(), memory_format=torch.channels_last), processor
        self._label_of = torch.tensor(
            [match.labels.get(n, -1) for n in range(max(model.config.id2label) + 1)]
        )
        self._size = _SIDES if processor.size.get("longest_edge") else processor.size

    def find(self, picture: Picture, info: VideoInfo) -> Found:
        rgb = torch.from_numpy(picture.bgr()[..., ::-1].copy()).permute(2, 0, 1)
        inputs = self._processor(
            rgb, size=self._size, input_data_format="channels_first", return_tensors="pt"
        )
        outputs = self._model(**inputs.to(device()))
        (found,) = self._processor.post_process_object_detection(outputs, _LEAST_SCORE, [(1, 1)])
        xyxy, scores = found["boxes"].cpu(), found["scores"].cpu()
        classes = self._label_of[found["labels"].cpu()]
        kept = batched_nms(xyxy, scores, classes, _SAME_OBJECT)
        kept = kept[classes[kept] >= 0]
        return Found(xyxy[kept], scores[kept], classes[kept])


def load(
    name_or_folder: str, labels: Sequence[str], mapping: Mapping[str, Sequence[str]] | None = None
) -> PretrainedDetector:
    """`mapping` gives the model's classes for some labels. The result's `unmatched` labels are never found.

    The weights are downloaded last, so a wrong model or wrong labels fail at once.
    """
    os.environ["USE_HUB_KERNELS"] = "NO"
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with named_memory_errors():
            return _load(name_or_folder, labels, mapping or {})
    except KeytrackError:
        raise
    except Exception as error:  # For a file that it cannot use, transformers raises errors of many kinds.
        cause = str(error).partition("\n")[0]
        raise BadInput(f"{name_or_folder} cannot be loaded as a detector: {cause}") from error


def _load(name: str, labels: Sequence[str], mapping: Mapping[str, Sequence[str]]) -> PretrainedDetector:
    local = {"local_files_only": True, "trust_remote_code": False}
    config = AutoConfig.from_pretrained(_checked(name, CONFIG).parent, **local)
    if type(config) not in MODEL_FOR_OBJECT_DETECTION_MAPPING:
        raise BadInput(f"{name} is not an object detector, but a model of the type {config.model_type}.")
    match = match_classes(config.id2label, labels, mapping)
    processor = AutoImageProcessor.from_pretrained(_checked(name, PROCESSOR).parent, **local)
    model, loading = AutoModelForObjectDetection.from_pretrained(
        _file(name, WEIGHTS).parent,
        config=config,
        use_safetensors=True,
        dtype=torch.float32,
        attn_implementation=None,  # A configuration may name a kernel on the Hub here.
        output_loading_info=True,
        **local,
    )
    if loading["missing_keys"]:
        raise BadInput(f"{name} lacks some of a detector's weights, such as {min(loading['missing_keys'])}.")
    if has_bfloat16() and hasattr(model.base_model, "backbone"):
        _run_in_bfloat16(model.base_model.backbone)
    return PretrainedDetector(model, processor, labels, match)


def _run_in_bfloat16(backbone: torch.nn.Module) -> None:
    """The backbone takes most of the time. The rest stays in float32, as bfloat16 is too coarse for boxes."""

    def cast(values: Any, dtype: torch.dtype) -> Any:
        return tree_map_only(
            torch.Tensor, lambda each: each.to(dtype) if each.is_floating_point() else each, values
        )

    backbone.to(torch.bfloat16)
    backbone.register_forward_pre_hook(lambda _, *inputs: cast(inputs, torch.bfloat16), with_kwargs=True)
    backbone.register_forward_hook(lambda _, __, outputs: cast(outputs, torch.float32))


def _file(name: str, file: str) -> Path:
    if not Path(name).is_dir():
        return fetch(name, file)
    if not Path(name, file).is_file():
        raise BadInput(missing_file(name, file))
    return Path(name, file)


def _checked(name: str, file: str) -> Path:
    path = _file(name, file)
    settings = json.loads(path.read_bytes())
    for key in _UNSAFE_SETTINGS:
        if key in settings:
            raise BadInput(f"{name} may load code of its own ({key} in {file}), which keytrack never runs.")
    return path
