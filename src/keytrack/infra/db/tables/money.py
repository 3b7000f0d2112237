"""What is offered, owed and paid. Written by the turk service."""

from datetime import datetime
from typing import Literal

from sqlalchemy import BigInteger, Index, String
from sqlmodel import Field, SQLModel

from keytrack.domain.events import Decision
from keytrack.domain.pay import Share, Terms
from keytrack.infra.db.columns import id_column, json_column, now, part_of

# `sending` is written before the provider is called. `queued`: the provider has taken it, and will pay later.
# `unknown`: the call's outcome cannot be found out.
PaymentState = Literal["held", "due", "sending", "queued", "unknown", "paid", "declined"]
LedgerEvent = Literal["owed", "held", "released", "declined", "paid"]

# What the operator may decide: from which state, to which.
DECISIONS: dict[Decision, tuple[PaymentState, PaymentState]] = {
    "release": ("held", "due"),
    "decline": ("held", "declined"),
    "was_paid": ("unknown", "paid"),
    "send_again": ("unknown", "due"),
}


class Listing(SQLModel, table=True):
    """Paid slots on a market: a HIT, or a study. A slot gets its segment when it is leased."""

    __tablename__ = "listings"
    __table_args__ = (Index(None, "project_id", "state"),)

    id: str = id_column()
    project_id: str = part_of("projects", index=False)
    state: Literal["posting", "open", "closed", "refused"] = Field(default="posting", sa_type=String)
    slots: int
    terms: Terms = json_column(Terms)
    market_id: str = ""
    finish_url: str = ""
    finish_method: Literal["POST", "GET"] = Field(default="GET", sa_type=String)
    error: str | None = None
    changed_at: datetime = Field(default_factory=now)


class Admission(SQLModel, table=True):
    """Whether the market confirmed the claim to an assignment."""

    __tablename__ = "admissions"

    entry_id: str = part_of("entries", primary_key=True)
    refusal: str | None = None


class Payment(SQLModel, table=True):
    __tablename__ = "payments"
    __table_args__ = (Index(None, "project_id", "state"), Index(None, "state"))

    id: str = Field(primary_key=True)  # Made of the job and the share, so neither is ever booked twice.
    project_id: str = Field(foreign_key="projects.id")
    job_id: str = Field(foreign_key="jobs.id", index=True)
    account_id: str = Field(foreign_key="accounts.id", index=True)
    share: Share = Field(sa_type=String)
    provider: Literal["direct", "mturk", "prolific"] = Field(sa_type=String)
    charity: str | None = None  # The payee of a donation.
    cents: int = Field(sa_type=BigInteger)
    fee_cents: int = Field(sa_type=BigInteger)
    state: PaymentState = Field(sa_type=String)
    attempts: int = 0
    error: str | None = None
    created_at: datetime = Field(default_factory=now)
    changed_at: datetime = Field(default_factory=now)


def payment_id_of(job_id: str, share: Share, key: str = "") -> str:
    """`key` tells a job's extra payments apart."""
    return f"{job_id}-{share}" + f"-{key}" * bool(key)


class LedgerEntry(SQLModel, table=True):
    """Only ever added. Each thing happens to a payment at most once."""

    __tablename__ = "ledger"
    __table_args__ = (Index(None, "project_id", "at"),)

    payment_id: str = Field(foreign_key="payments.id", primary_key=True)
    event: LedgerEvent = Field(sa_type=String, primary_key=True)
    project_id: str = Field(foreign_key="projects.id")
    cents: int = Field(sa_type=BigInteger)
    fee_cents: int = Field(sa_type=BigInteger)
    at: datetime = Field(default_factory=now)
