"""What the turk service asks of a provider. Amounts are integer cents, and no vendor's state shows."""

from dataclasses import dataclass
from typing import Literal, Protocol

AssignmentStatus = Literal["working", "handed_in", "gone"]
Group = Literal["qualified", "blocked"]

HOURS_ALLOWED = 6  # From accepting a slot to handing it in.


class Refused(Exception):
    """The provider said no, so nothing took effect. After any other exception the outcome is unknown."""


class Busy(Refused):
    """The provider could not be asked, or asked for patience. That says nothing about the request."""


class UnknownId(Refused):
    """The provider does not know the id that was asked about."""


@dataclass(frozen=True)
class Offer:
    """Paid slots to put on a market."""

    id: str
    project_id: str
    title: str
    description: str
    url: str  # Has a query already. The market adds workerId, hitId and assignmentId to it.
    slots: int
    reward_cents: int
    fee_cents: int  # On one reward.
    currency: str
    expected_minutes: int


@dataclass(frozen=True)
class Posted:
    market_id: str
    # Where the worker's browser hands in: by a form with assignmentId and nonce, or by a visit.
    finish_url: str
    finish_method: Literal["POST", "GET"]


@dataclass(frozen=True)
class RemoteAssignment:
    """One worker in one slot, by the market's ids, as their browser claimed it."""

    market_id: str
    worker: str
    id: str
    nonce: str


@dataclass(frozen=True)
class Transfer:
    id: str
    assignment: RemoteAssignment
    is_reward: bool  # The slot's own reward, paid by approving; otherwise a bonus, sent after the reward.
    cents: int
    note: str
    earlier_bonuses: tuple[int, ...] = ()  # The cents of the bonuses known to be paid on this assignment.


class Provider(Protocol):
    async def status(self, assignment: RemoteAssignment) -> AssignmentStatus:
        """`handed_in` only once the provider confirms every field of the assignment.

        `gone` if it never will.
        """

    def may_repeat(self, transfer: Transfer) -> bool:
        """Whether a second `pay` is sure not to pay twice."""

    async def pay(self, transfer: Transfer) -> bool:
        """One attempt, with no retry inside it. False if it was only queued; `was_paid` then tells."""

    async def was_paid(self, transfer: Transfer) -> bool: ...

    async def grant(self, project_id: str, worker: str, group: Group) -> None:
        """Safe to repeat. Blocked workers are not shown the project's offers."""


class Market(Provider, Protocol):
    max_slots: int  # In one offer.

    async def post(self, offer: Offer) -> Posted:
        """One attempt. If its outcome is unknown, ask `find`."""

    async def find(self, offer_id: str) -> Posted | None:
        """The offer, if workers were ever shown it. Slow: it goes through all that the account has posted."""

    async def is_open(self, market_id: str) -> bool:
        """Whether a slot can still be taken, or is being worked on."""

    async def withdraw(self, market_id: str) -> None:
        """Nobody new can start; work in hand can still be handed in. Safe to repeat."""

    async def admit(self, assignment: RemoteAssignment) -> None:
        """Raises `Refused` if the market can already tell that the claim is false."""

    async def notify(self, assignment: RemoteAssignment, subject: str, text: str) -> None:
        """Sends one message to the assignment's worker, on every call."""
