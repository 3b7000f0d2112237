"""Which of a worker's jobs are rechecks. It is derived from their account's id, which they never see."""

import hashlib
from collections.abc import Sequence

from keytrack.domain.jobs import JobKind

REMEMBERED_JOBS = 100


def rechecks_due(account_id: str, done: Sequence[JobKind], share: float) -> int:
    """1 if the job after those `done` is due to be a recheck, -1 if the next one came early, else 0.

    No more is carried forward, so that no long stretch is unchecked, or all checks.
    """
    due = 0
    for number in range(max(len(done) - REMEMBERED_JOBS, 0), len(done) + 1):
        due = min(due + is_recheck(account_id, number, share), 1)
        if number < len(done) and done[number] != JobKind.POOL:
            due = max(due - 1, -1)
    return due


def is_recheck(account_id: str, job_number: int, share: float) -> bool:
    """True for one job in every 1 / share. It is deterministic, so handing a job back changes nothing."""
    start, stop = job_number * share, (job_number + 1) * share
    return any(start <= block + _hash_fraction(account_id, block) < stop for block in {int(start), int(stop)})


def has_lead_in(account_id: str, job_number: int) -> bool:
    """Whether a recheck that falls here is reached through the segment before it."""
    return _hash_fraction(account_id, f"lead-in {job_number}") < 0.5


def _hash_fraction(account_id: str, subject: int | str) -> float:
    return int.from_bytes(hashlib.sha256(f"{account_id} {subject}".encode()).digest()[:4]) / 2**32
