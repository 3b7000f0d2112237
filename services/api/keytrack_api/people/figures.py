"""Each person's pace and quality over a range of dates."""

from datetime import date, datetime, time, timedelta, timezone
from typing import Annotated, Self

from fastapi import APIRouter, Query, Response
from pydantic import Field, model_validator
from sqlmodel import col, select

from keytrack.domain.tracks import Id, Value
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Role
from keytrack.infra.db.tables.projects import Project
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.csv_files import csv_reply
from keytrack_api.files import binary
from keytrack_api.people.tallies import Tally, daily_tallies

router = APIRouter(prefix="/projects/{project_id}/figures", tags=["people"], dependencies=OPERATORS_ONLY)

Day = Annotated[date, Field(ge=date(1970, 1, 1), le=date(9000, 1, 1))]


class Dates(Value):
    since: Day | None = Field(default=None, description="The first day, as YYYY-MM-DD.")
    until: Day | None = Field(default=None, description="The last day, which is included.")
    utc_offset: int = Field(default=0, ge=-840, le=840, description="Of your days, in minutes east of UTC.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("the first day comes after the last")
        return self


class CsvOptions(Dates):
    daily: bool = Field(default=False, description="A row for each person and day.")


class Figures(View):
    """A rate or a share is null where there is nothing to divide by."""

    segments: int = Field(description="Submitted, gold included. Doing one again adds only its time.")
    boxes: int = Field(description="On all frames of those segments, whether placed, tracked or proposed.")
    hours: float = Field(description="Jobs that were given up included, and corrections not.")
    boxes_per_hour: float | None
    segments_per_hour: float | None
    sent_back: int = Field(description="Of those segments, at any time since.")
    sent_back_share: float | None = Field(description="Of the segments that were not gold.")
    corrections: int = Field(description="That a member made to finished segments.")
    gold_attempts: int
    gold_passed: int
    gold_score: float | None = Field(description="The mean of the attempts, from 0 to 1.")

    @classmethod
    def of(cls, tally: Tally) -> Self:
        def ratio(part: float, whole: float, digits: int) -> float | None:
            return round(part / whole, digits) if whole else None

        hours = tally.seconds / 3600
        return cls(
            **vars(tally),
            hours=round(hours, 4),
            boxes_per_hour=ratio(tally.boxes, hours, 1),
            segments_per_hour=ratio(tally.segments, hours, 2),
            sent_back_share=ratio(tally.sent_back, tally.real_segments, 4),
            gold_score=ratio(tally.gold_scores, tally.gold_attempts, 4),
        )


_EXAMPLE = Figures.of(Tally(14, 21_000, 5400, 12, 1, 0, 2, 2, 1.92)).model_dump()


class PersonFigures(View):
    model_config = example(
        id="6d0f3b82c97a41e5", name="Worker 1", role="worker", total=_EXAMPLE, days={"2027-01-01": _EXAMPLE}
    )

    id: str
    name: str
    role: Role
    total: Figures
    days: dict[str, Figures] = Field(description="By date, in order, for the days on which they worked.")


@router.get("")
async def show_figures(context: Ctx, project_id: Id, dates: Annotated[Dates, Query()]) -> list[PersonFigures]:
    """Everyone who worked on the project in those days, by name. Practice and imports do not count."""
    zone = timezone(timedelta(minutes=dates.utc_offset))
    start = datetime.combine(dates.since, time(), zone) if dates.since else None
    stop = datetime.combine(dates.until + timedelta(days=1), time(), zone) if dates.until else None
    people = select(Account).where((col(Account.project_id) == project_id) | (col(Account.role) != "worker"))
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        tallies = await daily_tallies(session, project_id, start, stop, zone)
        accounts = [account for account in await session.exec(people) if account.id in tallies]
    return [
        PersonFigures(
            **dict(account),
            total=Figures.of(sum(tallies[account.id].values(), Tally())),
            days={str(day): Figures.of(tally) for day, tally in sorted(tallies[account.id].items())},
        )
        for account in sorted(accounts, key=lambda account: account.name.casefold())
    ]


@router.get("/csv", response_class=Response, responses={200: binary("text/csv")})
async def download_figures(context: Ctx, project_id: Id, options: Annotated[CsvOptions, Query()]) -> Response:
    """The same figures, with a row for each person."""
    people = await show_figures(context, project_id, options)
    if options.daily:
        rows = [(one, [day], figures) for one in people for day, figures in one.days.items()]
    else:
        rows = [(one, [], one.total) for one in people]
    return csv_reply(
        "figures.csv",
        ["name", "role", *["day"] * options.daily, *Figures.model_fields],
        ([one.name, one.role, *day, *figures.model_dump().values()] for one, day, figures in rows),
    )
