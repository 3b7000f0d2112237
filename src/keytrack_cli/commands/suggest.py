"""`keytrack suggest`."""

import json
from typing import Annotated

import typer

from keytrack_cli.annotation_files import From
from keytrack_cli.commands.track import Keys, Video, read_keys, track_file


def suggest(
    video: Video,
    keys: Keys,
    tolerance: Annotated[
        float, typer.Option(min=0, help="Leave out what is expected to change fewer frames than this.")
    ] = 0,
    budget: Annotated[int | None, typer.Option(min=0, help="Print at most this many.")] = None,
    from_: From = None,
) -> None:
    """Say where one more key frame would help most: a JSON line for each gap, best first."""
    from keytrack_cli.input_video import InputVideo
    from keytrack_tracker.tracking.methods import DEFAULT

    footage = InputVideo(video)
    annotations, _ = read_keys(keys, from_, footage)
    lines = [
        {"track": given.id, "frame": given.first_frame + best.frame, "expected_change": best.expected_change}
        for given, tracked in zip(
            annotations.tracks, track_file(footage, annotations, DEFAULT.name), strict=True
        )
        for best in tracked.suggestions
        if best.expected_change >= tolerance
    ]
    for line in sorted(lines, key=lambda line: -line["expected_change"])[:budget]:
        print(json.dumps(line))
