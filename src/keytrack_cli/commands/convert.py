from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.annotation_files import From, To, read_file, write_file
from keytrack_cli.output import tell

if TYPE_CHECKING:
    from keytrack.formats import VideoFacts


def convert(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="An annotation file, or a folder or zip with one.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT", help="A file. For a data set, a new folder or a .zip."),
    ],
    to: To = None,
    from_: From = None,
    video: Annotated[
        Path | None, typer.Option(help="What the boxes belong to: it gives sizes, times and pictures.")
    ] = None,
    every: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="Only frames 0, N, 2N, ...")] = 1,
    label: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this label. Repeatable.")
    ] = None,
    scale: Annotated[float, typer.Option(min=0.01, max=4, help="For boxes and pictures alike.")] = 1,
    pictures: Annotated[
        bool | None,
        typer.Option(
            help="Add each annotated frame as a JPEG. With --video, yolo and voc do.", show_default=False
        ),
    ] = None,
    validation: Annotated[
        float, typer.Option(min=0, max=0.99, help="The share kept back, in yolo and voc.")
    ] = 0.2,
    drawn_on: Annotated[
        str | None,
        typer.Option(metavar="WxH", help="The size that the boxes were drawn on, or vatic. Needs --video."),
    ] = None,
) -> None:
    """Write an annotation file in another format."""
    from keytrack import formats
    from keytrack.errors import BadInput
    from keytrack.formats.fitting import drawn_size, on_video
    from keytrack.formats.registry import FILM

    wanted = formats.format_named(to) if to else None
    if not video and (pictures or drawn_on):
        raise BadInput("--pictures and --drawn-on need --video")
    facts = _measure(video) if video else None
    annotations, found = read_file(source, from_, facts)
    format, footage = wanted or found, None
    options = formats.ExportOptions(
        every=every,
        labels=tuple(label or ()),
        scale=scale,
        pictures=bool(video and not format.write) if pictures is None else pictures,
        validation=validation,
    )
    if video and facts:
        told = len(annotations.notes)
        annotations = on_video(annotations, facts, drawn_size(drawn_on, annotations, found.name, facts))
        for note in annotations.notes[told:]:
            tell(f"{source}: {note}")
        if options.pictures or format is FILM:
            from keytrack_tracker.export.footage import VideoFootage

            footage = VideoFootage(lambda: nullcontext(video))
    write_file(annotations, output, to, found, options, footage)


def _measure(path: Path) -> "VideoFacts":
    """Only decoding tells how many frames there are."""
    import numpy as np

    from keytrack.formats import VideoFacts
    from keytrack_tracker.video.reader import open_source

    source = open_source(path)
    times, info = np.array([picture.time for picture in source.frames()]), source.info
    return VideoFacts(path.resolve().name, info.width, info.height, len(times), times, float(info.rate))
