"""From a detector's scores, on any scale, to confidences from 0 to 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def to_confidence(scores: NDArray[Any]) -> tuple[NDArray[np.float32], list[str]]:
    """Scores beyond 0 to 1 are scaled into it, all alike, so that their order holds. Also returns a note."""
    lowest, highest = float(scores.min(initial=0)), float(scores.max(initial=1))
    if (lowest, highest) == (0, 1):
        return scores.astype(np.float32, copy=False), []
    note = f"its scores run from {scores.min():g} to {scores.max():g}, and were scaled to lie within 0 and 1"
    return ((scores / 2 - lowest / 2) / (highest / 2 - lowest / 2)).astype(np.float32), [note]
