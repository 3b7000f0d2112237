"""What a job pays (section 4.4). Money is integer cents, always."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

from pydantic import Field

from keytrack.domain.currencies import least_amount
from keytrack.domain.markets import MarketName
from keytrack.domain.tracks import Id, Value

Cents = Annotated[int, Field(ge=0, le=100_000)]
Donation = Literal["none", "half", "all"]
# A market pays the reward by approving, and the rest as bonuses. A donation is owed to the charity.
Share = Literal["reward", "bonus", "over_cap", "donation", "extra"]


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
    def amounts(self) -> tuple[int, ...]:
        flat = self.base_cents, self.completion_cents, self.object_cents, self.check_cents
        return (*flat, *self.label_cents.values())

    @property
    def pays(self) -> bool:
        return any(self.amounts)

    def prices(self, objects: Mapping[str, int]) -> list[int]:
        """The cents for each object, the highest first. `objects` has a count for each label id."""
        labels = Counter(objects).elements()
        return sorted((self.label_cents.get(label, self.object_cents) for label in labels), reverse=True)


class Pay(Value):
    cents: int = Field(description="Owed once the job is accepted.")
    held_cents: int = Field(description="Over the cap or `most_cents`. Held for at most seven days.")
    donatable_cents: int = Field(description="What donating all of it gives.")
    half_cents: int = Field(description="What donating half of it gives. The worker keeps an odd coin.")
    most_cents: int | None = Field(description="The most that the budget is sure to cover, if it is low.")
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
    most_cents: int | None = None  # Set if the budget did not cover the full reserve. More pay is held.

    def within(self, cents: float) -> "Terms":
        """These terms, limited if need be so that their reserve is at most `cents`, from `least_cost` up."""
        if self.reserve <= cents:
            return self
        limits = range(self.rates.base_cents, self.reserve + 1, least_amount(self.rates.currency))
        fitting = bisect_right(limits, cents, key=self.cost)
        return self.model_copy(update={"most_cents": limits[fitting - 1]})

    @property
    def unlimited(self) -> "Terms":
        return self.model_copy(update={"most_cents": None})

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
        owed = self._limited(cents)
        not_donatable = rates.base_cents if self.market else 0  # A market pays its reward to the worker.
        donatable, coin = owed - not_donatable if self.charity else 0, least_amount(rates.currency)
        return Pay(
            cents=owed,
            held_cents=cents - owed + added - under_cap + (self.proposed - checks) * rates.check_cents,
            donatable_cents=donatable,
            half_cents=donatable // (2 * coin) * coin,
            most_cents=self.most_cents,
            objects=len(prices),
            paid_objects=rates.paid_objects,
            currency=rates.currency,
        )

    def shares(self, pay: Pay, donation: Donation) -> dict[Share, int]:
        """The payments that `pay` becomes."""
        donated = {"none": 0, "half": pay.half_cents, "all": pay.donatable_cents}[donation]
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
        return self.cost(self.rates.base_cents + self.rates.completion_cents)

    @property
    def reserve(self) -> int:
        """The most that a job can cost without review, fees included."""
        rates = self.rates
        highest = max([rates.object_cents, *rates.label_cents.values()]) + rates.check_cents
        return self.cost(
            self._limited(rates.base_cents + rates.completion_cents + rates.paid_objects * highest)
        )

    def cost(self, cents: int) -> int:
        """What a job that pays this much costs, fees included."""
        base = self.rates.base_cents
        return cents + self.fee("reward", base) + self.fee("bonus", cents - base)

    def _limited(self, cents: int) -> int:
        return cents if self.most_cents is None else min(cents, self.most_cents)
