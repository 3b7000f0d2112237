"""A project's detectors, their scores, and which is in use."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from sqlalchemy import ColumnElement, exists
from sqlmodel import col, delete, select, update
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.proposing import SCORED_SEGMENTS, Candidate, best
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.proposals import DetectorRow, DetectorScore, DetectorWeights

_HAS_WEIGHTS = exists().where(col(DetectorWeights.detector_id) == DetectorRow.id)


@dataclass(frozen=True)
class Detectors:
    rows: Sequence[DetectorRow]  # oldest first
    scores: Mapping[str, Mapping[str, float]]  # by detector id and segment id, oldest first
    # Those that the project's settings allow, and that have not failed.
    learned: DetectorRow | None
    pretrained: DetectorRow | None

    @property
    def in_use(self) -> DetectorRow | None:
        usable = {row.id: row for row in (self.learned, self.pretrained) if row}
        chosen = best([Candidate(row.id, row.kind, self.score(row)) for row in usable.values()])
        return usable[chosen.id] if chosen else None

    def score(self, row: DetectorRow) -> float | None:
        """A learned detector without a score has that of the one before.

        The pretrained one's is taken on the same segments, so that the two can be compared.
        """
        scored = [
            self.scores[each.id] for each in self.rows if each.kind == "learned" and self.scores[each.id]
        ]
        own, learned = self.scores[row.id], scored[-1] if scored else {}
        if row.kind == "learned":
            return mean((own or learned).values())
        same = [own[segment] for segment in learned if segment in own]
        return mean(same or list(own.values())[-SCORED_SEGMENTS:])


def mean(scores: Iterable[float]) -> float | None:
    return fmean(found) if (found := list(scores)) else None


def pretrained_settings(project: Project) -> str:
    """A pretrained detector that was set up with other labels or options is another detector."""
    labels = [
        (label.id, label.name, project.proposing.label_classes.get(label.id)) for label in project.labels
    ]
    return hashlib.sha256(repr((project.proposing.model, labels)).encode()).hexdigest()[:16]


async def read_detectors(session: AsyncSession, project: Project) -> Detectors:
    of_project = col(DetectorRow.project_id) == project.id
    query = select(DetectorRow, _HAS_WEIGHTS).where(of_project).order_by(col(DetectorRow.created_at))
    rows, settings = (await session.exec(query)).all(), pretrained_settings(project)
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    scored = select(DetectorScore).join(DetectorRow).where(of_project).order_by(col(DetectorScore.created_at))
    for each in await session.exec(scored):
        scores[each.detector_id][each.segment_id] = each.score
    usable = {
        row.kind: row
        for row, has_weights in rows
        if (has_weights or row.settings == settings) and project.proposing.allows(row.kind) and not row.error
    }
    return Detectors([row for row, _ in rows], scores, usable.get("learned"), usable.get("pretrained"))


async def forget_failures(transaction: Transaction, *which: ColumnElement[bool]) -> None:
    """Lets failed detectors be tried again. One that failed while it was learning is deleted."""
    failed = col(DetectorRow.error).is_not(None), *which
    await transaction.exec(
        delete(DetectorRow).where(*failed, col(DetectorRow.kind) == "learned", ~_HAS_WEIGHTS)
    )
    await transaction.exec(update(DetectorRow).where(*failed).values(error=None))
