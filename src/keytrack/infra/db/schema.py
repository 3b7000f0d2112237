"""Every table, for alembic to compare with the migrations."""

from importlib import import_module
from pkgutil import iter_modules

from sqlmodel import SQLModel

from keytrack.infra.db import tables

for module in iter_modules(tables.__path__):
    import_module(f"{tables.__name__}.{module.name}")

METADATA = SQLModel.metadata
