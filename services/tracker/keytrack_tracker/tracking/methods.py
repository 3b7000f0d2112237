"""The ways of filling a gap, by name. Importing this loads none of them."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from keytrack_tracker.tracking.gap import Filled, Gap

VERSION = "2"  # Raise it with any change that moves a path.

_PAPER_VARIANTS = {  # the HOG cell in pixels, and whether colour is used
    "paper": (4, True),
    "paper-colour": (None, True),
    "paper-hog8": (8, False),
    "paper-hog4": (4, False),
}
METHODS = ("auto", "linear", *_PAPER_VARIANTS)


@cache
def load(method: str) -> "Callable[[Gap], Filled]":
    """Any method but linear, which needs no pixels, with its kernels compiled or read from their cache."""
    from keytrack_tracker.tracking.gap import rehearsal

    fill: Callable[[Gap], Filled]
    if method == "auto":
        from keytrack_tracker.tracking import auto

        fill = auto.fill
    else:
        from keytrack_tracker.tracking import paper

        fill = partial(paper.fill, paper.Variant(*_PAPER_VARIANTS[method]))
    fill(rehearsal())
    return fill
