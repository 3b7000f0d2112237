"""What a submission says about which of its objects are those of other segments."""

from collections import defaultdict
from collections.abc import Sequence

from keytrack.domain.jobs import JobKind
from keytrack.domain.merging import Tracks
from keytrack.domain.stitching.authorship import Neighbour, stated_pairs
from keytrack.domain.stitching.borders import SubmittedSegment
from keytrack.domain.stitching.composing import Pairs
from keytrack.domain.stitching.review_links import successors
from keytrack.domain.stitching.segments import SegmentState
from keytrack.domain.tracks import Track
from keytrack.errors import BadInput
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.stitcher import TrackNumber
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack.workflow.editing.corrections import Exported
from keytrack.workflow.editing.surroundings import bordering, effective_submission, surroundings
from keytrack.workflow.links import TrackEnd, add_link


async def record_identities(
    transaction: Transaction, job: Job, submission: Submission, tracks: Tracks, corrects: Exported | None
) -> None:
    """Fills in the submission's `neighbours`, and links objects that come back from farther away."""
    segment = await transaction.get_one(Segment, job.segment_id)
    named = _by_earlier_job([each.track for each in tracks.values()])
    if not (named or job.based_on):
        return
    states = await bordering(transaction, segment)
    submitted = SubmittedSegment.of_job(states.own, tracks)
    neighbours = (
        _correction_neighbours(corrects, submitted)
        if corrects
        else await _redo_neighbours(transaction, job, segment, submitted)
    )
    for job_id, pairs in named.items():
        earlier = await transaction.get(Job, job_id)
        is_beside = earlier and states.before and earlier.segment_id == states.before.id
        if earlier and is_beside and states.before and not corrects and _may_continue(job, earlier):
            neighbours += await _carry_over_neighbours(transaction, earlier, states.before, pairs)
        elif earlier and job.kind == JobKind.OWN:
            for earlier_id, track_id in pairs:
                later = TrackEnd(segment.number, segment.first_frame, submission.id, tracks[track_id].track)
                await _link_returning_object(transaction, job, segment, earlier, earlier_id, later)
        elif not earlier or not _may_continue(job, earlier):
            raise _no_such_track(pairs[0][1])
    submission.neighbours = _one_for_each_job(neighbours)


def _one_for_each_job(neighbours: Sequence[Neighbour]) -> tuple[Neighbour, ...]:
    """A job that began with tracks can also have carried some over. Later entries take precedence."""
    by_job: dict[str, Neighbour] = {}
    for each in neighbours:
        pairs = each.pairs + by_job[each.job].pairs if each.job in by_job else each.pairs
        by_job[each.job] = each.model_copy(update={"pairs": pairs})
    return tuple(by_job.values())


def _by_earlier_job(tracks: Sequence[Track]) -> dict[str, Pairs]:
    named: dict[str, Pairs] = defaultdict(list)
    for track in tracks:
        if track.continues:
            named[track.continues.job].append((track.continues.track, track.id))
    return named


def _may_continue(job: Job, earlier: Job) -> bool:
    return job.kind == JobKind.OWN or job.holder_id == earlier.holder_id


def _no_such_track(track_id: str) -> BadInput:
    return BadInput(f"Track {track_id} continues a track that no earlier segment of this video has.")


def _correction_neighbours(exported: Exported, submitted: SubmittedSegment) -> list[Neighbour]:
    """The links to both neighbours that a correction keeps, however far it has moved the boxes."""
    around, composed = exported
    base = SubmittedSegment.of_job(submitted.segment, composed.tracks)
    return [
        Neighbour(
            job=work.authorship.job,
            pairs=_with_successors(pairs, base, submitted, outgoing),
            saw="everything",
        )
        for work, pairs, outgoing in (
            (around.before, composed.before, False),
            (around.after, composed.after, True),
        )
        if work
    ]


async def _redo_neighbours(
    transaction: Transaction, job: Job, segment: Segment, submitted: SubmittedSegment
) -> list[Neighbour]:
    """The links to both neighbours that work which was sent back keeps."""
    base = (
        await transaction.get(Submission, job.based_on) if job.based_on and job.kind == JobKind.POOL else None
    )
    if base is None:
        return []
    around = await surroundings(transaction, segment, base)
    own, found = around.own, []
    for work, outgoing in ((around.before, False), (around.after, True)):
        if work:
            earlier, later = (own, work) if outgoing else (work, own)
            pairs = stated_pairs(earlier.authorship, later.authorship)
            found.append(
                Neighbour(
                    job=work.authorship.job, pairs=_with_successors(pairs, own.side, submitted, outgoing)
                )
            )
    return found


async def _carry_over_neighbours(
    transaction: Transaction, earlier: Job, segment: SegmentState, pairs: Pairs
) -> list[Neighbour]:
    """The links of carried-over tracks.

    If the earlier segment was corrected since, they go to that work too.
    """
    found = [Neighbour(job=earlier.id, pairs=tuple(pairs), saw="pairs")]
    offered, effective = (
        earlier.submission_id or earlier.based_on,
        await effective_submission(transaction, segment.id),
    )
    if offered and effective and effective.job_id != earlier.id:
        frozen = await frozen_tracks(transaction, (offered, effective.id))
        old, new = (SubmittedSegment.of(segment, each, frozen[each]) for each in (offered, effective.id))
        found.append(Neighbour(job=effective.job_id, pairs=_with_successors(pairs, old, new, outgoing=True)))
    return found


def _with_successors(
    pairs: Pairs, old: SubmittedSegment, new: SubmittedSegment, outgoing: bool
) -> tuple[tuple[str, str], ...]:
    """The pairs with `old`'s tracks replaced by their successors. `outgoing` if those are the earlier."""
    became = successors(old, new, outgoing)
    if outgoing:
        return tuple((became[ours], theirs) for ours, theirs in pairs if ours in became)
    return tuple((theirs, became[ours]) for theirs, ours in pairs if ours in became)


async def _link_returning_object(
    transaction: Transaction, job: Job, segment: Segment, earlier: Job, track_id: str, later: TrackEnd
) -> None:
    """Adds the same link as a join in review, so it is listed there and can be undone."""
    earlier_segment = await transaction.get_one(Segment, earlier.segment_id)
    if earlier_segment.video_id != segment.video_id or earlier_segment.number >= segment.number:
        raise _no_such_track(later.track.id)
    row = await transaction.get(SubmittedTrack, (earlier.submission_id or "", track_id))
    if row is None:  # It was offered from a draft, and has not been submitted.
        return
    number = await transaction.get(TrackNumber, (earlier_segment.video_id, earlier_segment.number, track_id))
    video_track = number.video_track if number else None
    track_end = TrackEnd(
        earlier_segment.number, earlier_segment.first_frame, row.submission_id, row.track, video_track
    )
    await add_link(transaction, segment.video_id, str(job.holder_id), (track_end, later), joined=True)
