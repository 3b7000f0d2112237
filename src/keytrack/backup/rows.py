"""Rows as lines of JSON. Tables are read from the database itself, so this serves every schema version."""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import IO, Any

import orjson
from sqlalchemy import Connection, DateTime, LargeBinary, MetaData, Table

ROWS_AT_ONCE = 500


def tables_of(connection: Connection) -> list[Table]:
    """Each after those that it refers to."""
    metadata = MetaData()
    metadata.reflect(connection)
    return metadata.sorted_tables


def dump_table(connection: Connection, table: Table, file: IO[bytes]) -> None:
    for row in connection.execute(table.select().execution_options(yield_per=ROWS_AT_ONCE)).mappings():
        # SQLite hands back times without their zone, which is always UTC.
        options = orjson.OPT_NAIVE_UTC | orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS
        file.write(orjson.dumps(dict(row), default=lambda blob: b64encode(blob).decode(), option=options))


def load_table(connection: Connection, table: Table, lines: Iterable[bytes]) -> None:
    batch = []
    for line in lines:
        batch.append({name: _value(table, name, value) for name, value in orjson.loads(line).items()})
        if len(batch) == ROWS_AT_ONCE:
            connection.execute(table.insert(), batch)
            batch = []
    if batch:
        connection.execute(table.insert(), batch)


def _value(table: Table, name: str, value: Any) -> Any:
    kind = table.columns[name].type
    if value is not None and isinstance(kind, LargeBinary):
        return b64decode(value)
    if value is not None and isinstance(kind, DateTime):
        return datetime.fromisoformat(value).astimezone(UTC)
    return value
