"""Payments change only here, and the ledger with them."""

from collections.abc import Collection

from sqlmodel import col, insert, select, update

from keytrack.domain.pay import Share
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import LedgerEntry, LedgerEvent, Payment, PaymentState, payment_id_of
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.work import IS_OWN_WORK, Submission, SubmittedTrack, TrackRow
from keytrack.workflow.budget import read_budget

OVER_BUDGET = "This is released as soon as the budget covers it, within seven days of its booking."
NOT_COVERED = (
    "The budget did not cover this when it was booked. After seven days it is released as far as the budget "
    "covers it then, and the rest is declined."
)


async def book_pay(transaction: Transaction, job: Job) -> None:
    """Adds a payment for each share of what the job has earned."""
    terms = job.terms
    if not terms.rates.pays:
        return
    segment = await transaction.get_one(Segment, job.segment_id)
    submission = await transaction.get_one(Submission, job.submission_id)
    is_own = col(SubmittedTrack.id).in_(select(TrackRow.id).where(TrackRow.job_id == job.id, IS_OWN_WORK))
    tracks = await transaction.exec(
        select(col(SubmittedTrack.track), is_own).where(SubmittedTrack.submission_id == submission.id)
    )
    objects = [(t.label, own) for t, own in tracks if job.scope.includes_track(t, segment.frames)]
    shares = terms.shares(terms.pay_for(objects), submission.donation)
    booked = {
        share: await book(transaction, job, share, cents, held=share == "over_cap")
        for share, cents in shares.items()
    }
    held = booked.get("over_cap")
    if held and not terms.unlimited.pay_for(objects).held_cents:  # Only the budget was in its way.
        held.error = OVER_BUDGET
    elif held:
        budget = await read_budget(transaction, await transaction.get_one(Project, job.project_id))
        held.error = NOT_COVERED if budget.free < 0 else None


async def book(
    transaction: Transaction, job: Job, share: Share, cents: int, *, held: bool, key: str = ""
) -> Payment:
    terms = job.terms
    payment = Payment(
        id=payment_id_of(job.id, share, key),
        project_id=job.project_id,
        job_id=job.id,
        account_id=str(job.holder_id),
        share=share,
        provider="direct" if share == "donation" else terms.market or "direct",
        charity=terms.charity if share == "donation" else None,
        cents=cents,
        fee_cents=terms.fee(share, cents),
        state="held" if held else "due",
    )
    transaction.add(payment)
    await transaction.flush()
    _record(transaction, payment, "held" if held else "owed")
    return payment


async def move_payment(
    transaction: Transaction, payment: Payment, state: PaymentState, error: str | None = None
) -> bool:
    """Changes the payment's state, in the database and in `payment`.

    False if it had changed since it was read.
    """
    unchanged = (
        col(Payment.id) == payment.id,
        col(Payment.state) == payment.state,
        col(Payment.attempts) == payment.attempts,
    )
    changes = {
        "state": state,
        "error": error,
        "attempts": payment.attempts + (state == "sending"),
        "changed_at": now(),
    }
    statement = update(Payment).where(*unchanged).values(changes).execution_options(synchronize_session=False)
    if not (await transaction.exec(statement)).rowcount:
        return False
    if state in ("paid", "declined"):
        _record(transaction, payment, state)
    elif (payment.state, state) == ("held", "due"):
        _record(transaction, payment, "released")
    payment.sqlmodel_update(changes)
    transaction.notify(payment.id)
    return True


async def move_to_paid(transaction: Transaction, payment_ids: Collection[str]) -> None:
    """Marks as paid those of the payments that are still due."""
    connection, moment = await transaction.connection(), now()
    moved = await connection.execute(
        update(Payment)
        .where(col(Payment.id).in_(payment_ids), col(Payment.state) == "due")
        .values(state="paid", changed_at=moment)
        .returning(col(Payment.id), col(Payment.project_id), col(Payment.cents), col(Payment.fee_cents))
    )
    names = ("payment_id", "project_id", "cents", "fee_cents")
    if lines := [dict(zip(names, row, strict=True), event="paid", at=moment) for row in moved]:
        await connection.execute(insert(LedgerEntry), lines)


def decline_part(transaction: Transaction, payment: Payment, kept_cents: int, kept_fee: int) -> None:
    """Lowers a held payment that the caller has locked, and records the difference as declined."""
    _record(transaction, payment, "declined", less=(kept_cents, kept_fee))
    payment.cents, payment.fee_cents = kept_cents, kept_fee


def _record(
    transaction: Transaction, payment: Payment, event: LedgerEvent, less: tuple[int, int] = (0, 0)
) -> None:
    transaction.add(
        LedgerEntry(
            payment_id=payment.id,
            event=event,
            project_id=payment.project_id,
            cents=payment.cents - less[0],
            fee_cents=payment.fee_cents - less[1],
        )
    )
