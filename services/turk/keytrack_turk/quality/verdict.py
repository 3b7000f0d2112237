"""From a worker's recent jobs to a score, flags for the operator, and whether their next job is gold.

Each sign of cheating has a running sum of log-likelihood ratios that never falls below zero (Page's CUSUM).
So honest jobs build up no credit for later, and clean overlaps do not excuse failed gold.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import log
from statistics import fmean
from typing import NamedTuple

from keytrack_turk.quality.record import GoldResult, JobRecord

# How much likelier a run of jobs must be from a cheat than from an honest worker.
DOUBT = log(2)  # Then their next job is gold.
FLAG = log(300)


class Sign(NamedTuple):
    """The probability that a job shows a sign of cheating, for an honest worker and for a cheat."""

    honest: float
    cheat: float

    def weight(self, shown: bool) -> float:
        return log(self.cheat / self.honest if shown else (1 - self.cheat) / (1 - self.honest))


FAILS_GOLD = Sign(0.07, 0.5)
LACKS_OBJECTS = Sign(0.15, 0.45)  # Weak, since of two who disagree either may be wrong.
BREAKS_TRACKS = Sign(0.15, 0.8)
PRIOR_ATTEMPTS = 10  # The assumed failure rate of a gold segment weighs as much as this many attempts.
HASTY_JOBS = 2  # In a row. Then gold follows, until enough has been passed to excuse the haste.
EXCUSING_PASSES = 3  # In a row.


class _Pace:
    """Compares a worker's effort with their own in the test, so no figure for a normal speed is needed."""

    def __init__(self) -> None:
        self.tested: JobRecord | None = None
        self._hasty: list[JobRecord] = []
        self._passes = 0

    def note(self, job: JobRecord) -> None:
        if job.gold is None:
            if self.tested and job.boxes:
                self._hasty = [*self._hasty, job] if job.is_hasty(self.tested) else []
        elif job.gold.is_test:
            self.tested = job
        else:
            self._passes = self._passes + 1 if job.gold.passed else 0
            # The test is a person's slowest job: they are learning, and its failed tries count too.
            if job.gold.passed and self.tested and job.boxes:
                seconds = min(self.tested.seconds, job.seconds * self.tested.boxes / job.boxes)
                self.tested = replace(self.tested, seconds=seconds)
                self._hasty = [each for each in self._hasty if each.is_hasty(self.tested)]

    @property
    def unexcused(self) -> int:
        return len(self._hasty) if self._passes < EXCUSING_PASSES else 0


class Verdict(NamedTuple):
    score: float | None
    flags: tuple[str, ...]
    in_doubt: bool


def verdict(history: Sequence[JobRecord]) -> Verdict:
    """`history` is oldest first. A flag stays for as long as the jobs that raised it are in the history."""
    sums = dict.fromkeys(("gold", "overlaps", "breaks"), 0.0)
    flagged: set[str] = set()
    accusers: set[str] = set()
    pace = _Pace()
    for job in history:
        pace.note(job)
        if job.gold is None:
            if job.objects:
                sums["breaks"] = max(sums["breaks"] + BREAKS_TRACKS.weight(job.breaks > 0), 0)
            for border in job.borders:
                lacks = border.found < border.expected
                # One neighbour who boxes objects that are not there must not be able to flag anyone.
                if border.expected and not (lacks and border.neighbour in accusers):
                    sums["overlaps"] = max(sums["overlaps"] + LACKS_OBJECTS.weight(lacks), 0)
                accusers |= {border.neighbour} if lacks else set()
        elif job.gold.passed:  # That speaks against every way of cheating.
            weight = 0 if job.gold.is_test else _gold_sign(job.gold).weight(False)
            sums = {sign: max(total + weight, 0) for sign, total in sums.items()}
        else:
            sums["gold"] += _gold_sign(job.gold).weight(True)
        if sum(sums.values()) >= FLAG:
            flagged |= {sign for sign, total in sums.items() if total}

    findings = _findings(history)
    parts = [share for sign, (share, _) in findings.items() for _ in range(1 + (sign == "gold"))]
    if pace.tested:
        parts.append(1 - pace.unexcused / len(history))
    flags = tuple(sentence for sign, (_, sentence) in findings.items() if sign in flagged)
    # Haste flags nobody, since some people are simply fast.
    in_doubt = sum(sums.values()) >= DOUBT or pace.unexcused >= HASTY_JOBS
    return Verdict(fmean(parts) if parts else None, flags, in_doubt or bool(flags))


def _gold_sign(gold: GoldResult) -> Sign:
    """The odds of failing this gold segment.

    If many fail it, it is too hard or wrong, and failing says little.
    """
    honest = FAILS_GOLD.honest
    for others in (gold.anywhere, gold.here):
        seen = (honest * PRIOR_ATTEMPTS + others.failed) / (PRIOR_ATTEMPTS + others.tried)
        honest = max(seen, FAILS_GOLD.honest)
    return Sign(honest, 1 - (1 - honest) * (1 - FAILS_GOLD.cheat) / (1 - FAILS_GOLD.honest))


def _findings(history: Sequence[JobRecord]) -> dict[str, tuple[float, str]]:
    """For each sign that there is evidence on: the share that is right, and what to tell the operator."""
    findings = {}
    if rechecks := [job.gold for job in history if job.gold and not job.gold.is_test]:
        failed = sum(not gold.passed for gold in rechecks)
        findings["gold"] = (
            fmean(gold.score for gold in rechecks),
            f"Failed {failed} of {len(rechecks)} hidden gold segments.",
        )
    borders = [border for job in history for border in job.borders]
    if expected := sum(border.expected for border in borders):
        found = sum(border.found for border in borders)
        findings["overlaps"] = (
            found / expected,
            f"Lacks {expected - found} of the {expected} objects that others boxed in overlaps.",
        )
    if objects := sum(job.objects for job in history):
        breaks = sum(job.breaks for job in history)
        findings["breaks"] = (
            1 - breaks / objects,
            f"{breaks} of {objects} tracks end just where another begins.",
        )
    return findings
