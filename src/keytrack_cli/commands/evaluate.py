from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from keytrack.errors import BadInput
from keytrack_cli.annotation_files import From, read_file
from keytrack_cli.output import progress_bars

METHODS = ("auto", "linear")
INTERVALS = (5, 10, 20, 40, 80, 160)
PLOTS = (".png", ".svg", ".pdf")


def evaluate(
    clips: Annotated[
        list[Path],
        typer.Argument(
            metavar="VIDEO TRUTH | FOLDER ...",
            help="Videos, each followed by a file with every box; or folders that hold video.* and gt.txt.",
        ),
    ],
    methods: Annotated[
        list[str] | None,
        Option("--method", metavar="NAME", help=f"Repeat it to compare. By default {' and '.join(METHODS)}."),
    ] = None,
    intervals: Annotated[
        list[int] | None,
        Option(
            "--interval", min=2, max=100_000, help=f"Frames between keys; repeat it. By default {INTERVALS}."
        ),
    ] = None,
    target_error: Annotated[
        float, Option(min=0, max=1, help="The share of frames that may be wrong.")
    ] = 0.05,
    budget: Annotated[
        float | None, Option(min=0, help="Dollars. Also finds the least error they buy.")
    ] = None,
    object_frames: Annotated[int, Option(min=1, help="The job to price: boxes in all.")] = 1_000_000,
    key_price: Annotated[float, Option(min=0, help="Dollars for a key frame.")] = 0.006,
    cpu_price: Annotated[float, Option(min=0, help="Dollars for an hour of one core.")] = 0.085,
    iou: Annotated[
        float, Option(min=0.01, max=1, help="A box under this IoU with the truth is wrong.")
    ] = 0.5,
    frames: Annotated[int | None, Option(min=3, help="Use only so many frames of each video.")] = None,
    plot: Annotated[Path | None, Option(help=f"Draw the curves in this file: {', '.join(PLOTS)}.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    from_: From = None,
) -> None:
    """Find the cheapest method and key-frame interval, from densely labelled video."""
    from rich.console import Console

    from keytrack_tracker.evaluation.clips import clip_of, find_clips
    from keytrack_tracker.evaluation.costs import Prices
    from keytrack_tracker.evaluation.measuring import check, measure_curve
    from keytrack_tracker.evaluation.report import Report

    if plot and plot.suffix.lower() not in PLOTS:
        raise BadInput(f"{plot}: a plot's name must end in {', '.join(PLOTS)}")
    methods, intervals = list(dict.fromkeys(methods or METHODS)), sorted(set(intervals or INTERVALS))
    labelled = [clip_of(video, read_file(truth, from_)[0], frames) for video, truth in find_clips(clips)]
    check(labelled, methods)

    with progress_bars() as progress:
        task = progress.add_task("Tracking", total=len(labelled) * len(methods) * len(intervals))
        curves = [
            measure_curve(labelled, name, intervals, iou, lambda: progress.advance(task)) for name in methods
        ]

    report = Report(curves, Prices(key_price, cpu_price, object_frames), target_error, budget)
    console = Console(highlight=False, width=200)  # a narrow window must not cut a figure short
    if as_json:
        console.print_json(data=report.as_values())
    else:
        console.print(*report.as_text(), sep="\n")
    if plot:
        from keytrack_tracker.evaluation import plots

        plots.plot(report, plot)
