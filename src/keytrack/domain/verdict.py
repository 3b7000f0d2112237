"""From a worker's recent jobs to a score, flags for the operator, and whether their next job is gold."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

STRIKES = 3
GROSS_SCORE = 0.5  # A failure below it is two strikes.
RECENT_BORDERS = 8
LACKING_BORDERS = 5  # Of the recent ones.


class GoldResult(NamedTuple):
    passed: bool  # Gold that was handed back has failed.
    score: float | None  # Only a recheck that was submitted has one. A test may have taken many tries.
    copied: bool = False

    @property
    def strikes(self) -> int:
        if self.passed:
            return -1
        return 2 if self.score is not None and self.score < GROSS_SCORE else 1


class Border(NamedTuple):
    """The frames shared with a neighbouring segment that someone else did."""

    neighbour: str
    expected: int  # The objects that they have there.
    found: int


class Verdict(NamedTuple):
    score: float | None
    flags: tuple[str, ...]
    strikes: int


def verdict(gold: Sequence[GoldResult], borders: Sequence[Border]) -> Verdict:
    """Both are oldest first. Strikes never fall below zero, so good work builds up no credit."""
    strikes = 0
    for result in gold:
        if strikes < STRIKES:
            strikes = max(strikes + result.strikes, 0)
    flags = []
    if strikes >= STRIKES:
        failed = sum(not result.passed for result in gold)
        flags.append(f"Failed or handed back {failed} of {len(gold)} gold segments.")
    if any(result.copied for result in gold):
        flags.append("Answered a gold segment with the very boxes of an earlier answer.")
    recent = borders[-RECENT_BORDERS:]
    lacking = [border.neighbour for border in recent if border.found < border.expected]
    # One neighbour who boxes objects that are not there must not be able to flag anyone.
    if len(lacking) >= LACKING_BORDERS and len(set(lacking)) > 1:
        flags.append(f"Lacks objects that others boxed in {len(lacking)} of {len(recent)} overlaps.")

    scores = [result.score for result in gold if result.score is not None]
    parts = [fmean(scores)] * 2 if scores else []
    if borders:
        parts.append(sum(border.found for border in borders) / sum(border.expected for border in borders))
    return Verdict(fmean(parts) if parts else None, tuple(flags), strikes)
