"""Parameter types and base classes that all routes share."""

from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, StringConstraints, WithJsonSchema

from keytrack.domain.jobs import JobKind
from keytrack.infra.context import Context

# PostgreSQL cannot store a NUL, and a name is one line.
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")
]
Prose = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]
Secret = Annotated[str, StringConstraints(max_length=200)]
# OpenAPI lists the values in place, so that generated clients take them as plain strings.
JobKindField = Annotated[str, WithJsonSchema({"type": "string", "enum": list(JobKind), "title": "Kind"})]


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Ctx = Annotated[Context, Depends(_context)]


class View(BaseModel):
    """A reply."""

    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)


def example(**fields: Any) -> ConfigDict:
    """The `model_config` that shows this example in the OpenAPI schema."""
    return ConfigDict(json_schema_extra={"examples": [fields]})


def picture_url(segment_id: str) -> str:
    """The address of a small JPEG of the segment's first frame."""
    return f"/api/segments/{segment_id}/thumbnails/first"
