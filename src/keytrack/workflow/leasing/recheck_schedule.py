"""Which of a worker's jobs are rechecks. It is derived from their account's id, which they never see."""

import hashlib
from collections.abc import Sequence

from keytrack.domain.jobs import JobKind

REMEMBERED_JOBS = 100
EARLY_RECHECK_WITHIN = 7  # jobs


def is_recheck_due(account_id: str, done: Sequence[JobKind], share: float) -> bool:
    """Whether the job after those `done` is a recheck.

    A recheck that came early takes the place of the next. No more than one is carried forward either way, so
    that no long stretch is unchecked, or all checks.
    """
    if _is_early_recheck_due(account_id, done):
        return True
    due = 0
    for number in range(max(len(done) - REMEMBERED_JOBS, 0), len(done) + 1):
        due = min(due + is_recheck(account_id, number, share), 1)
        if number < len(done) and done[number] != JobKind.POOL:
            due = max(due - 1, -1)
    return due > 0


def is_recheck(account_id: str, job_number: int, share: float) -> bool:
    """True for one job in every 1 / share. It is deterministic, so handing a job back changes nothing."""
    start, stop = job_number * share, (job_number + 1) * share
    return any(start <= block + _hash_fraction(account_id, block) < stop for block in {int(start), int(stop)})


def _is_early_recheck_due(account_id: str, done: Sequence[JobKind]) -> bool:
    """A newcomer is checked early. So is a worker whose latest rechecks came in a row, as after a strike.

    Those would otherwise take the place of the next, and leave whoever just failed unchecked for longest.
    """
    start = max((number + 1 for number, kind in enumerate(done) if kind == JobKind.RECHECK), default=0)
    in_a_row = start > 1 and done[start - 2] == JobKind.RECHECK
    wait = int(_hash_fraction(account_id, f"early {start}") * EARLY_RECHECK_WITHIN)
    return (start == 0 or in_a_row) and len(done) - start >= wait


def _hash_fraction(account_id: str, subject: int | str) -> float:
    return int.from_bytes(hashlib.sha256(f"{account_id} {subject}".encode()).digest()[:4]) / 2**32
