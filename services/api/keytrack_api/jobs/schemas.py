"""What is sent and received about a job. A worker learns nothing here of the video, or of other jobs."""

import hashlib
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from keytrack.domain.jobs import JobState
from keytrack.domain.labels import Label
from keytrack.domain.merging import Keep
from keytrack.domain.paths import Absence, Suggestion
from keytrack.domain.pay import Donation, Pay, Rates
from keytrack.domain.proposals import Question
from keytrack.domain.schedule import Schedule
from keytrack.domain.scope import Scope
from keytrack.domain.tracks import MAX_TRACKS, Box, EarlierTrack, Id, Track, Value
from keytrack_api.body_limits import check_field_counts
from keytrack_api.common import Name, Prose, View, example
from keytrack_api.projects.examples import ExampleView
from keytrack_api.projects.schemas import LABELS_EXAMPLE
from keytrack_api.proposals.views import Activity

Revision = Annotated[int, Field(ge=0, lt=2**31, description="The job's revision as you last saw it.")]
PathBoxes = Annotated[
    list[tuple[float, float, float, float, float] | None],
    Field(description="For each frame: left, top, right, bottom and a confidence from 0 to 1, or null."),
]

_TRACK_EXAMPLE: dict[str, Any] = {
    "id": "a",
    "label": "person",
    "keys": [{"frame": 0, "box": [499, 158, 530, 233]}, {"frame": 40, "box": [310, 205, 341, 290]}],
    "outside": [{"frame": 90, "value": True}],
    "occluded": [],
    "attributes": {"walking": [{"frame": 0, "value": True}]},
}


class ComingProposal(View):
    ready: bool = Field(description="Open the segment again to begin with it, unless you have begun.")
    activities: list[Activity] = Field(description="What the project's detectors are doing.")


class Place(View):
    """Where a segment lies. Only operators are told."""

    project_id: str
    video_id: str
    video_name: str
    first_frame: int
    number: int = Field(description="From 0.")
    count: int
    cutting: bool = Field(description="The video is still being cut, so more segments may follow.")
    coming_proposal: ComingProposal | None = Field(
        description="Set while this job is empty and untouched, and a detector may propose tracks for it."
    )
    previous_segment: str | None
    next_segment: str | None
    finished: bool = Field(
        description="Finished work stands for it, which this job replaces once it is submitted."
    )
    numbers: dict[str, int] = Field(
        description="By track id, the id that each object has in review and exports, if it has one yet."
    )
    next_number: int = Field(description="The lowest id that no object of the video has had.")


class SharedFrames(View):
    """How many frames at each end a neighbour has too. A worker is told the video's usual number."""

    before: int
    after: int


class Answer(View):
    label: str
    boxes: PathBoxes


class Finish(View):
    """How the worker's browser hands the assignment in to its market."""

    url: str
    method: Literal["GET", "POST"]
    fields: dict[str, str]


class JobProposal(View):
    """The machine's tracks that the job began with. They count only once it is submitted."""

    tracks: list[str]
    questions: list[Question] = Field(description="The most valuable first.")


class DetectionsView(View):
    model_config = example(labels=["person"], rows=[[0, 499, 158, 530, 233, 0.93, 0]])

    labels: tuple[str, ...] = Field(description="Label ids.")
    rows: list[tuple[int, float, float, float, float, float, int]] = Field(
        description="Frame, left, top, right, bottom, the chance of an object, and an index into `labels`."
    )


class Saved(View):
    model_config = example(revision=1, pay=None, uncounted=[])

    revision: int
    pay: Pay | None = Field(description="What submitting now would earn. Null for unpaid work.")
    uncounted: list[str] = Field(description="Tracks with no visible key frame that the scope lets count.")


class JobView(Saved):
    model_config = example(
        id="4c9a1be07d52f368",
        state="leased",
        revision=1,
        frames=250,
        width=768,
        height=576,
        pixel_aspect=1,
        rate=25,
        media_url="/api/jobs/4c9a1be07d52f368/media",
        gop_frames=15,
        crop_spacing=30,
        labels=LABELS_EXAMPLE,
        instructions="",
        examples=[],
        schedule=Schedule().model_dump(),
        scope={"ignore_regions": [], "least_box": 0},
        tracks=[_TRACK_EXAMPLE],
        proposal=None,
        carry_over=[],
        shared={"before": 25, "after": 25},
        conflicts=[],
        pay=None,
        uncounted=[],
        place=None,
        advice=None,
        thanks=None,
        charity=None,
        rates=None,
        has_practice=False,
        answer=None,
        finish=None,
    )

    id: str
    state: JobState
    frames: int
    width: int = Field(description="Of the upright source, in the pixels that boxes use.")
    height: int
    pixel_aspect: float
    rate: float = Field(description="Frame i of the media starts at exactly i / rate seconds.")
    media_url: str
    gop_frames: int = Field(description="The media decodes quickest at multiples of this.")
    crop_spacing: int = Field(description="The usual number of frames between two crops of a sheet.")
    labels: tuple[Label, ...]
    instructions: str
    examples: list[ExampleView]
    schedule: Schedule
    scope: Scope
    tracks: list[Track]
    proposal: JobProposal | None = Field(description="Null once the job is submitted.")
    carry_over: list[Track] = Field(
        description="Your own tracks that reach in from the segment before. Save one, with its `continues`, "
        "to confirm that it is the same object."
    )
    shared: SharedFrames
    conflicts: list[Track] = Field(
        description="Objects that newer work on these frames has changed too. Settle them at `/merge`."
    )
    place: Place | None
    advice: str | None = Field(description="Why the last submission came back. The work is kept.")
    thanks: str | None
    charity: str | None = Field(description="If there is one, a submission may donate to it.")
    rates: Rates | None = Field(description="What this job pays. Null for unpaid work.")
    has_practice: bool
    answer: list[Answer] | None = Field(description="Only for the practice clip.")
    finish: Finish | None


class Save(Value):
    model_config = example(revision=0, put=[_TRACK_EXAMPLE], delete=[])

    revision: Revision
    put: tuple[Track, ...] = Field(
        default=(), max_length=MAX_TRACKS, fail_fast=True, description="New or changed, whole."
    )
    delete: tuple[Id, ...] = Field(default=(), max_length=MAX_TRACKS, fail_fast=True)

    _small_objects = model_validator(mode="before")(check_field_counts)

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


class PathView(View):
    track: str
    version: str
    complete: bool = Field(
        description="If not, the visible frames that the tracker has yet to reach are null."
    )
    boxes: PathBoxes
    suggestions: tuple[Suggestion, ...]
    absences: tuple[Absence, ...] = Field(
        description="In order of frames. They are proposals, so `boxes` still covers their frames."
    )


class PathsView(View):
    model_config = example(
        revision=1,
        paths=[
            {
                "track": "a",
                "version": "3fa9c01b7e64",
                "complete": True,
                "boxes": [[499, 158, 530, 233, 1], [495.2, 159.1, 526.2, 234.3, 0.97], None],
                "suggestions": [{"frame": 21, "expected_change": 1.4}],
                "absences": [{"first": 48, "last": None, "cause": "left"}],
            }
        ],
        pending=[],
        current={"a": "3fa9c01b7e64"},
    )

    revision: int
    paths: list[PathView] = Field(description="Those that match the tracks at this revision, less `have`.")
    pending: list[str] = Field(description="Tracks that still lack a complete path.")
    current: dict[str, str] = Field(description="Each track's path version. Submitting names these.")


class Submit(Value):
    model_config = example(revision=1, paths={"a": "3fa9c01b7e64"})

    revision: Revision
    paths: dict[Id, Name] = Field(description="`current` from the paths that you saw. Empty for no tracks.")
    donation: Donation = "none"
    numbers: dict[Id, Annotated[int, Field(ge=1, lt=2**31)]] = Field(
        default={},
        max_length=MAX_TRACKS,
        description="By track id, the number under which you saw each object. If you are a team member, a "
        "new object gets it as its id in the video, unless that is taken.",
    )


class Merge(Value):
    model_config = example(revision=1, keep="mine")

    revision: Revision
    keep: Keep = Field(description="Whose version of each object in `conflicts` counts.")


class EarlierObject(View):
    """Where an object was last seen."""

    model_config = example(
        continues={"job": "4c9a1be07d52f368", "track": "a"},
        id=3,
        label="person",
        segment_id="e84b0d6a17c2f935",
        segment=1,
        frame=89,
        video_frame=314,
        box=[310, 205, 341, 290],
    )

    continues: EarlierTrack = Field(description="Put this on the track that is the same object.")
    id: int = Field(description="Its id in review and in exports.")
    label: str
    segment_id: str
    segment: int
    frame: int = Field(description="Counted from that segment's start.")
    video_frame: int
    box: Box


class HandBack(Value):
    model_config = example(reason="The picture is too dark to see anyone.")

    reason: Prose = Field(min_length=1, max_length=2000)
