"""The outcome of an evaluation, as tables and as plain values."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table

from keytrack_tracker.evaluation.costs import Curve, Point, Prices, cheapest, modelled_hours, most_accurate


@dataclass(frozen=True)
class Report:
    curves: Sequence[Curve]
    prices: Prices
    target_error: float
    budget: float | None

    @property
    def for_target(self) -> list[Point]:
        return cheapest(self.curves, self.prices, self.target_error)

    @property
    def for_budget(self) -> list[Point]:
        return [] if self.budget is None else most_accurate(self.curves, self.prices, self.budget)

    @property
    def target(self) -> str:
        return f"{100 * self.target_error:g}% error"

    def as_values(self) -> dict[str, Any]:
        def priced(points: Sequence[Point]) -> list[dict[str, Any]]:
            amounts = {"people": self.prices.people, "cpu": self.prices.cpu, "total": self.prices.total}
            return [asdict(p) | {f"{name}_dollars": of(p) for name, of in amounts.items()} for p in points]

        return {
            "prices": asdict(self.prices),
            "target_error": self.target_error,
            "budget": self.budget,
            "modelled_hours": modelled_hours(self.prices.object_frames),
            "measured": priced([point for curve in self.curves for point in curve]),
            "for_target": priced(self.for_target),
            "for_budget": priced(self.for_budget),
        }

    def as_text(self) -> Iterator[RenderableType]:
        prices = self.prices
        yield (
            f"Dollars for {prices.object_frames:,} object-frames, at ${prices.key_frame:g} a key frame and "
            f"${prices.cpu_hour:g} a CPU hour.\nA key frame on every frame would cost "
            f"{dollars(prices.object_frames * prices.key_frame)}."
        )
        yield self._table(*self.curves)
        yield from self._choice(f"Cheapest for {self.target}", self.for_target, "shorter")
        if self.budget is not None:
            yield from self._choice(f"Least error for {dollars(self.budget)}", self.for_budget, "longer")
        hours = modelled_hours(prices.object_frames).items()
        ways = " or ".join(f"{amount:,.1f} {way.replace('_', ' ')}" for way, amount in hours)
        yield f"A person's hours in the editor: {ways}. They are modelled, on other video."

    def _choice(self, question: str, points: Sequence[Point], remedy: str) -> Iterator[RenderableType]:
        if points:
            yield f"{question}: {points[0].method}, with a key frame every {points[0].interval} frames."
            yield self._table(points)
        if left_out := sorted({curve[0].method for curve in self.curves} - {p.method for p in points}):
            yield f"{question}: out of reach for {', '.join(left_out)}. Try a {remedy} --interval.\n"

    def _table(self, *sections: Sequence[Point]) -> Table:
        headings = ("interval", "keys/1000", "error", "CPU ms", "people", "CPU", "total")
        columns = (Column(heading, justify="right") for heading in headings)
        table = Table("method", *columns, box=box.SIMPLE, padding=(0, 0, 0, 1), pad_edge=False)
        for points in sections:
            for point in points:
                figures = f"{1000 * point.keys:.1f}", f"{point.error:.1%}", f"{1000 * point.cpu_seconds:.2f}"
                costs = self.prices.people(point), self.prices.cpu(point), self.prices.total(point)
                table.add_row(point.method, str(point.interval), *figures, *map(dollars, costs))
            table.add_section()
        return table


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"
