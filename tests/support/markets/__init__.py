"""Loopback stand-ins for the markets. Both have the same worker's side, `env` and `payments`."""

from tests.support.markets.mturk import MTurkStandIn
from tests.support.markets.prolific import ProlificStandIn

STAND_INS = {"mturk": MTurkStandIn, "prolific": ProlificStandIn}
