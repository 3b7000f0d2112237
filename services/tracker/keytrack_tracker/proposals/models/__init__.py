"""The detectors of the `models` extra. docs/models.md explains them.

Importing this, `downloads` or `classes` does not load PyTorch. Importing `learned` or `pretrained` does.
"""

from importlib.util import find_spec

_PACKAGES = ("huggingface_hub", "safetensors", "timm", "torch", "torchvision", "transformers")


def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))
