"""Grading a submission against its segment's truth."""

import hashlib
from dataclasses import dataclass

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.jobs import GOLD_KINDS
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.quality import Grading
from keytrack.workflow.gold import rules_for

LEAST_ANSWER_BOXES = 2  # Two people can well draw one box alike.


@dataclass(frozen=True)
class GoldSubmission:
    job: Job
    submission_id: str
    truth_id: str
    tracks: dict[str, list[FrozenTrack]]
    rules: GradeRules

    def grade(self) -> tuple[Grading | None, tuple[str, ...]]:
        """The grading, and a sentence for each fault. Tracks are numbered from 1, as in the editor.

        There is no grading if the truth has lost all its objects since the job was leased.
        """
        truth, drawn = (
            [track.in_video(0, number) for number, track in enumerate(self.tracks[which], start=1)]
            for which in (self.truth_id, self.submission_id)
        )
        result = grade(truth, drawn, self.rules, self.job.scope)
        if not result.tracks:
            return None, ()
        grading = Grading(
            submission_id=self.submission_id,
            job_id=self.job.id,
            truth_id=self.truth_id,
            passed=result.passed,
            score=result.score,
            failed_tracks=tuple(self.tracks[self.truth_id][number - 1].id for number in result.failed),
            answer=self._digest() if self.job.kind in GOLD_KINDS else None,
        )
        return grading, result.reasons

    def _digest(self) -> str | None:
        tracks = (each.parsed().track for each in self.tracks[self.submission_id])
        placed = sorted((key.frame, key.box) for track in tracks for key in track.keys if not key.anchor)
        return (
            hashlib.sha256(repr(placed).encode()).hexdigest() if len(placed) >= LEAST_ANSWER_BOXES else None
        )


async def fail_if_copied(session: AsyncSession, grading: Grading) -> None:
    """Fails an answer that has the very boxes with which another job passed, since no hand repeats those."""
    same = select(Grading.job_id).where(
        Grading.truth_id == grading.truth_id, Grading.answer == grading.answer, col(Grading.passed)
    )
    is_copy = bool(grading.answer and (await session.exec(same.limit(1))).first())
    before = select(Grading.job_id).where(Grading.job_id == grading.job_id, col(Grading.copied))
    grading.passed &= not is_copy
    grading.copied = is_copy or (await session.exec(before.limit(1))).first() is not None


async def load_gold_submission(session: AsyncSession, job: Job, submission_id: str) -> GoldSubmission | None:
    """None if the truth has been taken away since the job was leased."""
    truth = await session.get(CurrentSubmission, job.segment_id)
    if truth is None:
        return None
    tracks = await frozen_tracks(session, (truth.submission_id, submission_id))
    return GoldSubmission(job, submission_id, truth.submission_id, tracks, await rules_for(session, job))
