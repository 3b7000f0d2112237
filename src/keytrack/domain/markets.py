"""What differs between crowd markets, apart from how they are called."""

from dataclasses import dataclass
from typing import Literal

MarketName = Literal["mturk", "prolific"]


@dataclass(frozen=True)
class MarketTraits:
    fee_permille: int
    academic_fee_permille: int
    # Whether the market says who holds an assignment before it is handed in. If not, a claim may be false
    # or given up, and keytrack cannot tell.
    names_holders: bool


MARKETS: dict[MarketName, MarketTraits] = {
    "mturk": MarketTraits(fee_permille=200, academic_fee_permille=200, names_holders=False),
    "prolific": MarketTraits(fee_permille=428, academic_fee_permille=333, names_holders=True),
}
