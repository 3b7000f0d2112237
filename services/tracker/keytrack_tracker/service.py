"""What the tracker service listens to."""

from typing import Any

from keytrack.errors import NO_MODELS, BadInput
from keytrack.infra.context import Context
from keytrack.infra.events.consumer import Consumer, PeriodicTask
from keytrack_tracker.export import handler as export
from keytrack_tracker.export import summaries
from keytrack_tracker.imports import handler as imports
from keytrack_tracker.ingest import handler as ingest
from keytrack_tracker.paths import handler as paths
from keytrack_tracker.proposals import models
from keytrack_tracker.proposing import imported, learner, proposer
from keytrack_tracker.proposing.runner import Runner


def consumers(context: Context) -> list[Consumer[Any] | PeriodicTask]:
    wanted, found = context.settings.models, list[Consumer[Any] | PeriodicTask]()
    if wanted == "only" and context.settings.broker_url is None:
        raise BadInput("KEYTRACK_MODELS=only is for `keytrack run tracker`, beside another tracker.")
    if wanted == "only" and not models.is_installed():
        raise BadInput(NO_MODELS)
    if wanted != "only":
        found += [handler.consumer(context) for handler in (ingest, paths, export, imports, imported)]
        found += [summaries.consumer(context), summaries.watcher(context)]
    if wanted != "off" and models.is_installed():
        runner = Runner(context)
        found += [proposer.consumer(runner), learner.consumer(runner), runner.heartbeat()]
    return found
