"""Publishing segments to workers, and showing progress."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from keytrack_cli.output import align_rows, format_money, pluralize
from keytrack_cli.remote import Remote, in_project

if TYPE_CHECKING:
    from keytrack.client.models import CrowdStatus

Videos = Annotated[list[str] | None, typer.Argument(metavar="VIDEO", help="By default, all of them.")]
WithoutGold = Annotated[bool, typer.Option("--without-gold", help="Let workers in untested.")]


@in_project
def status(remote: Remote) -> None:
    """Progress, money, and the forecast of cost and finish."""
    _show(remote, remote.client.show_crowd(remote.project.id))


@in_project
def pilot(
    remote: Remote,
    video: Annotated[str | None, typer.Argument(metavar="VIDEO", help="By default, any.")] = None,
    segments: Annotated[int, typer.Option(help="How many to draw at random.")] = 20,
    without_gold: WithoutGold = False,
) -> None:
    """Offer a random few segments, to learn what the rest will cost."""
    _change(remote, [video] if video else None, action="pilot", segments=segments, without_gold=without_gold)


@in_project
def publish(remote: Remote, videos: Videos = None, without_gold: WithoutGold = False) -> None:
    """Offer segments to workers, within the budget."""
    _change(remote, videos, action="publish", without_gold=without_gold)


@in_project
def pause(remote: Remote, videos: Videos = None) -> None:
    """Stop handing out work for now. Work in hand can be finished."""
    _change(remote, videos, action="pause")


@in_project
def resume(remote: Remote, videos: Videos = None) -> None:
    """Go on after a pause."""
    _change(remote, videos, action="resume")


@in_project
def withdraw(remote: Remote, videos: Videos = None) -> None:
    """Take segments off offer. Work in hand can be finished."""
    _change(remote, videos, action="withdraw")


def _change(remote: Remote, names: list[str] | None, **wanted: Any) -> None:
    from keytrack.client.models import Publication

    for video_id in [remote.video(name).id for name in names] if names else [None]:
        crowd = remote.client.change_publication(remote.project.id, Publication(video_id=video_id, **wanted))
    _show(remote, crowd)


def _show(remote: Remote, crowd: "CrowdStatus") -> None:
    def amounts(**cents: int | None) -> str:
        return ", ".join(
            f"{format_money(some, crowd.currency)} {what}" for what, some in cents.items() if some
        )

    states, totals, forecast = (
        Counter(video.state for video in remote.videos),
        crowd.totals,
        crowd.forecast if remote.project.paid else None,
    )
    spent = amounts(
        owed=totals.owed_cents + totals.charity_owed_cents,
        paid=totals.paid_cents + totals.donated_cents - totals.charity_owed_cents,
        held=totals.held_cents,
        fees=totals.fee_cents,
        reserved=crowd.reserved_cents,
    )
    rows: list[tuple[str, object]] = [
        ("Project", remote.project.name + " (paused)" * crowd.paused),
        ("Videos", ", ".join(f"{number:,} {state}" for state, number in states.items()) or "none"),
        ("Finished", f"{crowd.finished:,} of {crowd.segments:,} segments"),
        ("Work", f"{crowd.on_offer:,} on offer, {crowd.in_work:,} in hand"),
        ("Last 24 h", crowd.finished_last_day and f"{crowd.finished_last_day:,} finished by workers"),
        ("Gold", str(crowd.gold_segments)),
        ("On market", crowd.market_slots),
        ("Money", spent),
        ("Of it donated", totals.donated_cents and format_money(totals.donated_cents, crowd.currency)),
        ("Budget left", None if crowd.free_cents is None else format_money(crowd.free_cents, crowd.currency)),
    ]
    if forecast:
        rows += [
            ("A segment", format_money(forecast.segment_cents, crowd.currency)),
            ("Hourly pay", forecast.hourly_cents and format_money(forecast.hourly_cents, crowd.currency)),
        ]
    if forecast and crowd.finished < crowd.segments:
        total = format_money(forecast.total_cents, crowd.currency)
        rows += [
            ("Forecast", f"{total} in all, from {pluralize(forecast.jobs, 'job')}"),
            (
                "90% range",
                " to ".join(format_money(cents, crowd.currency) for cents in forecast.range_cents or ()),
            ),
        ]
        if forecast.covered_segments is not None:
            rows.append(("Budget covers", f"{forecast.covered_segments:,} of the unfinished segments"))
    rows += [("Finish", crowd.finish_at), *(("Held up", obstacle) for obstacle in crowd.obstacles)]
    rows += [("Note", warning) for warning in crowd.warnings]
    remote.print_result({**dict(crowd), "videos": states}, *align_rows(row for row in rows if row[1]))
