"""The tracking methods, by name. Importing this loads no kernel.

To add one, write its `fill` function in a module here and list a `Method` for it in `_METHODS`.
"""

from functools import cache, partial

import numpy as np

from keytrack.errors import BadInput
from keytrack_tracker.tracking.methods.auto.config import MIN_BOX_SIDE, read_margin, search_margin
from keytrack_tracker.tracking.methods.base import Fill, Method, ViewRule, warm_up_input

LINEAR = "linear"  # Straight lines between key frames. It reads no pictures, so it needs no `Method`.


def _import_auto() -> Fill:
    from keytrack_tracker.tracking.methods.auto.pipeline import fill

    return fill


def _import_paper(hog_cell: int | None, colour: bool) -> Fill:
    from keytrack_tracker.tracking.methods.paper import Variant, fill

    return partial(fill, Variant(hog_cell, colour))


_CROPPED = ViewRule(MIN_BOX_SIDE, read_margin, search_margin)
_WHOLE = ViewRule(None, lambda size: 2 * read_margin(size), lambda size, frames, closed: np.inf)

DEFAULT = Method("auto", "3", _CROPPED, _import_auto)
_METHODS = (
    DEFAULT,
    Method("paper", "2", _WHOLE, partial(_import_paper, hog_cell=4, colour=True)),
    Method("paper-colour", "2", _WHOLE, partial(_import_paper, hog_cell=None, colour=True)),
    Method("paper-hog8", "2", _WHOLE, partial(_import_paper, hog_cell=8, colour=False)),
    Method("paper-hog4", "2", _WHOLE, partial(_import_paper, hog_cell=4, colour=False)),
)


def named(name: str) -> Method | None:
    """The method with this name, or None for `LINEAR`. Raises BadInput for any other name."""
    known = {DEFAULT.name: DEFAULT, LINEAR: None} | {method.name: method for method in _METHODS}
    if name not in known:
        raise BadInput(f"unknown method {name!r}; choose from {', '.join(known)}")
    return known[name]


@cache
def load(method: Method) -> Fill:
    """The method's fill function, with its kernels compiled or read from their cache."""
    fill = method.import_fill()
    for closed in (True, False):
        fill(warm_up_input(closed))
    return fill
