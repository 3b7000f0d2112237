"""Fetching a row that a request names."""

from typing import TypeVar

from sqlmodel import SQLModel
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.errors import NotFound

_Row = TypeVar("_Row", bound=SQLModel)


async def get_or_404(session: AsyncSession, table: type[_Row], row_id: str, *, lock: bool = False) -> _Row:
    row = await session.get(table, row_id, with_for_update={"key_share": True} if lock else None)
    if row is None:
        raise NotFound(f"There is no {table.__name__.lower()} with the id {row_id}.")
    return row
