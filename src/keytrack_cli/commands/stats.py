"""`keytrack stats` and `keytrack relabel`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.output import align_rows, pluralize, print_note, progress_bars
from keytrack_cli.remote import Remote, VideoName, in_project

if TYPE_CHECKING:
    from keytrack.client.models import BySide, Stats

PATIENCE_SECONDS = 120  # without a video being counted
SHADES = " .:-=+*#%@"


@in_project
def stats(
    remote: Remote,
    validation: Annotated[
        float, typer.Option(min=0, max=0.99, metavar="SHARE", help="As for an export.")
    ] = 0.2,
) -> None:
    """Count the finished tracks and boxes by label and split, and warn of what a trainer would lack."""
    found = _counted(remote, validation)
    remote.print_result(found, *(_lines(found) if found.videos else ()))
    if not found.videos and not found.uncounted_videos:
        print_note("No segment is finished yet.")
    if found.uncounted_videos:
        print_note(f"The latest work on {pluralize(found.uncounted_videos, 'video')} is not counted yet.")
    for warning in found.warnings:
        print_note(warning)


def _counted(remote: Remote, validation: float) -> "Stats":
    """Waits for as long as the uncounted videos become fewer."""
    client, project_id = remote.client, remote.project.id
    client.count_videos(project_id)
    found, waited = client.show_stats(project_id, validation=validation), 0
    with progress_bars() as progress:
        fewest = total = found.uncounted_videos
        task = progress.add_task("Counting", total=total)
        while found.uncounted_videos and waited < PATIENCE_SECONDS:
            found = client.show_stats(project_id, validation=validation, wait=2)
            waited = 0 if found.uncounted_videos < fewest else waited + 2
            fewest = min(fewest, found.uncounted_videos)
            progress.update(task, completed=total - fewest)
    return found


def _lines(found: "Stats") -> Iterator[str]:
    def by_side(total: int, parts: "BySide") -> list[str]:
        return [f"{count:,}" for count in (total, parts.train, parts.val, parts.test)]

    sides, used = ("TRAIN", "VAL", "TEST"), [label for label in found.labels if label.boxes]
    tables: list[list[Sequence[object]]] = [
        [
            ("LABEL", "TRACKS", *sides, "BOXES", *sides),
            *(
                (
                    each.name,
                    *by_side(each.tracks, each.tracks_by_side),
                    *by_side(each.boxes, each.boxes_by_side),
                )
                for each in found.labels
            ),
        ],
        [("BOXES BY SIZE, PX", *_bins(found.size_edges)), *((each.name, *each.sizes) for each in used)],
        [("TRACKS BY LENGTH", *_bins(found.length_edges)), *((each.name, *each.lengths) for each in used)],
        [
            ("VIDEO", "FRAMES", "TRACKS", "BOXES", "SPLIT"),
            *(
                (v.name, *(f"{n:,}" for n in (v.frames, v.tracks, v.boxes)), v.side + ", pinned" * v.pinned)
                for v in found.videos
            ),
        ],
    ]
    for table in tables:
        yield from (*align_rows(table), "")
    if used:
        grid = [
            list(map(sum, zip(*rows, strict=True))) for rows in zip(*(e.places for e in used), strict=True)
        ]
        most = max(map(max, grid))
        yield "PLACES"
        for row in grid:
            yield "|" + "".join(SHADES[-(-count * (len(SHADES) - 1) // most)] * 2 for count in row) + "|"


def _bins(edges: Sequence[int]) -> list[str]:
    return [f"<{edges[0]}", *(f"{low}-{high}" for low, high in pairwise(edges)), f"{edges[-1]}+"]


@in_project
def relabel(
    remote: Remote,
    name: VideoName,
    track: Annotated[int, typer.Argument(min=0, metavar="TRACK", help="Its id, as in an export.")],
    label: Annotated[str, typer.Argument(metavar="LABEL")],
) -> None:
    """Give a whole track another label."""
    from keytrack.client.models import NewLabel

    remote.client.set_track_label(remote.video(name).id, track, NewLabel(label=label))
    remote.print_done(f"Track {track} is now {label}.")
