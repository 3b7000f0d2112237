"""Where PyAV 18, which Python 3.11 gets, differs from PyAV 19, which later Pythons get."""

from fractions import Fraction
from typing import Any, Protocol

import av

# PyAV 18 raises on a title or tag that is not UTF-8, unless it is told not to. PyAV 19 never does.
LENIENT_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


class _Ratio(Protocol):
    @property
    def numerator(self) -> int: ...
    @property
    def denominator(self) -> int: ...


def fraction(ratio: _Ratio | None) -> Fraction | None:
    """None where the file does not say. PyAV 19 has a type of its own, in which that is 0/1 or n/0."""
    if ratio is None or not ratio.numerator or not ratio.denominator:
        return None
    return Fraction(ratio.numerator, ratio.denominator)
