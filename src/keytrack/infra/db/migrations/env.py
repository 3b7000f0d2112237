"""Run by alembic, on the connection that `keytrack.infra.db.migrate` hands it."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import TypeDecorator


def _plain_type(kind: str, item: Any, _: object) -> str | Literal[False]:
    """A migration names only SQL types, so that it still runs after the models have moved on."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=context.config.attributes["metadata"],
    render_item=_plain_type,
    render_as_batch=True,
)
context.run_migrations()
