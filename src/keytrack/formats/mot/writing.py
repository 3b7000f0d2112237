"""Writing MOT text, and MOTChallenge's folders."""

from collections.abc import Iterable, Sequence
from typing import IO

from keytrack.domain.annotations import Header
from keytrack.domain.boxes import Window
from keytrack.domain.export_options import ExportOptions
from keytrack.formats.common.box_columns import window_batches
from keytrack.formats.common.bundles import Bundle, Clip
from keytrack.formats.common.row_formatting import format_rows

_TRACKEVAL_NOTE = (
    "TrackEval scores only class 1, takes 2, 7, 8 and 12 for distractors, and fails above 13; for it, write "
    "one label at a time, or run it with --DO_PREPROC False to score all as one"
)


def class_numbers(header: Header) -> dict[str, int]:
    """Class numbers by label: its position in the header, from 1.

    If all labels are numbers, those numbers.
    """
    names = [label.name for label in header.labels]
    if all(name.isdecimal() and len(name) < 10 and name == str(int(name)) for name in names):
        return {name: int(name) for name in names}
    return {name: number for number, name in enumerate(names, 1)}


def class_notes(header: Header) -> list[str]:
    """Which label each class number stands for, and what TrackEval makes of them."""
    numbers = class_numbers(header)
    named = [f"{number} is {name}" for name, number in numbers.items() if name != str(number)]
    return [f"class {', '.join(named)}"] * bool(named) + [_TRACKEVAL_NOTE] * bool({*numbers.values()} - {1})


def write(
    header: Header, windows: Iterable[Window], out: IO[bytes], classes: dict[str, int] | None = None
) -> None:
    numbers = classes or class_numbers(header)
    for batch in window_batches(windows):
        columns = [
            batch.frames + 1,
            batch.ids,
            *batch.top_left,
            *batch.sizes,
            ~batch.is_ignored(),
            batch.per_track(lambda track: numbers[track.label]),
            ~batch.occluded,
        ]
        out.writelines(format_rows("{},{},{},{},{},{},{},{},{}\n", columns, batch.frame_order()))


def write_bundle(clips: Sequence[Clip], bundle: Bundle, options: ExportOptions) -> None:
    """A MOTChallenge sequence folder for each video."""
    for clip in clips:
        video, names = clip.header.known_video, [label.name for label in clip.header.labels]
        with bundle.open(f"{clip.name}/gt/gt.txt") as out:
            write(clip.header, clip.windows, out, {name: number for number, name in enumerate(names, 1)})
        bundle.write(f"{clip.name}/gt/labels.txt", "".join(f"{name}\n" for name in names))
        bundle.write(
            f"{clip.name}/seqinfo.ini",
            f"[Sequence]\nname={clip.name}\nimDir=img1\nframeRate={max(round(video.rate or 30), 1)}\n"
            f"seqLength={video.frames}\nimWidth={video.width}\nimHeight={video.height}\nimExt=.jpg\n",
        )
        bundle.write_pictures(clip, f"{clip.name}/img1/{{:06d}}.jpg".format, frame_base=1)
