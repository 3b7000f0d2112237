"""When a qualified worker gets gold in place of real work, and which. Nothing that they receive says so."""

from collections import Counter
from random import SystemRandom

from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.quality import Reputation
from keytrack.workflow.gold import find_test, fit_gold, gold_ids
from keytrack.workflow.leasing.recheck_schedule import is_recheck_due
from keytrack.workflow.truth import Truth

DRAWN = 4


async def due_recheck(transaction: Transaction, project: Project, worker: Reputation) -> str | None:
    """The id of the gold segment that is the worker's next job, if one is due."""
    if not project.crowd.recheck_share:
        return None
    history = select(col(Job.kind), col(Job.state), Job.segment_id).where(Job.holder_id == worker.account_id)
    jobs = (await transaction.exec(history.order_by(col(Job.leased_at)))).all()
    done = [
        kind
        for kind, state, _ in jobs
        if state in ("accepted", "discarded") and kind not in (JobKind.TEST, JobKind.PRACTICE)
    ]
    if not (worker.wants_recheck or is_recheck_due(worker.account_id, done, project.crowd.recheck_share)):
        return None
    # The test counts once more, since anyone can have seen it.
    had = Counter([await find_test(transaction, project), *(segment_id for _, _, segment_id in jobs)])
    candidates = await gold_ids(transaction, project)
    SystemRandom().shuffle(candidates)
    drawn: list[Truth] = []
    async for truth in fit_gold(transaction, project, sorted(candidates, key=had.__getitem__)):
        if drawn and (len(drawn) == DRAWN or had[truth.segment.id] > had[drawn[0].segment.id]):
            break
        drawn.append(truth)
    return max(drawn, key=_frames_gone).segment.id if drawn else None


def _frames_gone(truth: Truth) -> int:
    """For how long objects are out of sight once they have appeared.

    Where none is, the tracker can pass for someone who draws first boxes and watches nothing.
    """
    paths = [track.path for track in truth.tracks if len(track.path)]
    return sum(truth.segment.frames - int(path.frames[0]) - len(path) for path in paths)
