"""What can happen. Events carry ids; their handlers read the rest, and may run twice or out of order."""

from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict

Decision = Literal["release", "decline", "was_paid", "send_again"]


class Event(BaseModel):
    """Each kind has a queue of its own, so that a person in the editor never waits behind long work."""

    model_config = ConfigDict(frozen=True)

    queue: ClassVar[str]
    # Set if the event cannot be rebuilt from the tables. Its row then stays in the outbox while a broker
    # carries it, so that a backup holds it.
    kept_until_handled: ClassVar[bool] = False

    @property
    def subject(self) -> str:
        """The id of what the event is about, which is its first field."""
        return str(next(iter(self))[1])


class VideoSubmitted(Event):
    queue = "ingest"

    video_id: str


class SegmentsReady(Event):
    queue = "jobs"

    video_id: str
    segment_ids: tuple[str, ...]


class TrackEdited(Event):
    queue = "paths"

    job_id: str
    revision: int


class JobSubmitted(Event):
    queue = "checks"

    job_id: str
    submission_id: str


class SegmentChanged(Event):
    """The segment has a different current submission or none, or its links or marks have changed.

    Stored events may also have a `submission_id`, which is ignored.
    """

    queue = "stitch"
    video_id: str
    segment_id: str


class SummaryDue(Event):
    queue = "summaries"

    video_id: str


class ExportRequested(Event):
    queue = "export"

    export_id: str


class ImportRequested(Event):
    queue = "import"

    import_id: str


class ImportRead(Event):
    """The tracker service has parsed an imported file, which can now be applied to its segments."""

    queue = "filing"

    import_id: str


class DetectionsRead(Event):
    """An imported file of detections has segments that are yet to be linked into tracks."""

    queue = "linking"

    import_id: str


class ProposalsDue(Event):
    """Segments of the project may lack a proposal from the detector that is in use."""

    queue = "proposing"

    project_id: str


class LearningDue(Event):
    """The project may have finished segments to learn from, or to score its detectors on."""

    queue = "learning"

    project_id: str


class JobSettled(Event):
    queue = "quality"

    job_id: str


class AssignmentClaimed(Event):
    """A worker says that they hold an assignment on a market. `entry_id` is the id of its row."""

    queue = "entries"
    kept_until_handled = True

    entry_id: str


class WorkerBlocked(Event):
    queue = "blocks"

    account_id: str


class PaymentDecided(Event):
    """`attempts` is what the operator saw, so a late copy of this cannot apply to a later attempt."""

    queue = "decisions"
    kept_until_handled = True

    payment_id: str
    decision: Decision
    attempts: int


class VideoChanged(Event):
    """The video may have finished or failed, which its project's webhooks should hear."""

    queue = "news"
    kept_until_handled = True

    video_id: str


class WebhookTested(Event):
    queue = "webhook-tests"

    webhook_id: str
    delivery_id: str


class WebhookDue(Event):
    queue = "webhooks"
    kept_until_handled = True

    delivery_id: str


class ExtraGranted(Event):
    queue = "extras"
    kept_until_handled = True

    job_id: str
    cents: int
    key: str = ""


class WorkerMessaged(Event):
    queue = "messages"
    kept_until_handled = True

    account_id: str
    entry_id: str
    title: str
    text: str


class MediaCleanupDue(Event):
    """The media under `prefix` are to be deleted, unless a video, an example or an import has `owner_id`."""

    queue = "orphans"
    kept_until_handled = True

    owner_id: str
    prefix: str
    upload_key: str | None = None  # Of the upload that was about to begin.
