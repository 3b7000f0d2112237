"""How a project hires, tests and pays its workers."""

from pydantic import Field

from keytrack.domain.grading import GradeRules
from keytrack.domain.markets import MARKETS, MarketName
from keytrack.domain.pay import Rates, Terms
from keytrack.domain.tracks import Value


class Crowd(Value):
    budget_cents: int | None = Field(
        default=None, ge=0, le=10**12, description="For pay and fees. Paid work cannot be published without."
    )
    market: MarketName | None = Field(default=None, description="Invitations work with or without one.")
    live: bool = Field(default=False, description="Nothing goes on the market until this is set.")
    academic: bool = Field(default=False, description="Prolific's lower fee applies.")
    expected_minutes: int = Field(default=10, ge=1, le=360, description="For one job, as the market is told.")
    charity: str | None = Field(
        default=None,
        min_length=1,
        max_length=200,
        pattern=r"^[^\x00-\x1f]*$",
        description="Once one is named, workers may donate to it.",
    )
    recheck_share: float = Field(
        default=0.1, ge=0, le=0.5, description="Of a qualified worker's jobs, how many are hidden gold."
    )
    redo_omissions: bool = Field(
        default=True,
        description="Have a segment done once more if it lacks an object that its neighbour has.",
    )
    grading: GradeRules = GradeRules()

    def terms(self, rates: Rates, *, on_market: bool) -> Terms:
        market = self.market if on_market else None
        fee = 0
        if market:
            fee = MARKETS[market].academic_fee_permille if self.academic else MARKETS[market].fee_permille
        return Terms(
            rates=rates, market=market, fee_permille=fee, charity=self.charity if rates.pays else None
        )
