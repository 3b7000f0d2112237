"""Rows as lines of JSON. Tables are read from the database itself, so this serves every schema version."""

from base64 import b64decode
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import islice, product
from typing import IO

import msgspec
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
    times = [str(column.name) for column in table.columns if isinstance(column.type, DateTime)]
    for batch in connection.execute(table.select().execution_options(yield_per=ROWS_AT_ONCE)).partitions():
        rows = [dict(zip(names, row, strict=True)) for row in batch]
        for row, name in product(rows, times):
            if time := row[name]:  # SQLite returns times without their zone, which is always UTC.
                row[name] = time.isoformat() + "+00:00" * (time.tzinfo is None)
        file.write(msgspec.json.Encoder().encode_lines(rows))  # Bytes become base64.


def load_table(connection: Connection, table: Table, lines: Iterator[bytes]) -> None:
    readers = [
        (column.name, read)
        for column in table.columns
        for kind, read in _READERS
        if isinstance(column.type, kind)
    ]
    while rows := list(map(msgspec.json.decode, islice(lines, ROWS_AT_ONCE))):
        for row, (name, read) in product(rows, readers):
            row[name] = None if row[name] is None else read(row[name])
        connection.execute(table.insert(), rows)
