"""Splitting a data set's frames into training and validation."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from keytrack.formats.common.bundles import Clip

BLOCK_FRAMES = 9000  # five minutes at 30 frames a second
SUBSETS = ("train", "val")


def split_train_val(clips: Sequence[Clip], share: float) -> list[dict[int, str]]:
    """For each clip, "train" or "val" by annotated frame. About `share` of the frames are "val".

    Neighbouring frames are nearly the same picture, so validation takes whole videos, or blocks of a single
    one.
    """
    frames = [clip.header.annotated_frames() for clip in clips]
    if len(clips) == 1:
        held = [_ends_of_blocks(frames[0], share)]
    else:
        chosen = _pick_validation_videos(clips, [len(each) for each in frames], share)
        held = [np.full(len(each), index in chosen) for index, each in enumerate(frames)]
    return [
        {frame: SUBSETS[flag] for frame, flag in zip(numbers.tolist(), flags.tolist(), strict=True)}
        for numbers, flags in zip(frames, held, strict=True)
    ]


def _ends_of_blocks(frames: NDArray[np.int64], share: float) -> NDArray[np.bool_]:
    """A mask over `frames` that is true for the last `share` of each block."""
    if not share or len(frames) < 2:
        return np.zeros(len(frames), bool)
    blocks = max(min(int(np.ptp(frames)) // BLOCK_FRAMES, int(len(frames) * min(share, 1 - share))), 1)
    return np.concatenate(
        [
            np.arange(len(block))[::-1] < np.clip(round(len(block) * share), 1, len(block) - 1)
            for block in np.array_split(frames, blocks)
        ]
    )


def _pick_validation_videos(clips: Sequence[Clip], sizes: Sequence[int], share: float) -> set[int]:
    """Indices of clips, tried in order of their names' hashes, so that adding videos moves few others."""
    order = sorted(range(len(clips)), key=lambda index: hashlib.sha256(clips[index].name.encode()).digest())
    chosen: set[int] = set()
    wanted = share * sum(sizes)
    for index in order:
        if sizes[index] < 2 * wanted and len(chosen) < len(clips) - 1:
            chosen.add(index)
            wanted -= sizes[index]
    return chosen if chosen or not share else {min(order, key=sizes.__getitem__)}
