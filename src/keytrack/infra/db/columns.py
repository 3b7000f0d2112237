"""Kinds of column that several tables use."""

import secrets
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Dialect, String, Text, TypeDecorator
from sqlmodel import Field, SQLModel

# Constraints need names if a later migration is to change them on SQLite.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    "pk": "pk_%(table_name)s",
}


def new_id() -> str:
    """Random, so that an id tells a worker nothing about order, origin or count."""
    return secrets.token_hex(8)


def now() -> datetime:
    return datetime.now(UTC)


class JsonText(TypeDecorator[Any]):
    """A pydantic value, stored as JSON text."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._adapter: TypeAdapter[Any] = TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_json(value)


class EnumText(TypeDecorator[StrEnum]):
    """A member of a string enum, stored as its value."""

    impl = String
    cache_ok = True

    def __init__(self, kind: type[StrEnum]) -> None:
        super().__init__()
        self.kind = kind

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self.kind(value)


def id_column() -> Any:
    return Field(default_factory=new_id, primary_key=True)


def json_column(kind: Any, **options: Any) -> Any:
    return Field(sa_type=JsonText(kind), **options)


def part_of(table: str, *, primary_key: bool = False, index: bool = True) -> Any:
    """The id of the row that this one belongs to, and is deleted with."""
    return Field(
        foreign_key=f"{table}.id",
        ondelete="CASCADE",
        primary_key=primary_key,
        index=index and not primary_key,
    )
