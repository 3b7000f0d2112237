"""The turk service's event handlers and periodic tasks."""

from functools import partial
from typing import Any

from keytrack.domain.events import (
    AssignmentClaimed,
    ExtraGranted,
    JobSettled,
    JobSubmitted,
    PaymentDecided,
    SegmentsReady,
    WorkerBlocked,
    WorkerMessaged,
)
from keytrack.infra.context import Context
from keytrack.infra.events.consumer import Consumer, PeriodicTask
from keytrack_turk.assignments import admit, follow_assignments
from keytrack_turk.blocking import redo_blocked_work
from keytrack_turk.checking import check_job
from keytrack_turk.groups import grant_groups
from keytrack_turk.listings import balance_listings
from keytrack_turk.market_calls import CallScheduler, Markets
from keytrack_turk.messages import send_message
from keytrack_turk.money.extras import book_extra
from keytrack_turk.money.holds import apply_decision, release_old_holds
from keytrack_turk.money.payouts import book_payouts
from keytrack_turk.money.sending import send_payments
from keytrack_turk.opening import open_jobs
from keytrack_turk.quality.appraising import appraise_job


def consumers(context: Context) -> list[Consumer[Any] | PeriodicTask]:
    """Periodic tasks work from the tables alone, so they go on wherever a killed process left off."""
    pause = context.settings.market_poll_seconds
    markets = Markets()
    market_tasks = (balance_listings, follow_assignments, send_payments, grant_groups)
    return [
        Consumer(SegmentsReady, partial(open_jobs, context)),
        Consumer(JobSubmitted, partial(check_job, context), at_once=4),
        Consumer(JobSettled, partial(appraise_job, context)),
        Consumer(AssignmentClaimed, partial(admit, context, markets), at_once=8),
        Consumer(WorkerBlocked, partial(redo_blocked_work, context)),
        Consumer(PaymentDecided, partial(apply_decision, context)),
        Consumer(ExtraGranted, partial(book_extra, context)),
        Consumer(WorkerMessaged, partial(send_message, context, markets), attempts=1),
        PeriodicTask("release_old_holds", partial(release_old_holds, context), pause),
        PeriodicTask("book_payouts", partial(book_payouts, context), pause),
        *(
            PeriodicTask(
                task.__name__,
                partial(task, context, CallScheduler(context, markets)),
                pause,
                markets.aclose,
            )
            for task in market_tasks
        ),
    ]
