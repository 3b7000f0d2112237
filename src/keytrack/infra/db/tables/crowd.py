"""The operator's choices about the crowd, and who came in from a market. Written by the gateway."""

from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, SQLModel

from keytrack.infra.db.columns import id_column, new_id, now, part_of


class Gold(SQLModel, table=True):
    """The truth is the segment's current submission, which is an operator's."""

    __tablename__ = "golds"

    segment_id: str = part_of("segments", primary_key=True)
    project_id: str = part_of("projects")
    practice: bool = False  # Its answer is shown, so it tests nobody.


class PilotSegment(SQLModel, table=True):
    """Published although the rest of its video is not."""

    __tablename__ = "pilot_segments"

    segment_id: str = part_of("segments", primary_key=True)


class Assignment(SQLModel, table=True):
    """A browser's claim to hold one slot of a listing. Other tables refer to it as `entry_id`."""

    __tablename__ = "entries"
    __table_args__ = (UniqueConstraint("listing_id", "assignment"),)

    id: str = id_column()
    listing_id: str = part_of("listings", index=False)
    account_id: str = Field(foreign_key="accounts.id")
    assignment: str
    nonce: str = Field(default_factory=new_id)  # Travels back through the market, to prove the claim.


class Payout(SQLModel, table=True):
    """A fixed list of payments that the operator makes by hand."""

    __tablename__ = "payouts"

    id: str = id_column()
    project_id: str = part_of("projects")
    created_at: datetime = Field(default_factory=now)
    paid_at: datetime | None = None


class PayoutItem(SQLModel, table=True):
    __tablename__ = "payout_items"

    payment_id: str = Field(foreign_key="payments.id", primary_key=True)  # So it is in one payout only.
    payout_id: str = part_of("payouts")
