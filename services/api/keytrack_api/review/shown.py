"""A track as review shows it."""

from typing import Any

from pydantic import Field

from keytrack.domain.boxes import FileTrack
from keytrack.domain.timelines import Timeline
from keytrack_api.common import View
from keytrack_api.jobs.paths import shown_boxes
from keytrack_api.jobs.schemas import PathBoxes

SHOWN_EXAMPLE = {
    "id": 3,
    "label": "person",
    "boxes": [None, [499, 158, 530, 233, 1]],
    "keys": [1],
    "occluded": [],
    "attributes": {"walking": [[1, True]]},
}


class ShownTrack(View):
    """Frames count from the segment's start."""

    id: int
    label: str
    boxes: PathBoxes
    keys: list[int] = Field(description="The frames on which a person placed the box.")
    occluded: Timeline = Field(description="Pairs of a frame and the value from there on. Null is untouched.")
    attributes: dict[str, Timeline]


def shown(track: FileTrack, frames: range) -> dict[str, Any]:
    """The fields of a ShownTrack, for a track that lies within these frames."""

    def shifted(timeline: Timeline) -> Timeline:
        return tuple((frame - frames.start, state) for frame, state in timeline)

    return {
        "id": track.id,
        "label": track.label,
        "boxes": shown_boxes(track.path, frames),
        "keys": (track.keys.frames - frames.start).tolist(),
        "occluded": shifted(track.occluded),
        "attributes": {name: shifted(timeline) for name, timeline in track.attributes.items()},
    }
