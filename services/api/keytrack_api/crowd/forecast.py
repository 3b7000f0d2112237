"""What the rest will cost, going by the jobs that are done."""

from collections.abc import Sequence
from math import floor, sqrt
from statistics import NormalDist, fmean, stdev

from pydantic import Field

from keytrack_api.common import View

_Z = NormalDist().inv_cdf(0.95)


class Forecast(View):
    """Sound if the finished segments are a random sample, as a pilot's are."""

    jobs: int = Field(description="How many finished jobs this rests on.")
    segment_cents: int = Field(description="With fees, and with a share of what gold segments cost.")
    total_cents: int = Field(description="Spent so far, and all unfinished segments.")
    range_cents: tuple[int, int] | None = Field(description="A 90% interval for the total.")
    hourly_cents: int | None = Field(description="What workers earn for their time, failed tests included.")
    covered_segments: int | None = Field(description="Of the unfinished ones, how many the budget covers.")


def forecast(
    costs: Sequence[int],
    recheck_share: float,
    spent: int,
    unfinished: int,
    limit: int | None,
    job_cents: int,
    hourly_cents: int | None,
) -> Forecast | None:
    """Estimates the project's cost, or None before any job is done. Amounts are cents.

    `costs` has the cost of each finished segment. Qualification tests are left out of it, since there is one
    for each worker and not for each segment. Work stops when less than `job_cents` is left.
    """
    if not costs:
        return None
    overhead = 1 / (1 - recheck_share)
    each = fmean(costs) * overhead
    total = spent + each * unfinished
    # Both the mean and the segments still to come are uncertain.
    margin = (
        _Z * stdev(costs) * overhead * sqrt(unfinished**2 / len(costs) + unfinished)
        if len(costs) > 1
        else None
    )
    return Forecast(
        jobs=len(costs),
        segment_cents=round(each),
        total_cents=round(total),
        range_cents=None if margin is None else (max(round(total - margin), spent), round(total + margin)),
        hourly_cents=hourly_cents,
        covered_segments=None
        if limit is None or not each
        else min(max(floor((limit - spent - job_cents) / each) + 1, 0), unfinished),
    )
