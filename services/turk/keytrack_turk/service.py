"""What the turk service listens to."""

from functools import partial
from typing import Any

from keytrack.context import Context
from keytrack.events.catalogue import JobSubmitted, SegmentsReady
from keytrack.events.consumer import Consumer
from keytrack_turk.checking import check_job
from keytrack_turk.opening import open_jobs


def consumers(context: Context) -> list[Consumer[Any]]:
    return [
        Consumer(SegmentsReady, partial(open_jobs, context)),
        Consumer(JobSubmitted, partial(check_job, context), at_once=4),
    ]
