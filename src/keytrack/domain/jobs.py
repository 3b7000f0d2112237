"""The states and kinds of a job. The values are stored, and shown by the REST API."""

from enum import StrEnum
from typing import Literal

JobState = Literal["open", "leased", "checking", "accepted", "returned", "withdrawn", "discarded"]


class JobKind(StrEnum):
    POOL = "pool"  # Real work, which is offered to workers.
    OWN = "own"  # The unpaid work of an operator or a reviewer, or an import.
    TEST = "test"  # A gold segment that a new worker must pass to qualify.
    RECHECK = "recheck"  # A gold segment that a qualified worker gets unawares. It is graded silently.
    LEAD_IN = "lead_in"  # Only in stored data: a finished segment that was done again, paid and not used.
    PRACTICE = "practice"  # An unpaid gold segment whose answer is shown.


# Their submissions can become a segment's result.
RESULT_KINDS = (JobKind.POOL, JobKind.OWN)
# They earn the project's rates, and count towards their worker's reputation.
PAID_KINDS = (JobKind.POOL, JobKind.TEST, JobKind.RECHECK, JobKind.LEAD_IN)
# They are gold, and look like real work.
GOLD_KINDS = (JobKind.TEST, JobKind.RECHECK)
# Their submissions are graded against the segment's truth.
GRADED_KINDS = (*GOLD_KINDS, JobKind.PRACTICE)
# A submission that fails its grading goes back to its worker.
MUST_PASS_KINDS = (JobKind.TEST, JobKind.PRACTICE)
