"""Record what people saw and what imports own, and repair links and labels"""

import json
import secrets
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# An import wrote a link in the transaction that wrote the link's later submission.
SAME_TRANSACTION = timedelta(seconds=60)


def upgrade() -> None:
    _change_tables()
    _mark_imported_work()
    _mark_imported_links()
    _retire_outdated_links()
    _bring_back_labels()


def _change_tables() -> None:
    op.add_column("submissions", sa.Column("import_id", sa.String()))
    op.add_column("submissions", sa.Column("known_first", sa.Integer()))
    op.add_column("submissions", sa.Column("known_last", sa.Integer()))
    op.add_column("imports", sa.Column("kept", sa.Integer(), nullable=False, server_default="0"))
    for table, flag in (
        ("imported_segments", "made_gold"),
        ("review_links", "imported"),
        ("review_links", "dormant"),
    ):
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "earlier_paths",
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("geometry", sa.String(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("suggestions", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_earlier_paths_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "geometry", name="pk_earlier_paths"),
    )
    op.add_column("link_ends", sa.Column("former_track", sa.Integer()))
    op.add_column("review_links", sa.Column("earlier_video_track", sa.Integer()))
    op.add_column("review_links", sa.Column("later_video_track", sa.Integer()))
    op.add_column("submissions", sa.Column("neighbours", sa.Text(), nullable=False, server_default="[]"))
    op.add_column("export_results", sa.Column("lacks", sa.Text(), nullable=False, server_default="[]"))
    op.create_table(
        "replaced_numbers",
        sa.Column("submission_id", sa.String(), nullable=False),
        sa.Column("numbers", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["submission_id"],
            ["submissions.id"],
            name=op.f("fk_replaced_numbers_submission_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("submission_id", name=op.f("pk_replaced_numbers")),
    )


def _mark_imported_work() -> None:
    """Only an import made a job that is based on its own submission. With no record, any id will do."""
    op.execute(
        """UPDATE submissions SET import_id = coalesce(
            (SELECT import_id FROM imported_segments WHERE submission_id = submissions.id), job_id)
        WHERE id IN (SELECT submission_id FROM jobs WHERE based_on = submission_id)"""
    )
    made_gold = sa.text("UPDATE imported_segments SET made_gold = true WHERE import_id = :id")
    for import_id, options in op.get_bind().execute(sa.text("SELECT id, options FROM imports")).all():
        if json.loads(options)["use"] == "gold":
            op.get_bind().execute(made_gold, {"id": import_id})


def _mark_imported_links() -> None:
    """A person can join the same two tracks, but only later, or after another link between them."""
    alike = sa.text(
        """SELECT link.id, link.created_at AS linked, later.created_at AS submitted
        FROM review_links link JOIN submissions later ON later.id = link.later_submission_id
        WHERE link.joined AND link.earlier_track_id = link.later_track_id AND later.import_id IS NOT NULL
        AND NOT EXISTS (
            SELECT 1 FROM review_links older WHERE older.created_at < link.created_at
            AND older.later_submission_id = later.id AND older.later_track_id = link.later_track_id)"""
    ).columns(linked=sa.DateTime(timezone=True), submitted=sa.DateTime(timezone=True))
    mark = sa.text("UPDATE review_links SET imported = true WHERE id = :id")
    for link_id, linked, submitted in op.get_bind().execute(alike).all():
        if linked - submitted < SAME_TRANSACTION:
            op.get_bind().execute(mark, {"id": link_id})


def _retire_outdated_links() -> None:
    """Those of work that was replaced or sent back. Their segments are stitched again."""
    standing = """SELECT own.id FROM submissions own JOIN jobs job ON job.id = own.job_id
        WHERE own.import_id IS NOT NULL AND job.state = 'accepted' AND NOT EXISTS (
            SELECT 1 FROM jobs other JOIN submissions newer ON newer.id = other.submission_id
            WHERE other.segment_id = job.segment_id AND other.state = 'accepted'
            AND newer.import_id IS NOT NULL AND newer.created_at > own.created_at)"""
    op.execute(
        f"""UPDATE review_links SET dormant = true WHERE imported
        AND (earlier_submission_id NOT IN ({standing}) OR later_submission_id NOT IN ({standing}))"""
    )
    ends = sa.text(
        """SELECT DISTINCT segment.video_id, segment.id FROM review_links link JOIN segments segment
        ON segment.video_id = link.video_id AND segment.number IN (link.earlier_segment, link.later_segment)
        WHERE link.dormant"""
    )
    count = sa.text(
        """INSERT INTO restitches (segment_id, revision) VALUES (:segment, 1)
        ON CONFLICT (segment_id) DO UPDATE SET revision = restitches.revision + 1"""
    )
    emit = sa.text(
        """INSERT INTO outbox (id, queue, subject, body, due_at, failures, restarts, trace)
        VALUES (:id, 'stitch', :video, :body, :due, 0, 0, '')"""
    ).bindparams(sa.bindparam("due", datetime.now(UTC), sa.DateTime(timezone=True)))
    for video, segment in op.get_bind().execute(ends).all():
        body = json.dumps({"video_id": video, "segment_id": segment})
        op.get_bind().execute(count, {"segment": segment})
        op.get_bind().execute(emit, {"id": secrets.token_hex(8), "video": video, "body": body})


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
