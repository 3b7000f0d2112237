"""`keytrack grade`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack.errors import BadInput
from keytrack_cli.annotation_files import From, read_file

if TYPE_CHECKING:
    from keytrack.domain.annotations import Annotations
    from keytrack.domain.boxes import FileTrack

FAILED = 1


def grade(
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="The right tracks.")],
    candidate: Annotated[Path, typer.Argument(metavar="CANDIDATE", help="The tracks to test.")],
    least_iou: Annotated[
        float | None, typer.Option(help="The IoU from which a box is right. [default: 0.5]")
    ] = None,
    right_frames: Annotated[
        float | None, typer.Option(help="The share of a track's frames that must be right. [default: 0.9]")
    ] = None,
    grace_frames: Annotated[
        int | None, typer.Option(help="How far early or late an object may come and go. [default: 3]")
    ] = None,
    wrong_tracks: Annotated[
        float | None, typer.Option(help="The share of tracks that may be wrong. [default: 0.1]")
    ] = None,
    from_: From = None,
) -> None:
    """Take the gold-standard test, and print precision, recall, IDF1 and HOTA.

    Exits with 0 for a pass, 1 for a fail and 2 for bad input.
    """
    from pydantic import ValidationError

    from keytrack.domain import grading, metrics

    options = {
        "least_iou": least_iou,
        "right_frames": right_frames,
        "grace_frames": grace_frames,
        "wrong_tracks": wrong_tracks,
    }
    try:
        rules = grading.GradeRules.model_validate({k: v for k, v in options.items() if v is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"--{str(first['loc'][0]).replace('_', '-')}: {first['msg']}") from None

    (right, _), (drawn, _) = read_file(truth, from_), read_file(candidate, from_)
    tracks = _with_label_names(right, drawn), _with_label_names(drawn, right)
    result = grading.grade(*tracks, rules, right.header.scope)
    if not result.tracks:
        raise BadInput(f"{truth}: there is no track to grade against")
    print(
        f"{'PASS' if result.passed else 'FAIL'}: score {result.score:.3f}; tracks: {result.tracks}, "
        f"faults: {len(result.reasons)}, allowed: {result.allowed}"
    )
    scores = metrics.measure(*metrics.scored_boxes(*tracks, right.header.scope))
    print(
        f"precision {scores.precision:.5f}, recall {scores.recall:.5f}, "
        f"IDF1 {scores.idf1:.5f}, HOTA {scores.hota:.5f}"
    )
    for reason in result.reasons:
        print(reason)
    if not result.passed:
        raise typer.Exit(FAILED)


def _with_label_names(file: "Annotations", other: "Annotations") -> "list[FileTrack]":
    """The file's tracks, with MOT class numbers replaced by the labels they stand for in `other`."""
    from keytrack.formats.mot.writing import class_numbers

    names = {str(number): name for name, number in class_numbers(other.header).items()}
    known = set(names.values())
    return [t if t.label in known else replace(t, label=names.get(t.label, t.label)) for t in file.tracks]
