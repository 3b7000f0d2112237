"""Where in a worker's career the rechecks fall. It is drawn from their account's id, which they never see."""

import hashlib
from collections.abc import Sequence

from keytrack.domain.jobs import JobKind

REMEMBERED_JOBS = 100


def rechecks_owed(account_id: str, done: Sequence[JobKind], share: float) -> int:
    """1 if the job after those `done` is due to be a recheck, and -1 if the next recheck has been had early.

    No more is carried forward, so that no stretch is long unchecked, or all checks.
    """
    owed = 0
    for number in range(max(len(done) - REMEMBERED_JOBS, 0), len(done) + 1):
        owed = min(owed + is_recheck(account_id, number, share), 1)
        if number < len(done) and done[number] != JobKind.POOL:
            owed = max(owed - 1, -1)
    return owed


def is_recheck(account_id: str, job_number: int, share: float) -> bool:
    """One job in every 1 / share. Unlike with a coin, handing a job back does not toss again."""
    start, stop = job_number * share, (job_number + 1) * share
    return any(start <= block + _chance(account_id, block) < stop for block in {int(start), int(stop)})


def is_led_in(account_id: str, job_number: int) -> bool:
    """Whether a recheck that falls here is reached through the segment before it."""
    return _chance(account_id, f"lead-in {job_number}") < 0.5


def _chance(account_id: str, subject: int | str) -> float:
    return int.from_bytes(hashlib.sha256(f"{account_id} {subject}".encode()).digest()[:4]) / 2**32
