"""The options of an import, and the results that the tracker service passes to the gateway."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from keytrack.domain.read_options import ReadOptions
from keytrack.domain.tracks import Frame, Track, Value

DRAWN_ON_PATTERN = r"^(vatic|[1-9][0-9]{0,4}[x×][1-9][0-9]{0,4})$"  # noqa: RUF001
TOLERANCE_SHARE, MIN_TOLERANCE = 0.05, 1.0  # of a box's side; in pixels

ImportUse = Literal["gold", "finished", "start", "detections"]


class ImportOptions(ReadOptions):
    name: str = Field(default="the file", min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")
    use: ImportUse = Field(
        description="`gold` is finished work that tests workers. `start` is tracks for them to check. "
        "`detections` is a detector's boxes, which are linked into such tracks."
    )
    format: str | None = Field(
        default=None, max_length=40, description="By default it is told from the file."
    )
    label: list[Annotated[str, Field(max_length=600, pattern="=")]] = Field(
        default=[], max_length=1000, description="The file's label = the project's. `cow=` leaves cows out."
    )
    drawn_on: str | None = Field(
        default=None,
        pattern=DRAWN_ON_PATTERN,
        description="The size of the pictures that the boxes were drawn on, such as `720x405`, or `vatic`.",
    )
    tolerance: float | None = Field(
        default=None,
        ge=0,
        le=1000,
        description="Pixels by which lines between key frames may miss a box. By default 5% of its side.",
    )
    fill: int = Field(default=0, ge=0, le=1000, description="Bridge up to so many missing frames by a line.")
    first_frame: Frame | None = Field(default=None, description="The first that the file speaks for.")
    last_frame: Frame | None = Field(default=None, description="Up to here, no box means no object.")
    replace: bool = Field(
        default=False, description="Also import into segments that hold work, which is kept."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.last_frame is not None and self.last_frame < (self.first_frame or 0):
            raise ValueError("last_frame comes before first_frame")
        return self

    @property
    def is_work(self) -> bool:
        """Whether the file becomes finished work, and not proposals."""
        return self.use in ("gold", "finished")

    @property
    def label_map(self) -> dict[str, str]:
        return {old.strip(): new.strip() for old, _, new in (pair.rpartition("=") for pair in self.label)}


class TrackImport(Value):
    """The part of an imported track that lies in one segment, with its encoded path."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    track: Track
    path: bytes
    # The number of the last segment that had this track, if the two share no box for the stitcher to match.
    follows: int | None
    number: int | None = None  # Its id in the file, which it keeps in the video where it can.


class SegmentImport(Value):
    """All that an import brings to one segment."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    segment_id: str
    pieces: tuple[TrackImport, ...] = ()
    detections: bytes = b""  # In place of the pieces, from a file of detections.
    known: tuple[int, int] | None = None  # first and last frame in the video, unless it is the whole segment


class ImportBatch(Value):
    """Some segments of an import, which are stored and applied together."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    version: Literal[1] = 1
    segments: tuple[SegmentImport, ...]


class ImportSummary(Value):
    format: str | None = None
    tracks: int = 0
    boxes: int = 0
    keys: int = 0
    notes: tuple[str, ...] = ()
