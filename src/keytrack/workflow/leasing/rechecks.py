"""When a qualified worker gets gold in place of real work, and which. Nothing that they receive says so."""

from collections import Counter
from random import SystemRandom

import numpy as np
from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.domain.matching import iou
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.quality import Reputation
from keytrack.workflow.gold import find_test, fit_gold, gold_ids
from keytrack.workflow.leasing.recheck_schedule import is_recheck_due
from keytrack.workflow.truth import Truth

DRAWN = 4
SAME_SIZE = 0.5  # IoU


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
    return max(drawn, key=_hard_frames).segment.id if drawn else None


def _hard_frames(truth: Truth) -> int:
    """On how many frames objects are hidden, or differ much in size from their first box.

    Without such frames the tracker can pass for someone who draws first boxes and watches nothing. An object
    that leaves the picture does not help, since the tracker notices that by itself.
    """
    count = 0
    for path in (track.path for track in truth.tracks if len(track.path)):
        at_origin = path.xyxy - np.tile(path.xyxy[:, :2], 2)
        resized = iou(at_origin, at_origin[:1]) < SAME_SIZE
        count += int(resized.sum() + np.ptp(path.frames) + 1 - len(path))
    return count
