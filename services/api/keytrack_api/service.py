"""What the gateway does besides answering requests."""

from functools import partial
from typing import Any

from keytrack.domain.events import ImportRead, MediaLeft
from keytrack.infra.context import Context
from keytrack.infra.events.consumer import Chore, Consumer
from keytrack_api import housekeeping
from keytrack_api.imports.filing import file_import


def consumers(context: Context) -> list[Consumer[Any] | Chore]:
    return [
        Consumer(MediaLeft, partial(housekeeping.remove_orphaned_media, context)),
        Consumer(ImportRead, partial(file_import, context)),
        Chore("tidy", partial(housekeeping.tidy, context), housekeeping.PAUSE_SECONDS),
    ]
