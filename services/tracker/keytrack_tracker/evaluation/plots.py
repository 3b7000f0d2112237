"""Error against key frames and against dollars, and what the target error costs with each method."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from keytrack.files.atomic import atomic_write
from keytrack_tracker.evaluation.report import Report, dollars

MARKERS = "osD^vP"  # so that the curves can be told apart without colour


def plot(report: Report, path: Path) -> None:
    figure = Figure(figsize=(10, 6.5), dpi=120, layout="constrained")
    panels = figure.subplot_mosaic([["keys", "dollars"], ["target", "target"]], height_ratios=(5, 2))
    for place, curve in enumerate(report.curves):
        errors, style = [point.error for point in curve], f"-{MARKERS[place % len(MARKERS)]}"
        panels["keys"].plot([1000 * point.keys for point in curve], errors, style, label=curve[0].method)
        panels["dollars"].plot([report.prices.total(point) for point in curve], errors, style)
    job = f"{report.prices.object_frames:,} object-frames"
    _label_axes(panels["keys"], "key frames per 1000 object-frames", report.target_error)
    _label_axes(panels["dollars"], f"dollars for {job}, people and CPU", report.target_error)
    panels["keys"].legend(frameon=False)
    if report.budget is not None:
        panels["dollars"].axvline(report.budget, color="grey", linestyle=":")
    _bars(panels["target"], report)
    panels["target"].set_xlabel(f"dollars for {job} at {report.target}")
    for panel in panels.values():
        panel.spines[["top", "right"]].set_visible(False)
    with atomic_write(path) as out:
        figure.savefig(out, format=path.suffix[1:].lower())


def _label_axes(panel: Axes, across: str, target_error: float) -> None:
    panel.axhline(target_error, color="grey", linestyle=":")
    panel.set(xlabel=across, ylabel="frames wrong", ylim=(0, None))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    if panel.dataLim.xmin > 0:  # a cost of 0 does not fit on a log scale
        panel.set_xscale("log")
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.xaxis.set_major_formatter("{x:,g}")
        panel.xaxis.set_minor_formatter(NullFormatter())
    panel.grid(alpha=0.25)


def _bars(panel: Axes, report: Report) -> None:
    points, prices = report.for_target[::-1], report.prices
    if not points:
        panel.text(0.5, 0.5, f"No method reached {report.target}.", ha="center")
        return
    methods, people = [point.method for point in points], [prices.people(point) for point in points]
    panel.barh(methods, people, color="lightsteelblue", label="people")
    ends = panel.barh(
        methods, [prices.cpu(point) for point in points], left=people, color="black", label="CPU"
    )
    labels = [f"{dollars(prices.total(point))}, a key every {point.interval}" for point in points]
    panel.bar_label(ends, labels, padding=4, parse_math=False)
    panel.set_xlim(0, 1.3 * prices.total(points[0]) or 1)
    panel.legend(frameon=False, loc="upper right", ncols=2)
