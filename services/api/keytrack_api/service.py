"""What the gateway does besides answering requests."""

from functools import partial
from typing import Any

from keytrack.domain.events import ImportRead, MediaCleanupDue
from keytrack.infra.context import Context
from keytrack.infra.events.consumer import Consumer, PeriodicTask
from keytrack.workflow.imports.applying import apply_import
from keytrack_api import housekeeping


def consumers(context: Context) -> list[Consumer[Any] | PeriodicTask]:
    return [
        Consumer(MediaCleanupDue, partial(housekeeping.delete_unowned_media, context)),
        Consumer(ImportRead, partial(apply_import, context)),
        PeriodicTask("clean_up", partial(housekeeping.clean_up, context), housekeeping.PAUSE_SECONDS),
    ]
