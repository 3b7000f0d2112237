"""What a user can say about an annotation file that the file does not say itself."""

from pydantic import Field

from keytrack.domain.tracks import Value


class ReadOptions(Value):
    columns: str | None = Field(
        default=None,
        min_length=1,
        max_length=2000,
        description="A table's columns in order, such as `id,frame,left,top,right,bottom,-,label`. "
        "`-` leaves one out.",
    )
    frame_base: int | None = Field(
        default=None, ge=0, le=1, description="The number that the file gives the video's first frame."
    )
