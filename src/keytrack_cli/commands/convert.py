"""`keytrack convert`."""

from pathlib import Path
from typing import Annotated

import typer

from keytrack.errors import BadInput
from keytrack_cli.annotation_files import (
    Columns,
    Differ,
    FrameBase,
    From,
    To,
    Validation,
    read_file,
    write_file,
)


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
    columns: Columns = None,
    frame_base: FrameBase = None,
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
    validation: Validation = None,
    differ: Differ = None,
    drawn_on: Annotated[
        str | None,
        typer.Option(metavar="WxH", help="The size that the boxes were drawn on, or vatic. Needs --video."),
    ] = None,
) -> None:
    """Write an annotation file in another format."""
    from keytrack import formats
    from keytrack.domain.export_options import ExportOptions
    from keytrack.formats.common.rescaling import find_drawn_size

    wanted, given = formats.format_named(to) if to else None, None
    if video:
        from keytrack_cli.input_video import InputVideo

        given = InputVideo(video)
    elif pictures or drawn_on:
        raise BadInput("--pictures and --drawn-on need --video")
    annotations, found = read_file(source, from_, given, columns, frame_base)
    format = wanted or found
    options = ExportOptions(
        every=every,
        labels=tuple(label or ()),
        scale=scale,
        pictures=bool(video) and format.is_data_set if pictures is None else pictures,
        validation=validation,
        differ=differ,
    )
    if given:
        annotations = given.rescale(
            source, annotations, find_drawn_size(drawn_on, annotations, found.name, given.metadata())
        )
    write_file(annotations, output, format, options, given)
