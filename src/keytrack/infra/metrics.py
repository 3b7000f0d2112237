"""The Prometheus histograms that a process records."""

from prometheus_client import Histogram

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.15, 0.3, 0.5, 1, 2.5, 5, 15, 60, 300, 1800)

REQUEST_SECONDS = Histogram(
    "keytrack_request_seconds", "Until the reply began.", ("route", "status"), buckets=_SECONDS
)
EVENT_SECONDS = Histogram(
    "keytrack_event_seconds", "Handling one event.", ("queue", "outcome"), buckets=_SECONDS
)
QUEUE_AGE_SECONDS = Histogram(
    "keytrack_queue_age_seconds", "An event's age when it was taken up.", ("queue",), buckets=_SECONDS
)
PATH_SECONDS = Histogram(
    "keytrack_path_seconds", "From taking up an edit to its first path.", buckets=_SECONDS
)
