"""Rows as lines of JSON. Tables are read from the database itself, so this serves every schema version."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import islice, product
from typing import IO

import orjson
from sqlalchemy import Connection, DateTime, LargeBinary, MetaData, Table

ROWS_AT_ONCE = 500
_READERS: list[tuple[type, Callable[[str], object]]] = [
    (LargeBinary, b64decode),
    (DateTime, lambda text: datetime.fromisoformat(text).astimezone(UTC)),
]


def tables_of(connection: Connection) -> list[Table]:
    """The database's tables, each after those that it refers to."""
    metadata = MetaData()
    metadata.reflect(connection)
    return metadata.sorted_tables


def dump_table(connection: Connection, table: Table, file: IO[bytes]) -> None:
    names = [str(column.name) for column in table.columns]
    # SQLite hands back times without their zone, which is always UTC.
    line = partial(orjson.dumps, default=_as_text, option=orjson.OPT_NAIVE_UTC | orjson.OPT_APPEND_NEWLINE)
    for rows in connection.execute(table.select().execution_options(yield_per=ROWS_AT_ONCE)).partitions():
        file.write(b"".join(line(dict(zip(names, row, strict=True))) for row in rows))


def load_table(connection: Connection, table: Table, lines: Iterator[bytes]) -> None:
    readers = [
        (column.name, read)
        for column in table.columns
        for kind, read in _READERS
        if isinstance(column.type, kind)
    ]
    while rows := list(map(orjson.loads, islice(lines, ROWS_AT_ONCE))):
        for row, (name, read) in product(rows, readers):
            row[name] = None if row[name] is None else read(row[name])
        connection.execute(table.insert(), rows)


def _as_text(blob: bytes) -> str:
    return b64encode(blob).decode()
