"""What the tracker service listens to."""

from typing import Any

from keytrack.infra.context import Context
from keytrack.infra.events.consumer import Consumer
from keytrack_tracker.export import handler as export
from keytrack_tracker.imports import handler as imports
from keytrack_tracker.ingest import handler as ingest
from keytrack_tracker.paths import handler as paths


def consumers(context: Context) -> list[Consumer[Any]]:
    return [
        ingest.consumer(context),
        paths.consumer(context),
        export.consumer(context),
        imports.consumer(context),
    ]
