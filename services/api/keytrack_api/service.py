"""What the gateway does besides answering requests."""

from functools import partial
from typing import Any

from keytrack.context import Context
from keytrack.events.catalogue import MediaLeft
from keytrack.events.consumer import Chore, Consumer
from keytrack_api import housekeeping


def consumers(context: Context) -> list[Consumer[Any] | Chore]:
    return [
        Consumer(MediaLeft, partial(housekeeping.remove_orphaned_media, context)),
        Chore("tidy", partial(housekeeping.tidy, context), housekeeping.PAUSE_SECONDS),
    ]
