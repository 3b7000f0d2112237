"""Conditions on a segment, for queries about proposing and learning."""

from sqlalchemy import ColumnElement, and_, exists
from sqlmodel import col

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.proposals import IS_IMPORTED, IS_STANDING
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.proposals import DetectorRow, ProposalRow
from keytrack.workflow.offers import EXCLUDED

IS_GOLD = exists().where(col(Gold.segment_id) == Segment.id)
IS_GOLD_TEST = IS_GOLD.where(~col(Gold.practice))
IS_UNFINISHED = ~exists().where(col(CurrentSubmission.segment_id) == Segment.id) & ~EXCLUDED
# A member who has only opened a segment has not begun it.
IS_BEGUN = exists().where(
    col(Job.segment_id) == Segment.id,
    col(Job.state).in_(("leased", "checking")),
    (col(Job.kind) == JobKind.POOL) | (col(Job.revision) > 0),
)
HAS_PROPOSAL = exists().where(col(ProposalRow.segment_id) == Segment.id, IS_STANDING)
# Joins Segment to the proposal that a learned detector made for it.
LEARNED_PROPOSAL = and_(
    col(ProposalRow.segment_id) == Segment.id,
    IS_STANDING,
    col(DetectorRow.id) == ProposalRow.detector_id,
    col(DetectorRow.kind) == "learned",
)


def awaits_proposal(detector_id: str) -> ColumnElement[bool]:
    """For a query that has Segment and Video. Gold always gets one, or no worker could have any."""
    wanted = IS_GOLD_TEST | (IS_UNFINISHED & ~IS_BEGUN & ~col(Video.without_proposals))
    return wanted & ~HAS_PROPOSAL.where(IS_IMPORTED | (col(ProposalRow.detector_id) == detector_id))
