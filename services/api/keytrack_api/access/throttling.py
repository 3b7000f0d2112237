"""Rate limits by client address, for the routes that need no token. Each gateway process counts alone."""

from typing import Any

from fastapi import Depends, Request
from limits import RateLimitItemPerMinute
from limits.strategies import RateLimiter

from keytrack.errors import TooMany


def _per_minute(kind: str, calls: int) -> list[Any]:
    limit = RateLimitItemPerMinute(calls)

    async def count(request: Request) -> None:
        limiter: RateLimiter = request.app.state.limiter
        if not limiter.hit(limit, kind, request.client.host if request.client else ""):
            raise TooMany("Too many attempts from this address. Try again in a minute.")

    return [Depends(count)]


SIGN_INS = _per_minute("sign-in", 20)
# A whole office, or a whole provider's customers, may share one address.
JOINS = _per_minute("join", 120)
CLAIMS = _per_minute("claim", 600)
