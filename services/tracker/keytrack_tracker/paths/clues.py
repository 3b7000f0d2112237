"""What a job knows besides the edited track: its proposal's detections, and its other tracks' paths."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.detections import Detections
from keytrack.domain.path_codec import path_from_bytes
from keytrack.infra.db.proposals import detections_of
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.editing.paths import current_paths
from keytrack_tracker.tracking.engine.clues import Clues

_SURE = 0.8  # A box with less confidence may itself be on the edited object.


class JobClues:
    """It decodes the paths on first use, so that this happens on a tracker's thread."""

    def __init__(self, detections: Detections, paths: Sequence[bytes]) -> None:
        self._detections, self._paths = detections, paths

    def of_label(self, label: str) -> Clues:
        return Clues(self._detections.of_label(label), self._others)

    @cached_property
    def _others(self) -> Detections:
        """The boxes of the tracks that wait for no path, each with an id of its own."""
        parts = [Detections.none()]
        for number, path in enumerate(map(path_from_bytes, self._paths)):
            sure = np.flatnonzero(path.confidence >= _SURE)
            parts.append(Detections.of((), sure, path.boxes[sure], 1, ids=number))
        return Detections.joined(parts)


async def job_clues(session: AsyncSession, job: Job) -> JobClues:
    paths = (await current_paths(session, job)).values()
    detections = await detections_of(session, job) or Detections.none()
    return JobClues(detections, [row.path for row in paths if row and row.complete])
