"""A job's paths as the editor receives them."""

from collections.abc import Collection

import numpy as np
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.boxes import Boxes
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.paths import Absence, BoxPath, Suggestion
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.paths import PathRow
from keytrack.workflow.editing.paths import current_paths, path_versions
from keytrack_api.jobs.schemas import PathBoxes, PathsView, PathView


async def paths_view(session: AsyncSession, job: Job, have: Collection[str]) -> PathsView:
    """Loads only the paths whose versions are not in `have`, since a long poll calls this repeatedly."""
    current, waiting = await path_versions(session, job)
    new = [track_id for track_id, version in current.items() if version not in have]
    paths = await current_paths(session, job, new) if new else {}
    views = [_path_view(row) for row in paths.values() if row]
    return PathsView(revision=job.revision, paths=views, pending=waiting, current=current)


def _path_view(row: PathRow) -> PathView:
    return PathView(
        track=row.track_id,
        version=row.version,
        complete=row.complete,
        boxes=boxes_of(path_from_bytes(row.path)),
        suggestions=tuple(each for each in row.suggestions if isinstance(each, Suggestion)),
        absences=tuple(each for each in row.suggestions if isinstance(each, Absence)),
    )


def boxes_of(path: BoxPath) -> PathBoxes:
    return shown_boxes(Boxes.of_path(path), range(len(path)))


def shown_boxes(boxes: Boxes, frames: range) -> PathBoxes:
    """For each frame: left, top, right, bottom and confidence to two decimals, or None."""
    rows = np.column_stack([boxes.xyxy, boxes.confidence]).astype(np.float64).round(2)
    by_frame = dict(zip(boxes.frames.tolist(), rows.tolist(), strict=True))
    return [by_frame.get(frame) for frame in frames]
