"""Grading a submission against its segment's truth."""

from dataclasses import dataclass

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.quality import Grading


@dataclass(frozen=True)
class GoldSubmission:
    job: Job
    submission_id: str
    truth_id: str
    tracks: dict[str, list[FrozenTrack]]
    rules: GradeRules

    def grade(self) -> tuple[Grading, tuple[str, ...]]:
        """The grading, and a sentence for each fault. Tracks are numbered from 1, as in the editor."""
        truth, drawn = (
            [track.in_video(0, number) for number, track in enumerate(self.tracks[which], start=1)]
            for which in (self.truth_id, self.submission_id)
        )
        result = grade(truth, drawn, self.rules, self.job.scope)
        grading = Grading(
            submission_id=self.submission_id,
            job_id=self.job.id,
            truth_id=self.truth_id,
            passed=result.passed,
            score=result.score,
            failed_tracks=tuple(self.tracks[self.truth_id][number - 1].id for number in result.failed),
        )
        return grading, result.reasons


async def load_gold_submission(session: AsyncSession, job: Job, submission_id: str) -> GoldSubmission | None:
    """None if the truth has been taken away since the job was leased."""
    truth = await session.get(CurrentSubmission, job.segment_id)
    if truth is None:
        return None
    project = await session.get_one(Project, job.project_id)
    tracks = await frozen_tracks(session, (truth.submission_id, submission_id))
    return GoldSubmission(job, submission_id, truth.submission_id, tracks, project.crowd.grading)
