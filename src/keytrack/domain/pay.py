"""What a job pays (section 4.4). Money is integer cents, always."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

from pydantic import Field

from keytrack.domain.markets import MarketName
from keytrack.domain.tracks import Id, Value

Cents = Annotated[int, Field(ge=0, le=100_000)]
Donation = Literal["none", "half", "all"]
# A market pays the reward by approving, and the rest as bonuses. A donation is owed to the charity.
Share = Literal["reward", "bonus", "over_cap", "donation", "extra"]


def format_amount(cents: int) -> str:
    """1234 cents as "12.34"."""
    return f"{cents // 100}.{cents % 100:02}"


class Rates(Value):
    currency: str = Field(default="USD", pattern="^[A-Z]{3}$")
    base_cents: Cents = 0
    completion_cents: Cents = Field(default=0, description="Paid with every submission, as in the paper.")
    object_cents: Cents = 0
    label_cents: dict[Id, Cents] = Field(default={}, description="Replaces `object_cents`, by label id.")
    check_cents: Cents = Field(
        default=0, description="For each proposed track that a job begins with, whatever becomes of it."
    )
    paid_objects: int = Field(default=25, ge=1, le=500, description="Pay for more is held for review.")

    @property
    def pays(self) -> bool:
        flat = self.base_cents, self.completion_cents, self.object_cents, self.check_cents
        return any((*flat, *self.label_cents.values()))

    def prices(self, objects: Mapping[str, int]) -> list[int]:
        """The cents for each object, the highest first. `objects` has a count for each label id."""
        labels = Counter(objects).elements()
        return sorted((self.label_cents.get(label, self.object_cents) for label in labels), reverse=True)


class Pay(Value):
    cents: int = Field(description="Owed once the job is accepted.")
    held_cents: int = Field(description="For objects over the cap. Held for review for at most seven days.")
    donatable_cents: int = Field(description="What donating all of it gives.")
    objects: int
    paid_objects: int = Field(description="The cap.")
    currency: str


class Terms(Value):
    """All that decides a job's pay. Fixed when it is leased, or when its slot goes on a market."""

    rates: Rates = Rates()
    market: MarketName | None = None
    fee_permille: int = 0
    charity: str | None = None
    # Of work that was sent back to its worker: the objects that it had, by label. Only more are paid for.
    paid_before: dict[str, int] | None = None
    proposed: int = 0  # The tracks of the proposal that the job began with.

    def for_redo(self, objects: Mapping[str, int]) -> "Terms":
        """The terms on which the same worker improves work that has these objects.

        Only added ones are paid.
        """
        rates = self.rates.model_copy(update={"base_cents": 0, "completion_cents": 0})
        paid_before = dict(Counter(objects) | Counter(self.paid_before))
        return Terms(rates=rates, charity=self.charity if rates.pays else None, paid_before=paid_before)

    def pay_for(self, tracks: Iterable[tuple[str, bool]]) -> Pay:
        """The pay for counted tracks, each given as its label and whether its worker placed a box of it."""
        return self.pay(Counter(label for label, is_own in tracks if is_own or self.paid_before is not None))

    def pay(self, objects: Mapping[str, int]) -> Pay:
        """The pay for this many counted objects of each label id.

        The best-paid ones count as under the cap.
        """
        rates = self.rates
        prices, before = rates.prices(objects), rates.prices(self.paid_before or {})
        added = max(sum(prices) - sum(before), 0)
        under_cap = min(max(sum(prices[: rates.paid_objects]) - sum(before[: rates.paid_objects]), 0), added)
        checks = min(self.proposed, rates.paid_objects)
        cents = rates.base_cents + rates.completion_cents + under_cap + checks * rates.check_cents
        not_donatable = rates.base_cents if self.market else 0  # A market pays its reward to the worker.
        return Pay(
            cents=cents,
            held_cents=added - under_cap + (self.proposed - checks) * rates.check_cents,
            donatable_cents=cents - not_donatable if self.charity else 0,
            objects=len(prices),
            paid_objects=rates.paid_objects,
            currency=rates.currency,
        )

    def shares(self, pay: Pay, donation: Donation) -> dict[Share, int]:
        """The payments that `pay` becomes. Of an odd amount, the worker keeps the extra cent."""
        donated = {"none": 0, "half": pay.donatable_cents // 2, "all": pay.donatable_cents}[donation]
        reward = min(self.rates.base_cents, pay.cents - donated)
        shares: dict[Share, int] = {
            "reward": reward,
            "bonus": pay.cents - donated - reward,
            "over_cap": pay.held_cents,
            "donation": donated,
        }
        return {share: cents for share, cents in shares.items() if cents}

    def fee(self, share: Share, cents: int) -> int:
        """The market's cut of one payment: rounded half up, and at least a cent."""
        if share == "donation" or not (cents and self.fee_permille):
            return 0
        return max((cents * self.fee_permille + 500) // 1000, 1)

    @property
    def least_cost(self) -> int:
        """What a job with no objects costs, fees included."""
        return self._cost(self.rates.completion_cents)

    @property
    def reserve(self) -> int:
        """The most that a job can cost without review, fees included."""
        highest = max([self.rates.object_cents, *self.rates.label_cents.values()])
        return self._cost(
            self.rates.completion_cents + self.rates.paid_objects * (highest + self.rates.check_cents)
        )

    def _cost(self, bonus: int) -> int:
        base = self.rates.base_cents
        return base + self.fee("reward", base) + bonus + self.fee("bonus", bonus)
