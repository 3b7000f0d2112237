"""Payments change only here, and the ledger with them."""

from collections import Counter

from sqlmodel import col, select, update

from keytrack.db.columns import now
from keytrack.db.database import Transaction
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.money import LedgerEntry, LedgerEvent, Payment, PaymentState
from keytrack.db.tables.work import IS_OWN_WORK, Submission, SubmittedTrack, TrackRow
from keytrack.pay import Share


async def book_pay(transaction: Transaction, job: Job) -> None:
    terms = job.terms
    if not terms.rates.pays:
        return
    segment = await transaction.get_one(Segment, job.segment_id)
    submission = await transaction.get_one(Submission, job.submission_id)
    untouched = select(TrackRow.id).where(TrackRow.job_id == job.id, ~IS_OWN_WORK)
    tracks = await transaction.exec(
        select(col(SubmittedTrack.track)).where(
            SubmittedTrack.submission_id == submission.id, col(SubmittedTrack.id).not_in(untouched)
        )
    )
    pay = terms.pay(Counter(track.label for track in tracks if job.scope.counts_track(track, segment.frames)))
    for share, cents in terms.shares(pay, submission.donation).items():
        await book(transaction, job, share, cents, held=share == "over_cap")


async def book(transaction: Transaction, job: Job, share: Share, cents: int, *, held: bool) -> Payment:
    terms = job.terms
    payment = Payment(
        id=f"{job.id}-{share}",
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
    """Whether the payment was still as it had been read, and so has moved. `payment` follows."""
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
    transaction.hint(payment.id)
    return True


def _record(transaction: Transaction, payment: Payment, event: LedgerEvent) -> None:
    transaction.add(
        LedgerEntry(
            payment_id=payment.id,
            event=event,
            project_id=payment.project_id,
            cents=payment.cents,
            fee_cents=payment.fee_cents,
        )
    )
