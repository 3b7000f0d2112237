"""Unfinished tracks that go along when a segment is moved to another person. They become its proposal."""

from collections.abc import Iterable
from secrets import token_hex

from sqlmodel import col, select

from keytrack.domain.anchors import anchored
from keytrack.domain.editable import TrackAndPath, as_file_track
from keytrack.domain.proposals import EditableProposal
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.proposals import store_proposal
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.proposals import ProposalRow

SOURCE_NAME = "a moved job"


async def propose_moved_work(transaction: Transaction, job: Job, tracks: Iterable[TrackAndPath]) -> None:
    """The next job on this job's segment begins with these tracks."""
    row = ProposalRow(segment_id=job.segment_id, model=SOURCE_NAME, moved_job_id=job.id)
    await _store(transaction, row, tracks)


async def truth_as_moved_work(transaction: Transaction, gold_segment_id: str) -> str:
    """The id of a proposal for one gold job that stands in for moved work. The caller plants its faults.

    Without it, a job that begins with another person's tracks would be known to be real.
    """
    truth_id = (await transaction.get_one(CurrentSubmission, gold_segment_id)).submission_id
    truth = (await frozen_tracks(transaction, [truth_id]))[truth_id]
    row = ProposalRow(segment_id=gold_segment_id, model=SOURCE_NAME, withdrawn_at=now())
    await _store(transaction, row, (track.parsed() for track in truth))
    return row.id


async def _store(transaction: Transaction, row: ProposalRow, tracks: Iterable[TrackAndPath]) -> None:
    of_video = select(Ingest.rate).join(Segment, col(Segment.video_id) == Ingest.video_id)
    rate = (await transaction.exec(of_video.where(Segment.id == row.segment_id))).one()
    proposed = [
        anchored(as_file_track(track, path), token_hex(8), path, rate)
        for track, path in tracks
        if path.visible.any()
    ]
    await store_proposal(transaction, row, EditableProposal({each.track.id: each for each in proposed}))
