"""The detectors of the `models` extra. docs/models.md explains them.

Importing this, `downloads` or `classes` does not load PyTorch. Importing `learned` or `pretrained` does.
"""

import os
from importlib.util import find_spec

# Asks PyTorch for huge pages. Without them, a sixth of a detector's time goes on page faults.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

_PACKAGES = ("huggingface_hub", "safetensors", "timm", "torch", "torchvision", "transformers")


def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))
