"""Name what exports lack, and bring back labels that were removed while a track was being saved with them"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("export_results", sa.Column("lacks", sa.Text(), nullable=False, server_default="[]"))
    _bring_back_labels()


def _bring_back_labels() -> None:
    """Each label, attribute and choice that a track uses. A lost name is replaced by its id."""
    connection = op.get_bind()
    used = sa.text("SELECT track FROM tracks JOIN jobs ON jobs.id = job_id WHERE project_id = :id")
    for project_id, stored in connection.execute(sa.text("SELECT id, labels FROM projects")).all():
        labels = json.loads(stored)
        with connection.execute(used.execution_options(yield_per=500), {"id": project_id}) as rows:
            for track in map(json.loads, rows.scalars()):
                label = _entry(labels, track["label"], attributes=[])
                for attribute_id, changes in track["attributes"].items():
                    values = dict.fromkeys(c["value"] for c in changes if isinstance(c["value"], str))
                    choices = _entry(label["attributes"], attribute_id, choices=list(values))["choices"]
                    choices += [value for value in values if choices and value not in choices]
        if labels != json.loads(stored):
            change = sa.text("UPDATE projects SET labels = :labels WHERE id = :id")
            connection.execute(change, {"labels": json.dumps(labels), "id": project_id})


def _entry(entries: list[dict[str, Any]], entry_id: str, **fields: object) -> dict[str, Any]:
    for entry in entries:
        if entry["id"] == entry_id:
            return entry
    is_taken = any(entry["name"].casefold() == entry_id.casefold() for entry in entries)
    entries.append({"id": entry_id, "name": entry_id + " (removed)" * is_taken, **fields})
    return entries[-1]
