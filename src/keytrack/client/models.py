# Generated from the OpenAPI schema by `make client`. Do not edit.
# ruff: noqa: E501, RUF012
"""What the REST API takes and gives."""

from typing import Annotated, Literal, cast

from pydantic import AnyUrl, AwareDatetime, Field
from typing_extensions import TypeAliasType

from keytrack.client.base import Model


class Absence(Model):
    """Frames on which the tracker thinks that the object cannot be seen. A person decides."""

    first: int
    last: int | None
    """Null if it is not seen again before the track's span ends."""
    cause: Literal["left", "hidden"]
    """It left the picture, or something covers it."""


class Activity(Model):
    text: str
    progress: float | None
    """From 0 to 1."""


Boxes = TypeAliasType(
    "Boxes", Annotated[tuple[float, float, float, float, float], Field(max_length=5, min_length=5)]
)


class Answer(Model):
    label: str
    boxes: list[Boxes | None]
    """For each frame: left, top, right, bottom and a confidence from 0 to 1, or null."""


class Assign(Model):
    """It is about the unfinished segments that meet every condition given."""

    person_id: str | None
    """Who gets them. Null frees them for anyone."""
    video_id: str | None = None
    segment_ids: list[str] | None = None
    from_person_id: str | None = None
    """Those that this person is assigned or holds."""


class Assigned(Model):
    segments: int
    """Finished and excluded ones are passed over."""
    moved_jobs: int
    """Taken out of other people's hands, with their saved tracks."""
    unpublished: int
    """Of the segments, those that a worker gets only once you publish."""


class AssignedWork(Model):
    """One person's unfinished segments in one video."""

    person_id: str
    name: str
    role: Literal["operator", "reviewer", "worker"]
    video_id: str
    video_name: str
    segments: int
    unpublished: int
    """Always 0 for a team member, who needs no publishing."""
    next_segment_id: str


class Attribute(Model):
    id: str
    name: str
    choices: list[str]
    """The values that tracks hold. Empty for a flag."""
    choice_names: dict[str, str] = {}
    """The name of each choice that has been renamed, as screens and files show it."""


class AttributeSpec(Model):
    id: str | None = None
    """Tracks refer to this. Leave it out to match by name or to have one made."""
    name: str
    choices: list[str] = []
    """Empty for a flag."""
    choice_names: dict[str, str] | None = None
    """Renames choices. Leave it out to keep their names."""


class BySide(Model):
    train: int
    val: int
    test: int


class Caller(Model):
    name: str
    role: Literal["operator", "reviewer", "worker"]


class Change(Model):
    """An attribute takes this value, a flag or one of its choices, until its next change."""

    frame: int
    value: bool | str | None
    """Null makes it untouched again."""


class Claim(Model):
    worker: str
    assignment: str


class ComingProposal(Model):
    ready: bool
    """Open the segment again to begin with it, unless you have begun."""
    activities: list[Activity]
    """What the project's detectors are doing."""


Box = TypeAliasType("Box", Annotated[tuple[float, float, float, float], Field(max_length=4, min_length=4)])
"""Left, top, right and bottom, in pixels of the upright source frame."""


class DeliveryView(Model):
    id: str
    type: Literal["video.finished", "video.failed", "test"]
    attempts: int
    error: str | None
    """Of the latest attempt."""
    created_at: AwareDatetime
    delivered_at: AwareDatetime | None


Row = TypeAliasType(
    "Row", Annotated[tuple[int, float, float, float, float, float, int], Field(max_length=7, min_length=7)]
)


class DetectionsView(Model):
    labels: list[str]
    """Label ids."""
    rows: list[Row]
    """Frame, left, top, right, bottom, the chance of an object, and an index into `labels`."""


class DetectorView(Model):
    id: str
    kind: Literal["learned", "pretrained"]
    name: str
    finished: int
    """How many segments were finished when it learned."""
    score: float | None
    """Mean IDF1, from 0 to 1, on segments that it did not learn from."""
    scored_segments: int
    in_use: bool
    error: str | None
    created_at: AwareDatetime


class DownloadLink(Model):
    url: str
    """Needs no token, and lasts five minutes."""


class EarlierTrack(Model):
    """A track of an earlier segment."""

    job: str
    track: str


class Earnings(Model):
    currency: str
    jobs: int
    owed_cents: int
    paid_cents: int
    held_cents: int
    donated_cents: int
    hourly_cents: int | None


class ExampleView(Model):
    id: str
    caption: str
    url: str


class ExportGap(Model):
    """Frames that nobody has annotated: unknown, not empty."""

    video: str
    """Its name."""
    first: int
    last: int
    """Inclusive."""
    reason: str


class ExportLack(Model):
    """Work that was handed in before the export, and had not come to count when it was written."""

    video: str
    """Its name."""
    reason: str
    replaces: bool
    """The file may hold older work in its place, and not just a gap."""


class ExportView(Model):
    id: str
    project_id: str
    video_id: str | None
    format: str
    every: int
    labels: list[str]
    scale: float
    pictures: bool
    proposals: bool
    validation: float | None
    differ: float | None
    state: Literal["writing", "ready", "failed"]
    progress: float
    """From 0 to 1."""
    error: str | None
    file_name: str | None
    """It says `unfinished` if frames, videos or submitted work are missing, and `unchecked` if it was to hold proposals."""
    size: int
    """Bytes."""
    gaps: list[ExportGap]
    lacks: list[ExportLack]
    """Submitted work that is not in the file. Export again later."""
    notes: list[str]
    """What its user must know and the file cannot say."""
    created_at: AwareDatetime
    outdated: bool | None
    """Whether its work has changed since. Null if that is not known."""


class Extra(Model):
    cents: int
    key: str = ""
    """Names this payment. A job gets one extra for each key, so a repeat is safe."""


class ExtraView(Model):
    id: str
    job_id: str
    account_id: str
    worker: str
    share: Literal["reward", "bonus", "over_cap", "donation", "extra"]
    provider: str
    charity: str | None
    cents: int
    fee_cents: int
    state: Literal["held", "due", "sending", "queued", "unknown", "paid", "declined"]
    error: str | None
    created_at: AwareDatetime
    repeated: bool
    """It was booked before, and nothing has been added now."""


class FailedTrack(Model):
    number: int
    """From 1, as in the editor."""
    label: str
    first_frame: int
    failures: int


class FailureView(Model):
    id: str
    queue: str
    subject: str
    about: str
    """What was being done, for people."""
    error: str
    failures: int
    failed_at: AwareDatetime


class Figures(Model):
    """A rate or a share is null where there is nothing to divide by."""

    segments: int
    """Submitted, gold included. Doing one again adds only its time."""
    boxes: int
    """On all frames of those segments, whether placed, tracked or proposed."""
    hours: float
    """Jobs that were given up included, and corrections not."""
    boxes_per_hour: float | None
    segments_per_hour: float | None
    sent_back: int
    """Of those segments, at any time since."""
    sent_back_share: float | None
    """Of the segments that were not gold."""
    corrections: int
    """That a member made to finished segments."""
    gold_attempts: int
    gold_passed: int
    gold_score: float | None
    """The mean of the attempts, from 0 to 1."""


class Finish(Model):
    """How the worker's browser hands the assignment in to its market."""

    url: str
    method: Literal["GET", "POST"]
    fields: dict[str, str]


class Flip(Model):
    """A flag takes this value from this frame until its next change."""

    frame: int
    value: bool


class FolderListing(Model):
    paths: list[str]
    """Of its files, relative to it, with `/` between parts."""


RangeCents = TypeAliasType("RangeCents", Annotated[tuple[int, int], Field(max_length=2, min_length=2)])
"""A 90% interval for the total."""


class Forecast(Model):
    """Sound if the finished segments are a random sample, as a pilot's are."""

    jobs: int
    """How many finished jobs this rests on."""
    segment_cents: int
    """With fees, and with a share of what gold segments cost."""
    total_cents: int
    """Spent so far, and all unfinished segments."""
    range_cents: RangeCents | None
    """A 90% interval for the total."""
    hourly_cents: int | None
    """What workers earn for their time, failed tests included."""
    covered_segments: int | None
    """Of the unfinished ones, how many the budget covers."""


class FormatView(Model):
    name: str
    title: str
    reads: bool
    """Whether it can be imported."""
    writes: bool
    """Whether it can be exported."""
    pictures: bool
    """Whether it is a data set, which is of little use without them."""
    splits: bool
    """Whether it takes `validation` and `differ`."""


class FoundJob(Model):
    id: str
    kind: Literal["pool", "own", "test", "recheck", "lead_in", "practice"]
    state: Literal["open", "leased", "checking", "accepted", "returned", "withdrawn", "discarded"]
    video_id: str
    video_name: str
    segment_id: str
    first_frame: int
    frames: int
    worker_id: str | None
    worker: str | None
    market_id: str | None
    """Of the HIT or study."""
    assignment: str | None
    seconds: float
    earned_cents: int
    reason: str | None
    """Why it was returned, discarded or sent back."""
    active_at: AwareDatetime


class GoldView(Model):
    segment_id: str
    video_id: str
    video_name: str
    number: int
    practice: bool
    is_test: bool
    """Every newcomer gets this one. The others are for rechecks."""
    unfit: str | None
    """Why it tests nobody."""
    tried: int
    """Jobs that were graded against the truth as it is now."""
    passed: int
    passed_at_once: int
    most_failed: list[FailedTrack]
    """By jobs. If most fail one track, look at the truth."""


class GradeRules(Model):
    least_iou: float = 0.5
    """The IoU from which a box is right."""
    label_iou: dict[str, float] = {}
    """Replaces `least_iou`, by label."""
    right_frames: float = 0.9
    """The share of a track's frames that must be right."""
    grace_frames: int = 3
    """How far early or late an object may come and go."""
    wrong_tracks: float = 0.1
    """The share of the truth's tracks, rounded down, that may be wrong, missing or extra."""


class HandBack(Model):
    reason: str


class Health(Model):
    status: str


class ImportView(Model):
    id: str
    video_id: str
    name: str
    use: Literal["gold", "finished", "start", "detections"]
    state: Literal["reading", "ready", "failed"]
    error: str | None
    format: str | None
    segments: int
    """Imported so far."""
    corrected_segments: int
    """Where a person's later work stands, and would stay."""
    tracks: int
    boxes: int
    keys: int
    """Key frames, after thinning."""
    notes: list[str]
    """What had to be decided or left out."""
    created_at: AwareDatetime


class InvitationChange(Model):
    seats: int | None
    """How many it admits in all. Null for any number."""


class InvitationView(Model):
    id: str
    note: str
    revoked: bool
    closed: bool
    """One of its workers is blocked, so it admits nobody new."""
    named: bool
    """It is one worker's, who comes in by their personal link."""
    seats: int | None
    joined: int
    created_at: AwareDatetime


class InvitedWorker(Model):
    secret: str
    """Shown only now. Whoever has it can work as this person."""
    url: str
    id: str
    name: str


class IssuedInvitation(Model):
    id: str
    note: str
    revoked: bool
    closed: bool
    """One of its workers is blocked, so it admits nobody new."""
    named: bool
    """It is one worker's, who comes in by their personal link."""
    seats: int | None
    joined: int
    created_at: AwareDatetime
    secret: str
    """Shown only now."""
    url: str


class IssuedTeamInvitation(Model):
    id: str
    role: Literal["operator", "reviewer"]
    expires_at: AwareDatetime
    secret: str
    """Shown only now."""
    url: str


class IssuedToken(Model):
    id: str
    note: str
    created_at: AwareDatetime
    token: str
    """Shown only now."""


class IssuedWebhook(Model):
    id: str
    url: str
    created_at: AwareDatetime
    deliveries: list[DeliveryView]
    """The latest ten, newest first."""
    secret: str
    """Verifies signatures. Shown only now."""


class JobSummary(Model):
    id: str
    holder: str
    kind: Literal["pool", "own", "test", "recheck", "lead_in", "practice"]
    state: Literal["open", "leased", "checking", "accepted", "returned", "withdrawn", "discarded"]
    earned_cents: int
    currency: str
    reason: str | None
    """Why it was returned or discarded."""


class Join(Model):
    invitation: str
    name: str
    previous_token: str | None = None
    """A token from this invitation, even an expired one, to stay the same worker."""
    if_name_taken: Literal["number", "refuse"] = "number"
    """Whether a second Ann becomes "Ann (2)", or gets 409."""


class JoinTeam(Model):
    secret: str
    """What follows `join=` in the link."""
    name: str
    password: str


class KeyFrame(Model):
    """A box that a person placed or accepted, or an anchor."""

    frame: int
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in pixels of the upright source frame."""
    anchor: bool = False
    """The box is a proposal's and not a person's. It limits how far an edit is tracked again."""


class KnownFrames(Model):
    first: int
    last: int


class KnownVideo(Model):
    name: str
    segment_seconds: float = 10
    overlap_seconds: float = 1
    """At most a third of a segment."""
    first_frame: int = 0
    last_frame: int | None = None
    """Inclusive. By default, the video's last."""
    sha256: str
    """Of the whole file."""


class Label(Model):
    id: str
    name: str
    attributes: list[Attribute]


class LabelSpec(Model):
    id: str | None = None
    """Tracks refer to this. Leave it out to match by name or to have one made."""
    name: str
    attributes: Annotated[list[AttributeSpec], Field(validate_default=True)] = []


class LabelStats(Model):
    name: str
    tracks: int
    boxes: int
    tracks_by_side: BySide
    """A track of a divided video may be on two sides."""
    boxes_by_side: BySide
    sizes: list[int]
    """Boxes below, between and above `size_edges`."""
    lengths: list[int]
    """Tracks below, between and above `length_edges`."""
    places: list[list[int]]
    """Box centres in a grid over the picture. Empty with no box."""


class LedgerLine(Model):
    payment_id: str
    event: Literal["owed", "held", "released", "declined", "paid"]
    worker: str
    share: Literal["reward", "bonus", "over_cap", "donation", "extra"]
    cents: int
    fee_cents: int
    at: AwareDatetime


class Link(Model):
    secret: str


class LinkView(Model):
    id: str
    joined: bool
    segment: int
    """The number of the later track's segment."""
    frame: int
    earlier_track: int | None
    """The id that this end has now."""
    later_track: int | None
    state: Literal["pending", "applied", "lapsed"]
    """It has lapsed while a track is missing, their labels differ, or a newer link stands."""
    by: str
    created_at: AwareDatetime


class MemberView(Model):
    id: str
    name: str
    role: Literal["operator", "reviewer"]
    you: bool
    created_at: AwareDatetime


class Merge(Model):
    revision: int
    """The job's revision as you last saw it."""
    keep: Literal["mine", "theirs", "both"]
    """Whose version of each object in `conflicts` counts."""


class Message(Model):
    author: str | None
    """A reviewer is not told a worker's name."""
    text: str
    created_at: AwareDatetime


class NewComment(Model):
    frame: int
    """Counted from the video's start."""
    box: Box | None = None
    """Without one, it is about the whole frame."""
    text: str


class NewExport(Model):
    every: int = 1
    """Only frames 0, N, 2N, ... They keep their numbers."""
    labels: list[str] = []
    """Only the labels with these names. By default, all."""
    scale: float = 1
    """For boxes and pictures alike."""
    pictures: bool = False
    """Add a JPEG of each annotated frame."""
    proposals: bool = False
    """Add the proposed tracks of unfinished segments, under labels such as `car (unchecked)`."""
    validation: float | None = None
    """The share kept back: by default 0.2 in yolo and voc. With it, coco is split too."""
    differ: float | None = None
    """In yolo, voc and coco, only frames on which an object has come or gone, or a box has changed by this share (1 - IoU) since the last frame that was kept."""
    format: str
    """One of: mot, json, coco, yolo, voc, cvat, kitti, label-studio, vatic, vatic-xml, vatic-json, labelme, mp4."""


class NewGold(Model):
    practice: bool = False
    """Offer it with its answer shown, and test nobody with it."""


class NewInvitation(Model):
    note: str = "Workers"
    seats: int | None = None
    """How many it admits in all. Null for any number."""


class NewJoin(Model):
    track: int
    other: int
    segment: int | None = None
    """For two tracks that were mixed up: from this segment on, `track` goes on as `other`. Without it, they must have no segment in common, and their order does not matter."""


class NewLabel(Model):
    label: str
    """Its name."""


class NewMessage(Model):
    subject: str
    text: str


class NewSplit(Model):
    track: int
    segment: int
    """From this segment on, it is another object and gets a new id."""


class NewTeamInvitation(Model):
    role: Literal["operator", "reviewer"]
    """A reviewer can only look at videos, review and correct."""


class NewToken(Model):
    note: str


class NewWebhook(Model):
    url: AnyUrl


class NewWorker(Model):
    name: str


class Outline(Model):
    """The first four lists have an entry for every segment, in order of time."""

    ids: list[str]
    first_frames: list[int]
    frames: list[int]
    finished: list[bool]
    gold: list[int]
    """The numbers of the gold segments."""
    excluded: list[int]
    """Of the excluded ones, which are gaps whatever work they hold."""
    partial: list[int]
    """Of those whose imported work covers only some of their frames."""


class Pay(Model):
    cents: int
    """Owed once the job is accepted."""
    held_cents: int
    """Over the cap or `most_cents`. Held for at most seven days."""
    donatable_cents: int
    """What donating all of it gives."""
    half_cents: int
    """What donating half of it gives. The worker keeps an odd coin."""
    most_cents: int | None
    """The most that the budget is sure to cover, if it is low."""
    objects: int
    paid_objects: int
    """The cap."""
    currency: str


class PaymentView(Model):
    id: str
    job_id: str
    account_id: str
    worker: str
    share: Literal["reward", "bonus", "over_cap", "donation", "extra"]
    provider: str
    charity: str | None
    cents: int
    fee_cents: int
    state: Literal["held", "due", "sending", "queued", "unknown", "paid", "declined"]
    error: str | None
    created_at: AwareDatetime


class PayoutView(Model):
    id: str
    cents: int
    created_at: AwareDatetime
    paid_at: AwareDatetime | None


class PersonFigures(Model):
    id: str
    name: str
    role: Literal["operator", "reviewer", "worker"]
    total: Figures
    days: dict[str, Figures]
    """By date, in order, for the days on which they worked."""


class PersonView(Model):
    id: str
    name: str
    role: Literal["operator", "reviewer", "worker"]


class PersonalLink(Model):
    secret: str
    """Shown only now. Whoever has it can work as this person."""
    url: str


class Place(Model):
    """Where a segment lies. Only operators are told."""

    project_id: str
    video_id: str
    video_name: str
    first_frame: int
    number: int
    """From 0."""
    count: int
    cutting: bool
    """The video is still being cut, so more segments may follow."""
    coming_proposal: ComingProposal | None
    """Set while this job is empty and untouched, and a detector may propose tracks for it."""
    previous_segment: str | None
    next_segment: str | None
    finished: bool
    """Finished work stands for it, which this job replaces once it is submitted."""
    numbers: dict[str, int]
    """By track id, the id that each object has in review and exports, if it has one yet."""
    next_number: int
    """The lowest id that no object of the video has had."""


class Problem(Model):
    detail: str
    message: str | None
    """For people, where `detail` names fields."""
    code: str | None
    """`holds-work` if a deletion needs `discard_work`."""


class ProposalsRequest(Model):
    action: Literal["again", "learn", "withdraw"]
    """`again` proposes anew where nobody has begun, and retries a detector that failed. `learn` learns a new detector now. `withdraw` takes all proposals away until the next `again`."""
    video_id: str | None = None
    """By default, every video that the project has now."""


class ProposalsView(Model):
    unfinished_segments: int
    proposed_segments: int
    """Of the unfinished ones."""
    waiting_segments: int
    """Those that the detector in use has yet to propose for."""
    least_sure_segment: str | None
    """Finishing it would teach the detector most."""
    activities: list[Activity]
    """What is running now."""
    detectors: list[DetectorView]
    """Oldest first."""
    notes: list[str]
    """What keeps people from getting proposals."""


class Proposing(Model):
    source: Literal["auto", "learned", "pretrained", "off"] = "auto"
    """`auto` takes the detector that scores better. Imports are not affected."""
    model: str | None = None
    """The pretrained detector: a Hugging Face name, or a folder on the server."""
    label_classes: dict[str, list[str]] = {}
    """The pretrained detector's classes for a label id. By default, those of the same name."""


class Publication(Model):
    action: Literal["publish", "pilot", "pause", "resume", "withdraw"]
    """A pause remembers what was published. Work in hand can always be finished."""
    video_id: str | None = None
    """By default, all the videos that the project has now."""
    segments: int = 20
    """How many a pilot draws at random."""
    without_gold: bool = False
    """Let workers in untested while there is no gold segment."""


class Question(Model):
    """
    A choice that the linker nearly made the other way.

    - `join`: two tracks were left apart. Is the first, on the first frame, the second on the second frame?
    - `split`: one track was linked between these two frames. Is it the same object on both?
    - `swap`: two tracks came close between these two frames. Did they change places?
    - `real`: one track was nearly dropped. Is there an object in its box on this one frame?
    """

    kind: Literal["join", "split", "swap", "real"]
    tracks: list[str]
    frames: list[int]
    chance: float
    """That the proposal is wrong here."""
    boxes: int
    """How many boxes would change if it is."""


class Rates(Model):
    currency: str = "USD"
    base_cents: int = 0
    completion_cents: int = 0
    """Paid with every submission, as in the paper."""
    object_cents: int = 0
    label_cents: dict[str, int] = {}
    """Replaces `object_cents`, by label id."""
    check_cents: int = 0
    """For each proposed track that a job begins with, whatever becomes of it."""
    paid_objects: int = 25
    """Pay for more is held for review."""


class Reply(Model):
    text: str


class SampledBox(Model):
    number: int
    label: str
    box: list[float]


class SampledFrame(Model):
    frame: int
    boxes: list[SampledBox]


class Saved(Model):
    revision: int
    pay: Pay | None
    """What submitting now would earn. Null for unpaid work."""
    uncounted: list[str]
    """Tracks with no visible key frame that the scope lets count."""


class Schedule(Model):
    mode: Literal["check", "fixed", "free"] = "check"
    interval: int = 40
    """Fixed: frames between stops."""


IgnoreRegion = TypeAliasType(
    "IgnoreRegion", Annotated[tuple[float, float, float, float], Field(max_length=4, min_length=4)]
)
"""Left, top, right and bottom, in pixels of the upright source frame."""


Picture = TypeAliasType("Picture", Annotated[tuple[int, int], Field(max_length=2, min_length=2)])
"""Width and height, in a worker's job. A box that lies wholly outside does not count."""


class Scope(Model):
    """A box does not count if it is too small, or if over half of it lies in one ignore region."""

    ignore_regions: list[IgnoreRegion]
    least_box: float
    """Pixels, for the box's longer side."""
    picture: Picture | None = None
    """Width and height, in a worker's job. A box that lies wholly outside does not count."""


class SegmentChange(Model):
    """What is left out stays as it is."""

    excluded: bool | None = None
    """Make it a gap: no worker is offered it, and no export has it. Work on it is kept."""
    continues: bool | None = None
    """Undo the cut before it, so that tracks run across."""


class SegmentView(Model):
    id: str
    number: int
    shot: int
    """Neighbours overlap, and are stitched, only within a shot."""
    first_frame: int
    frames: int
    state: Literal["open", "working", "partial", "finished"]
    """`partial`: an import covers only some of its frames."""
    known_frames: KnownFrames | None
    """Those frames, if it is partial."""
    proposed_by: str | None
    """The detector or file whose tracks a new job begins with."""
    gold: Literal["test", "practice"] | None
    excluded: bool
    """It is a gap in the result, whatever its state."""
    continues: bool
    """The cut before it has been undone."""
    assignee: str | None
    """The name of who is to do it. Null for a reviewer."""
    jobs: list[JobSummary]
    """Those that someone took, oldest first, apart from attempts at gold. None for a reviewer."""


class SendBack(Model):
    note: str
    to_pool: bool = False
    """Have someone else do it, even if its worker could."""


class SentBack(Model):
    to: Literal["worker", "pool"]


class Session(Model):
    name: str
    role: Literal["operator", "reviewer", "worker"]
    token: str
    """Lasts 30 days."""


class Setup(Model):
    secret: str
    """What follows `setup=` in the link that the server printed."""
    name: str
    password: str


class SharedFrames(Model):
    """How many frames at each end a neighbour has too. A worker is told the video's usual number."""

    before: int
    after: int


OccludedItem = TypeAliasType(
    "OccludedItem", Annotated[tuple[int, bool | str | None], Field(max_length=2, min_length=2)]
)


Attribute1 = TypeAliasType(
    "Attribute1", Annotated[tuple[int, bool | str | None], Field(max_length=2, min_length=2)]
)


class ShownTrack(Model):
    """Frames count from the segment's start."""

    id: int
    label: str
    boxes: list[Boxes | None]
    """For each frame: left, top, right, bottom and a confidence from 0 to 1, or null."""
    keys: list[int]
    """The frames on which a person placed the box."""
    occluded: list[OccludedItem]
    """Pairs of a frame and the value from there on. Null is untouched."""
    attributes: dict[str, list[Attribute1]]


class Sighting(Model):
    track: int
    frame: int
    """Counted in the whole video."""
    box: list[float]
    """Left, top, right and bottom."""


class SignIn(Model):
    name: str
    password: str


class StitchedTrack(Model):
    id: int
    label: str
    boxes: list[Boxes | None]
    """For each frame: left, top, right, bottom and a confidence from 0 to 1, or null."""
    keys: list[int]
    """The frames on which a person placed the box."""
    occluded: list[OccludedItem]
    """Pairs of a frame and the value from there on. Null is untouched."""
    attributes: dict[str, list[Attribute1]]
    first_segment: int
    """The numbers of the first and last segment that it is in."""
    last_segment: int


class Submit(Model):
    revision: int
    """The job's revision as you last saw it."""
    paths: dict[str, str]
    """`current` from the paths that you saw. Empty for no tracks."""
    donation: Literal["none", "half", "all"] = "none"
    numbers: dict[str, int] = {}
    """By track id, the number under which you saw each object. If you are a team member, a new object gets it as its id in the video, unless that is taken."""


class Suggestion(Model):
    """The frame of one gap at which a key frame would help most."""

    frame: int
    expected_change: float
    """How many frames are expected to change."""


class TeamInvitation(Model):
    id: str
    role: Literal["operator", "reviewer"]
    expires_at: AwareDatetime


class TokenView(Model):
    id: str
    note: str
    created_at: AwareDatetime


class Totals(Model):
    owed_cents: int
    """To workers."""
    paid_cents: int
    """To workers."""
    held_cents: int
    """Over the cap, and waiting for review."""
    donated_cents: int
    charity_owed_cents: int
    """The part of the donations that is not yet paid."""
    fee_cents: int
    """The market's cut of what is owed and paid."""


class Track(Model):
    """One object in one job. Frames count from the segment's start."""

    keys: list[KeyFrame]
    outside: Annotated[list[Flip], Field(validate_default=True)] = []
    """Until its first change, an object is outside before its first key frame and visible from then on. A key frame inside an outside span is kept, but not used."""
    occluded: Annotated[list[Flip], Field(validate_default=True)] = []
    id: str
    """Chosen by the client; unique within the job."""
    label: str
    attributes: Annotated[dict[str, list[Change]], Field(validate_default=True)] = {}
    """A timeline for each attribute id. Before its first change it is untouched."""
    continues: EarlierTrack | None = None
    """It is the same object as this one. Copy it from `carry_over` or the earlier objects."""
    checked: bool = False
    """A person has accepted its sheet in the editor. It is not part of a submission."""


class TrackCrop(Model):
    video_id: str
    video_name: str
    track: int
    """Its id in the video."""
    boxes: int
    frame: int
    """Where its box is largest and, if it ever is, not occluded."""
    box: list[float]
    segment_id: str
    """Whose media has that frame."""
    first_frame: int
    """Of the segment."""
    width: int
    height: int
    pixel_aspect: float
    rate: float


class Verdict(Model):
    decision: Literal["release", "decline", "was_paid", "send_again"]
    """Release or decline a `held` payment. Of an `unknown` one, say what the provider shows."""


class Version(Model):
    id: str
    by: str | None
    """A reviewer is not told a worker's name."""
    role: Literal["operator", "reviewer", "worker"]
    current: bool
    note: str | None
    """With which it was sent back."""
    created_at: AwareDatetime


class VersionTracks(Model):
    tracks: list[ShownTrack]
    """Not blended, and numbered from 1 as in the editor."""


class VideoChange(Model):
    """What is left out, at any depth, stays as it is."""

    name: str | None = None
    schedule: Schedule | None = None
    """Null goes back to the project's."""
    ignore_regions: list[IgnoreRegion] | None = None
    split: Literal["train", "val", "test"] | None = None
    """Pins it to a side of training sets. Null frees it."""


class VideoFiles(Model):
    video_id: str
    video_name: str
    files: list[int]
    """Indices into `paths`. Import one as it is, and several as a zip."""


class VideoStats(Model):
    id: str
    name: str
    frames: int
    """Annotated ones."""
    tracks: int
    boxes: int
    side: Literal["train", "val", "test"] | Literal["divided"]
    pinned: bool


class VideoView(Model):
    id: str
    project_id: str
    name: str
    size: int
    """Bytes."""
    state: Literal["queued", "cutting", "ready", "failed"]
    progress: float
    """Of cutting, from 0 to 1. Segments can be opened as they appear."""
    error: str | None
    width: int
    """0 until the first segment is there."""
    height: int
    pixel_aspect: float
    rate: float
    frames: int
    segments: int
    finished_segments: int
    partial_segments: int
    """An import covers only some of their frames. Not finished."""
    excluded_segments: int
    """They count as neither, whatever work they hold."""
    picture_url: str | None
    """A small JPEG of its first frame, once that is cut."""
    schedule: Schedule | None
    """Null for the project's."""
    ignore_regions: list[IgnoreRegion]
    split: Literal["train", "val", "test"] | None
    """The side of training sets that it is pinned to."""
    published: bool
    paused: bool
    created_at: AwareDatetime


class WebhookView(Model):
    id: str
    url: str
    created_at: AwareDatetime
    deliveries: list[DeliveryView]
    """The latest ten, newest first."""


class WorkerComment(Model):
    """`frame` counts from the job's start."""

    id: str
    frame: int
    box: Box | None
    resolved: bool
    messages: list[Message]
    """The comment, and then its answers."""
    job_id: str
    """Your latest job on those frames."""


class WorkerView(Model):
    id: str
    name: str
    provider: str
    qualified: bool
    blocked: bool
    standing: Literal[
        "not tested",
        "taking the test",
        "failed the test",
        "left the test",
        "qualified",
        "flagged",
        "revoked",
        "blocked",
    ]
    left_test: str | None
    """The reason with which they last handed back the test."""
    score: float | None
    """From 0 to 1: hidden gold, and agreement with neighbours."""
    flags: list[str]
    """With any, they get no job until you block or clear them."""
    jobs: int
    objects: int
    edits: int
    seconds: float
    totals: Totals
    hourly_cents: int | None
    """Over all their time, failed and returned jobs included."""


class CommentView(Model):
    """`frame` counts from the video's start."""

    id: str
    frame: int
    box: Box | None
    resolved: bool
    messages: list[Message]
    """The comment, and then its answers."""
    video_id: str
    video_name: str
    segment_id: str
    recipient: str | None
    """Whose work it is about. A reviewer is not told a worker's name."""
    recipient_role: Literal["operator", "reviewer", "worker"] | None
    """Null if it is about nobody's work."""


class Crowd(Model):
    budget_cents: int | None = None
    """For pay and fees. Paid work cannot be published without."""
    market: Literal["mturk", "prolific"] | None = None
    """Invitations work with or without one."""
    live: bool = False
    """Nothing goes on the market until this is set."""
    academic: bool = False
    """Prolific's lower fee applies."""
    expected_minutes: int = 10
    """For one job, as the market is told."""
    charity: str | None = None
    """Once one is named, workers may donate to it."""
    recheck_share: float = 0.1
    """Of a qualified worker's jobs, how many are hidden gold."""
    redo_omissions: bool = True
    """Have a segment done once more if it lacks an object that its neighbour has."""
    grading: Annotated[GradeRules, Field(validate_default=True)] = cast(
        "GradeRules",
        {"least_iou": 0.5, "label_iou": {}, "right_frames": 0.9, "grace_frames": 3, "wrong_tracks": 0.1},
    )


class CrowdStatus(Model):
    segments: int
    """Apart from the excluded."""
    finished: int
    paused: bool
    """Whether any video is."""
    on_offer: int
    in_work: int
    finished_last_day: int
    """Workers' segments in the last 24 hours."""
    finish_at: AwareDatetime | None
    """At the pace of the latest jobs."""
    gold_segments: int
    market_slots: int
    """Posted, and not yet taken."""
    currency: str
    totals: Totals
    reserved_cents: int
    """For jobs in hand and posted slots, at the most that they can cost."""
    free_cents: int | None
    """Null without a budget."""
    obstacles: list[str]
    """Why workers are not getting the segments that are on offer."""
    warnings: list[str]
    """Gold that runs low, and flagged workers who wait for you."""
    forecast: Forecast | None


class DoubtQuestion(Model):
    kind: Literal["join", "split", "swap", "real"]
    """`join`: are two tracks one object? `split`: is one track the same object before `frame` and from there on? `swap`: do two change places on `frame`? `real`: is there an object in the box?"""
    sightings: list[Sighting]
    """The boxes to look at."""
    tracks: list[str]
    """The ids that `track` and `other` have in a correction of the segment, which is what mends them. Empty at a border, where `action` does."""


class DoubtView(Model):
    id: str
    kind: Literal[
        "weak_join",
        "loose_end",
        "low_confidence",
        "disagreement",
        "jump",
        "swap",
        "duplicate",
        "broken_track",
        "false_track",
    ]
    weight: float
    """From 0 to 1. It ranks doubts, and is not a probability."""
    text: str
    frame: int
    segment: int
    """The number of the segment that has `track` on this frame."""
    segment_id: str
    track: int
    other: int | None
    """A second track: in the next segment if the doubt is at a border."""
    action: Literal["join", "split"] | None
    """What would put it right, at the start of the next segment."""
    question: DoubtQuestion | None


class Doubts(Model):
    total: int
    doubts: list[DoubtView]


class EarlierObject(Model):
    """Where an object was last seen."""

    continues: EarlierTrack
    """Put this on the track that is the same object."""
    id: int
    """Its id in review and in exports."""
    label: str
    segment_id: str
    segment: int
    frame: int
    """Counted from that segment's start."""
    video_frame: int
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in pixels of the upright source frame."""


class FolderMatch(Model):
    videos: list[VideoFiles]
    unmatched: list[int]
    """Annotation files that have the name of no video, or of several."""


class JobProposal(Model):
    """The machine's tracks that the job began with. They count only once it is submitted."""

    tracks: list[str]
    questions: list[Question]
    """The most valuable first."""


class JobView(Model):
    revision: int
    pay: Pay | None
    """What submitting now would earn. Null for unpaid work."""
    uncounted: list[str]
    """Tracks with no visible key frame that the scope lets count."""
    id: str
    state: Literal["open", "leased", "checking", "accepted", "returned", "withdrawn", "discarded"]
    frames: int
    width: int
    """Of the upright source, in the pixels that boxes use."""
    height: int
    pixel_aspect: float
    rate: float
    """Frame i of the media starts at exactly i / rate seconds."""
    media_url: str
    gop_frames: int
    """The media decodes quickest at multiples of this."""
    crop_spacing: int
    """The usual number of frames between two crops of a sheet."""
    labels: list[Label]
    instructions: str
    examples: list[ExampleView]
    schedule: Schedule
    scope: Scope
    tracks: list[Track]
    proposal: JobProposal | None
    """Null once the job is submitted."""
    carry_over: list[Track]
    """Your own tracks that reach in from the segment before. Save one, with its `continues`, to confirm that it is the same object."""
    shared: SharedFrames
    conflicts: list[Track]
    """Objects that newer work on these frames has changed too. Settle them at `/merge`."""
    place: Place | None
    advice: str | None
    """Why the last submission came back. The work is kept."""
    thanks: str | None
    charity: str | None
    """If there is one, a submission may donate to it."""
    rates: Rates | None
    """What this job pays. Null for unpaid work."""
    has_practice: bool
    answer: list[Answer] | None
    """Only for the practice clip."""
    finish: Finish | None


class Joined(Model):
    name: str
    role: Literal["operator", "reviewer", "worker"]
    token: str
    """Lasts 30 days."""
    link: PersonalLink | None
    """A new worker's own way back in."""


class NewProject(Model):
    name: str
    labels: list[LabelSpec]
    instructions: str = ""
    schedule: Annotated[Schedule, Field(validate_default=True)] = cast(
        "Schedule", {"mode": "check", "interval": 40}
    )
    rates: Annotated[Rates, Field(validate_default=True)] = cast(
        "Rates",
        {
            "currency": "USD",
            "base_cents": 0,
            "completion_cents": 0,
            "object_cents": 0,
            "label_cents": {},
            "check_cents": 0,
            "paid_objects": 25,
        },
    )
    least_box: float = 0
    """A box whose longer side has fewer pixels does not count."""
    crowd: Annotated[Crowd, Field(validate_default=True)] = cast(
        "Crowd",
        {
            "live": False,
            "academic": False,
            "expected_minutes": 10,
            "recheck_share": 0.1,
            "redo_omissions": True,
            "grading": {
                "grace_frames": 3,
                "label_iou": {},
                "least_iou": 0.5,
                "right_frames": 0.9,
                "wrong_tracks": 0.1,
            },
        },
    )
    proposing: Annotated[Proposing, Field(validate_default=True)] = cast(
        "Proposing", {"source": "auto", "label_classes": {}}
    )


class PathView(Model):
    track: str
    version: str
    complete: bool
    """If not, the visible frames that the tracker has yet to reach are null."""
    boxes: list[Boxes | None]
    """For each frame: left, top, right, bottom and a confidence from 0 to 1, or null."""
    suggestions: list[Suggestion]
    absences: list[Absence]
    """In order of frames. They are proposals, so `boxes` still covers their frames."""


class PathsView(Model):
    revision: int
    paths: list[PathView]
    """Those that match the tracks at this revision, less `have`."""
    pending: list[str]
    """Tracks that still lack a complete path."""
    current: dict[str, str]
    """Each track's path version. Submitting names these."""


class Preview(Model):
    instructions: str
    labels: list[Label]
    rates: Rates


class ProjectChange(Model):
    """What is left out, at any depth, stays as it is. New rates and sizes hold for jobs taken from now on."""

    name: str | None = None
    labels: list[LabelSpec] | None = None
    instructions: str | None = None
    schedule: Schedule | None = None
    rates: Rates | None = None
    least_box: float | None = None
    crowd: Crowd | None = None
    proposing: Proposing | None = None


class ProjectView(Model):
    id: str
    name: str
    labels: list[Label]
    instructions: str
    schedule: Schedule
    rates: Rates
    least_box: float
    crowd: Crowd
    proposing: Proposing
    paid: bool
    """It has rates, a budget or a ledger. If not, money need not be shown."""
    picture_url: str | None
    """In the list of projects: its first video's."""
    created_at: AwareDatetime


class Sample(Model):
    job_id: str
    segment_id: str
    video_name: str
    number: int
    media_url: str
    width: int
    height: int
    pixel_aspect: float
    rate: float
    frames: list[SampledFrame]


class Save(Model):
    revision: int
    """The job's revision as you last saw it."""
    put: Annotated[list[Track], Field(validate_default=True)] = []
    """New or changed, whole."""
    delete: list[str] = []


class SegmentTracks(Model):
    version: str | None
    """The submission that is stitched in. Null in a gap."""
    stitching: bool
    """A change here or next door has yet to reach these tracks."""
    tracks: list[StitchedTrack]


class Stats(Model):
    uncounted_videos: int
    """Their work has changed since they were last counted."""
    validation: float
    frames: BySide
    size_edges: list[int]
    """Pixels, of the square root of a box's area."""
    length_edges: list[int]
    """Boxes of a track."""
    labels: list[LabelStats]
    videos: list[VideoStats]
    """Those with finished work."""
    warnings: list[str]
