"""The parameters and lookups that routes of every kind share."""

from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, StringConstraints
from sqlmodel import SQLModel
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.errors import NotFound
from keytrack.infra.context import Context

_Row = TypeVar("_Row", bound=SQLModel)

# PostgreSQL cannot store a NUL, and a name is one line.
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")
]
Prose = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]
Secret = Annotated[str, StringConstraints(max_length=200)]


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


async def find(session: AsyncSession, table: type[_Row], row_id: str, *, lock: bool = False) -> _Row:
    row = await session.get(table, row_id, with_for_update={"key_share": True} if lock else None)
    if row is None:
        raise NotFound(f"There is no {table.__name__.lower()} with the id {row_id}.")
    return row
