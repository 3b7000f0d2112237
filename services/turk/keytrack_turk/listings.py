"""Keeping as many slots on a market as there are free jobs, as far as the budget covers them."""

from datetime import timedelta
from functools import partial

from sqlalchemy import exists, func
from sqlmodel import col, delete, select, update

from keytrack.domain.pay import Terms
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.crowd import Assignment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Listing
from keytrack.infra.db.tables.projects import Project
from keytrack.workflow.budget import read_budget, terms_within
from keytrack.workflow.locks import lock_project
from keytrack.workflow.offers import count_free_jobs
from keytrack_turk.market_calls import CallScheduler, MarketCall, Markets
from keytrack_turk.providers.interface import Offer, Refused

MAX_IDLE_SLOTS = 100  # Each ties up its reserve here, and its reward at the market.
RETRY_REFUSED_AFTER = timedelta(minutes=5)
CHECK_EXPIRY_AFTER = timedelta(minutes=10)
DESCRIPTION = (
    "Draw a box around each object in a short video; a tracker follows it between your boxes. "
    "You need a mouse and a keyboard. Work is checked before it can be submitted, and is never rejected."
)


async def balance_listings(context: Context, scheduler: CallScheduler) -> None:
    calls: dict[str, MarketCall] = {}
    timeout = timedelta(seconds=context.settings.market_patience_seconds)
    async with context.db.read() as session:
        listed = set(
            await session.exec(select(Listing.project_id).where(col(Listing.state).in_(("posting", "open"))))
        )
        for project in (await session.exec(select(Project))).all():
            if not (project.crowd.live or project.id in listed):
                continue
            terms = _terms(project)
            needed = min(await count_free_jobs(session, project.id), MAX_IDLE_SLOTS) if terms else 0
            budget = await read_budget(session, project)
            for listing, idle in budget.idle_slots:
                if listing.state == "posting":
                    if now() - listing.changed_at > timeout:  # Else a replica may still be posting it.
                        calls[f"Looking for {listing.id}"] = partial(_recover, context, listing)
                elif idle and (listing.terms.unlimited != terms or idle > needed or budget.free < 0):
                    calls[f"Withdrawing {listing.id}"] = partial(_withdraw, context, listing)
                    continue
                elif not idle or now() - listing.changed_at > CHECK_EXPIRY_AFTER:
                    calls[f"Watching {listing.id}"] = partial(_close_if_over, context, listing, idle)
                needed -= idle
            if terms and needed > 0 and await terms_within(session, project.id, terms, budget.free):
                # The name is new each time, so that the scheduler does not back off while a shortage lasts.
                calls[f"Adding slots to {project.id} at {now():%T.%f}"] = partial(
                    _add_slots, context, project
                )
    await scheduler.run(calls)


def _terms(project: Project) -> Terms | None:
    crowd = project.crowd
    return crowd.terms(project.rates, on_market=True) if crowd.market and crowd.live else None


async def _add_slots(context: Context, seen: Project, markets: Markets) -> None:
    """Posts listings until there are enough slots. Each is stored, and so reserved, before it is posted."""
    while listing := await _reserve_listing(context, seen, markets):
        await _post(context, listing, seen, markets)


async def _reserve_listing(context: Context, seen: Project, markets: Markets) -> Listing | None:
    """Stores the next listing to post. None if no more is needed, affordable or allowed."""
    try:
        max_slots, error = (await markets.get(seen.crowd.market)).max_slots, None
    except Refused as refusal:
        max_slots, error = 1, str(refusal)
    async with context.db.write() as transaction:
        project = await lock_project(transaction, seen.id)
        terms = _terms(project)
        refused = (col(Listing.project_id) == project.id) & (col(Listing.state) == "refused")
        recent = await transaction.exec(
            select(Listing).where(refused, Listing.changed_at > now() - RETRY_REFUSED_AFTER)
        )
        if (
            terms is None
            or terms != _terms(seen)
            or any(listing.terms.unlimited == terms for listing in recent)
        ):
            return None
        budget = await read_budget(transaction, project)
        if (terms := await terms_within(transaction, project.id, terms, budget.free)) is None:
            return None
        idle = sum(idle for _, idle in budget.idle_slots)
        wanted = min(await count_free_jobs(transaction, project.id), MAX_IDLE_SLOTS) - idle
        slots = min(wanted, max_slots, int(budget.free) // terms.reserve)
        # Where a listing holds many slots, let it fill up rather than scatter small ones beside it.
        if slots < 1 or (max_slots > 1 and idle):
            return None
        await transaction.exec(delete(Listing).where(refused))
        listing = Listing(
            project_id=project.id,
            slots=slots,
            terms=terms,
            state="refused" if error else "posting",
            error=error,
        )
        transaction.add(listing)
        await transaction.commit()
    return None if error else listing


async def _post(context: Context, listing: Listing, project: Project, markets: Markets) -> None:
    offer = Offer(
        id=listing.id,
        project_id=project.id,
        title=f"Box objects in a short video: {project.name}"[:120],
        description=DESCRIPTION,
        url=context.settings.link(f"/work?listing={listing.id}"),
        slots=listing.slots,
        reward_cents=listing.terms.rates.base_cents,
        fee_cents=listing.terms.fee("reward", listing.terms.rates.base_cents),
        currency=listing.terms.rates.currency,
        expected_minutes=project.crowd.expected_minutes,
    )
    try:
        posted = await (await markets.get(listing.terms.market)).post(offer)
    except Refused as refusal:
        await _update_listing(context, listing, state="refused", error=str(refusal))
    else:
        await _update_listing(context, listing, state="open", error=None, **vars(posted))


async def _recover(context: Context, listing: Listing, markets: Markets) -> None:
    """Finds out whether a post of unknown outcome worked.

    It is not repeated, since the terms may have changed.
    """
    posted = await (await markets.get(listing.terms.market)).find(listing.id)
    await _update_listing(
        context, listing, **({"state": "open", **vars(posted)} if posted else {"state": "closed"})
    )


async def _withdraw(context: Context, listing: Listing, markets: Markets) -> None:
    await (await markets.get(listing.terms.market)).withdraw(listing.market_id)
    await _update_listing(context, listing, state="closed")


async def _close_if_over(context: Context, listing: Listing, idle: int, markets: Markets) -> None:
    """Closes the listing if every slot has been settled, or the market has let the rest expire."""
    if idle:
        over = not await (await markets.get(listing.terms.market)).is_open(listing.market_id)
    else:
        settled = select(func.count()).where(
            col(Job.settled),
            exists().where(col(Assignment.id) == Job.entry_id, col(Assignment.listing_id) == listing.id),
        )
        async with context.db.read() as session:
            over = (await session.exec(settled)).one() >= listing.slots
    if over:
        await _update_listing(context, listing, state="closed")


async def _update_listing(context: Context, listing: Listing, **changes: object) -> None:
    """Applies the changes, unless another replica has changed the listing's state since it was read."""
    unchanged = (col(Listing.id) == listing.id) & (col(Listing.state) == listing.state)
    async with context.db.write() as transaction:
        await transaction.exec(update(Listing).where(unchanged).values(changed_at=now(), **changes))
        await transaction.commit()
