"""From a worker's recent jobs to a score, flags for the operator, and whether to slip in a gold segment."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from keytrack.db.tables.jobs import Job
from keytrack.db.tables.quality import Agreement, Appraisal, Grading

# A person needs about this long to see a box and judge it.
LEAST_SECONDS_A_KEY = 0.5
# A fault is flagged once it is this frequent, and has been seen this often.
FLAGGED_SHARE = 0.25
FLAGGED_COUNT = 4


@dataclass(frozen=True)
class Evidence:
    job: Job
    appraisal: Appraisal | None  # None until the job is settled.
    grading: Grading | None
    agreements: list[tuple[str, Agreement]]  # With the other worker's id.

    @property
    def missed(self) -> int:
        return sum(each.expected - each.found for _, each in self.agreements)

    @property
    def hasty(self) -> bool:
        return self.appraisal is not None and self.job.seconds < LEAST_SECONDS_A_KEY * self.appraisal.keys


def verdict(history: Sequence[Evidence]) -> tuple[float | None, tuple[str, ...], bool]:
    """`history` is oldest first. Of two who disagree either may be wrong, so doubt asks for gold."""
    rechecks = [each.grading for each in history if each.job.kind == "recheck" and each.grading]
    appraisals = [each.appraisal for each in history if each.appraisal]
    failed = sum(not grading.passed for grading in rechecks)
    objects, breaks = sum(each.objects for each in appraisals), sum(each.breaks for each in appraisals)
    expected = sum(agreement.expected for each in history for _, agreement in each.agreements)
    missed = sum(each.missed for each in history)
    witnesses = {
        who for each in history for who, agreement in each.agreements if agreement.found < agreement.expected
    }

    flags = []
    if failed >= 2 and failed >= FLAGGED_SHARE * len(rechecks):
        flags.append(f"Failed {failed} of {len(rechecks)} hidden gold segments.")
    if len(witnesses) >= 2 and missed >= max(FLAGGED_COUNT, FLAGGED_SHARE * expected):
        flags.append(f"Lacks {missed} of the {expected} objects that others boxed in overlaps.")
    if breaks >= max(FLAGGED_COUNT, FLAGGED_SHARE * objects):
        flags.append(f"{breaks} of {objects} tracks end just where another begins.")

    parts = [
        *([fmean(grading.score for grading in rechecks)] * 2 if rechecks else []),
        *([1 - missed / expected] if expected else []),
        *([1 - breaks / objects] if objects else []),
        *([1 - sum(each.hasty for each in history) / len(appraisals)] if appraisals else []),
    ]
    return (fmean(parts) if parts else None), tuple(flags), not flags and _in_doubt(history)


def _in_doubt(history: Sequence[Evidence]) -> bool:
    """Whether the last gold segment was failed, or any job since looks wrong."""
    for each in reversed(history):
        if each.grading:
            return not each.grading.passed
        if each.missed or each.hasty or (each.appraisal and each.appraisal.breaks):
            return True
    return False
