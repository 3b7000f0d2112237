"""Add proposals, and turn imported starting points into them"""

import json
import secrets
from itertools import count

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# A starting point was a submission of a job that nobody held.
START_JOBS = "SELECT id FROM jobs WHERE kind = 'own' AND holder_id IS NULL"
STARTS = f"SELECT id FROM submissions WHERE job_id IN ({START_JOBS})"
DETECTED = 3  # A box's origin.


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CLOSE ALL")  # asyncpg leaves 0003's cursors open, and they would block ALTER TABLE.
    _add_splits_and_summaries()
    _clear_options_that_do_not_apply()
    _add_proposal_tables()
    _add_proposal_columns()
    _move_starting_points()
    _give_jobs_their_paths()
    _delete_starting_points()
    op.add_column(
        "webhook_deliveries", sa.Column("gone", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    _add_columns_for_mending()
    _add_teamwork()
    _replace_adaptive_schedules()
    _change_gold_columns()
    _leave_one_live_job()


def _add_splits_and_summaries() -> None:
    op.add_column("videos", sa.Column("split", sa.String()))
    op.add_column("export_results", sa.Column("version", sa.String()))
    op.create_table(
        "video_splits",
        sa.Column("video_id", sa.String(), nullable=False),
        sa.Column("share", sa.Float(), nullable=False),
        sa.Column("split", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name="fk_video_splits_video_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", "share", name="pk_video_splits"),
    )
    op.create_table(
        "video_summaries",
        sa.Column("video_id", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("summary", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name="fk_video_summaries_video_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", name="pk_video_summaries"),
    )


def _clear_options_that_do_not_apply() -> None:
    """Every export had a share for validation, and an MP4 could ask for pictures. Both were ignored."""
    exports = sa.table("exports", sa.column("id"), sa.column("format"), sa.column("options"))
    for id, format, text in op.get_bind().execute(exports.select()).all():
        if format not in ("yolo", "voc"):
            options = (
                json.loads(text) | {"validation": None} | ({"pictures": False} if format == "mp4" else {})
            )
            op.execute(exports.update().where(exports.c.id == id).values(options=json.dumps(options)))


def _add_proposal_tables() -> None:
    op.create_table(
        "model_runners",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_model_runners"),
    )
    op.create_table(
        "detectors",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("settings", sa.String(), nullable=False),
        sa.Column("finished", sa.Integer(), nullable=False),
        sa.Column("learned_from", sa.Text(), nullable=False),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("outdated", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_detectors_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_detectors"),
    )
    op.create_index("ix_detectors_project_id", "detectors", ["project_id"])
    op.create_table(
        "model_claims",
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("runner_id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("activity", sa.String(), nullable=False),
        sa.Column("progress", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_model_claims_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["runner_id"], ["model_runners.id"], name="fk_model_claims_runner_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("subject", name="pk_model_claims"),
    )
    op.create_index("ix_model_claims_project_id", "model_claims", ["project_id"])
    op.create_index("ix_model_claims_runner_id", "model_claims", ["runner_id"])
    op.create_table(
        "detector_weights",
        sa.Column("detector_id", sa.String(), nullable=False),
        sa.Column("weights", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["detector_id"], ["detectors.id"], name="fk_detector_weights_detector_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("detector_id", name="pk_detector_weights"),
    )
    op.create_table(
        "detector_scores",
        sa.Column("detector_id", sa.String(), nullable=False),
        sa.Column("segment_id", sa.String(), nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["detector_id"], ["detectors.id"], name="fk_detector_scores_detector_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["segment_id"], ["segments.id"], name="fk_detector_scores_segment_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("detector_id", "segment_id", name="pk_detector_scores"),
    )
    op.create_index("ix_detector_scores_segment_id", "detector_scores", ["segment_id"])
    op.create_table(
        "proposals",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("segment_id", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("detector_id", sa.String(), nullable=True),
        sa.Column("import_id", sa.String(), nullable=True),
        sa.Column("copy_of", sa.String(), nullable=True),
        sa.Column("doubt", sa.Float(), nullable=False),
        sa.Column("questions", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("withdrawn_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["segment_id"], ["segments.id"], name="fk_proposals_segment_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_proposals"),
    )
    op.create_index("ix_proposals_import_id", "proposals", ["import_id"])
    op.create_index("ix_proposals_segment_id", "proposals", ["segment_id"])
    op.create_table(
        "proposal_detections",
        sa.Column("proposal_id", sa.String(), nullable=False),
        sa.Column("detections", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name="fk_proposal_detections_proposal_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("proposal_id", name="pk_proposal_detections"),
    )
    op.create_table(
        "proposed_tracks",
        sa.Column("proposal_id", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name="fk_proposed_tracks_proposal_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("proposal_id", "id", name="pk_proposed_tracks"),
    )


def _add_proposal_columns() -> None:
    """Projects that exist go on without a detector."""
    op.add_column("jobs", sa.Column("proposal_id", sa.String()))
    op.add_column(
        "projects", sa.Column("proposing", sa.Text(), nullable=False, server_default='{"source": "off"}')
    )
    op.add_column(
        "tracks", sa.Column("has_placed_box", sa.Boolean(), nullable=False, server_default=sa.true())
    )
    op.add_column(
        "videos", sa.Column("without_proposals", sa.Boolean(), nullable=False, server_default=sa.false())
    )


def _move_starting_points() -> None:
    """Each becomes a proposal with its submission's id, and with the same boxes."""
    connection = op.get_bind()
    propose = sa.text(
        """INSERT INTO proposals (id, segment_id, model, import_id, doubt, questions, created_at)
        SELECT submission_id, segment_id, :name, import_id, 0, '[]', created_at
        FROM imported_segments JOIN imports ON imports.id = import_id WHERE is_start AND import_id = :id"""
    )
    for import_id, options in connection.execute(sa.text("SELECT id, options FROM imports")).all():
        connection.execute(propose, {"id": import_id, "name": json.loads(options)["name"]})
    rates = sa.text(
        """SELECT proposals.id, rate FROM proposals JOIN segments ON segments.id = segment_id
        JOIN ingests ON ingests.video_id = segments.video_id"""
    )
    tracks = sa.text("SELECT id, position, track, path FROM submitted_tracks WHERE submission_id = :id")
    add = sa.text(
        """INSERT INTO proposed_tracks (proposal_id, id, position, track, path)
        VALUES (:proposal, :id, :position, :track, :path)"""
    )
    for proposal_id, rate in connection.execute(rates).all():
        for row in connection.execute(tracks, {"id": proposal_id}).mappings().all():
            track, path = _as_proposed(row["track"], bytes(row["path"]), max(round(rate), 8))
            connection.execute(add, {**row, "proposal": proposal_id, "track": track, "path": path})


def _as_proposed(track: str, path: bytes, spacing: int) -> tuple[str, bytes]:
    """Anchors replace the key frames, every `spacing` frames and at the ends. Path version 1 becomes 2."""
    rows = np.frombuffer(path, "<f4", offset=4).reshape(-1, 5).copy()
    visible = ~np.isnan(rows[:, 4])
    rows[:, 4] = np.minimum(rows[:, 4], 0.99)
    is_end = ~np.r_[False, visible[:-1]] | ~np.r_[visible[1:], False]
    frames = np.flatnonzero(visible & (is_end | (np.arange(len(rows)) % spacing == 0))).tolist()
    keys = [{"frame": frame, "box": rows[frame, :4].tolist(), "anchor": True} for frame in frames]
    origins = (visible * DETECTED).astype(np.uint8)
    return json.dumps(json.loads(track) | {"keys": keys}), b"KTP2" + rows.tobytes() + origins.tobytes()


def _give_jobs_their_paths() -> None:
    """A track that a job had not moved read its path from the starting point. The job now holds a copy."""
    op.execute(
        f"""INSERT INTO paths
        (job_id, track_id, revision, complete, version, tracker_version, path, suggestions)
        SELECT jobs.id, start.id, 0, true, substr(start.id, 1, 12), start.tracker_version, start.path, '[]'
        FROM jobs JOIN submitted_tracks start ON start.submission_id = jobs.based_on
        WHERE jobs.based_on IN ({STARTS})
        AND NOT EXISTS (SELECT 1 FROM paths WHERE job_id = jobs.id AND track_id = start.id)"""
    )
    op.execute(f"UPDATE jobs SET based_on = NULL WHERE based_on IN ({STARTS})")


def _delete_starting_points() -> None:
    op.execute("DELETE FROM imported_segments WHERE is_start")
    op.execute(f"DELETE FROM jobs WHERE id IN ({START_JOBS})")
    op.drop_column("imported_segments", "is_start")


def _add_columns_for_mending() -> None:
    op.add_column("paths", sa.Column("anchors", sa.Text(), nullable=False, server_default="[]"))
    op.add_column("submissions", sa.Column("numbers", sa.Text(), nullable=False, server_default="{}"))
    op.add_column("doubts", sa.Column("sightings", sa.Text(), nullable=False, server_default="[]"))


def _add_teamwork() -> None:
    op.add_column("invitations", sa.Column("named", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("invitations", sa.Column("seats", sa.Integer()))
    op.add_column("jobs", sa.Column("assignee_id", sa.String()))
    op.create_index("ix_jobs_assignee_id", "jobs", ["assignee_id"])
    op.add_column("proposals", sa.Column("moved_job_id", sa.String()))
    op.add_column("submissions", sa.Column("boxes", sa.Integer(), nullable=False, server_default="0"))
    _add_comment_tables()
    _count_submitted_boxes()
    _number_namesakes()


def _add_comment_tables() -> None:
    op.create_table(
        "comments",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("segment_id", sa.String(), nullable=False),
        sa.Column("frame", sa.Integer(), nullable=False),
        sa.Column("box", sa.Text(), nullable=True),
        sa.Column("recipient_id", sa.String(), nullable=True),
        sa.Column("resolved", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["segment_id"], ["segments.id"], name="fk_comments_segment_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["recipient_id"], ["accounts.id"], name="fk_comments_recipient_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_comments"),
    )
    op.create_index("ix_comments_segment_id", "comments", ["segment_id"])
    op.create_index("ix_comments_recipient_id", "comments", ["recipient_id"])
    op.create_table(
        "comment_messages",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("comment_id", sa.String(), nullable=False),
        sa.Column("author_id", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["comment_id"], ["comments.id"], name="fk_comment_messages_comment_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["author_id"], ["accounts.id"], name="fk_comment_messages_author_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_comment_messages"),
    )
    op.create_index("ix_comment_messages_comment_id", "comment_messages", ["comment_id"])
    op.create_index("ix_comment_messages_author_id", "comment_messages", ["author_id"])


def _count_submitted_boxes() -> None:
    """After its header, a path has five floats a frame. The last is NaN where there is no box."""
    connection = op.get_bind()
    submitted = sa.text(
        """SELECT submissions.id, frames FROM jobs JOIN submissions ON submissions.id = submission_id
        JOIN segments ON segments.id = segment_id WHERE import_id IS NULL"""
    )
    paths = sa.text("SELECT path FROM submitted_tracks WHERE submission_id = :id")
    store = sa.text("UPDATE submissions SET boxes = :boxes WHERE id = :id")
    for id, frames in connection.execute(submitted).all():
        blobs = connection.execute(paths, {"id": id}).scalars().all()
        boxes = sum(int(np.isfinite(np.frombuffer(blob, "<f4", 5 * frames, 4)[4::5]).sum()) for blob in blobs)
        connection.execute(store, {"id": id, "boxes": boxes})


def _number_namesakes() -> None:
    """A project's second invited worker called Ann becomes "Ann (2)"."""
    connection = op.get_bind()
    invited = "SELECT id, project_id, name FROM accounts WHERE invitation_id IS NOT NULL ORDER BY created_at"
    rename = sa.text("UPDATE accounts SET name = :name WHERE id = :id")
    workers = connection.execute(sa.text(invited)).all()
    taken, seen = {(project, name.casefold()) for _, project, name in workers}, set()
    for id, project, name in workers:
        if (project, name.casefold()) in seen:
            numbered = (f"{name} ({number})" for number in count(2))
            free = next(each for each in numbered if (project, each.casefold()) not in taken)
            taken.add((project, free.casefold()))
            connection.execute(rename, {"id": id, "name": free})
        seen.add((project, name.casefold()))


def _replace_adaptive_schedules() -> None:
    """The mode `adaptive` becomes `check`, and its two settings go from every schedule."""
    connection = op.get_bind()
    for table in ("projects", "videos"):
        stored = connection.execute(
            sa.text(f"SELECT DISTINCT schedule FROM {table} WHERE schedule LIKE '{{%'")
        )
        for (text,) in stored.all():
            old = json.loads(text)
            new = {"mode": old["mode"].replace("adaptive", "check"), "interval": old["interval"]}
            replace = sa.text(f"UPDATE {table} SET schedule = :new WHERE schedule = :old")
            connection.execute(replace, {"new": json.dumps(new), "old": text})


def _change_gold_columns() -> None:
    op.add_column("jobs", sa.Column("handed_back", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("gradings", sa.Column("answer", sa.String()))
    op.add_column("gradings", sa.Column("copied", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("reputations", sa.Column("cleared_at", sa.DateTime(timezone=True)))
    for column in ("keys", "middle_keys", "breaks"):
        op.drop_column("appraisals", column)


def _leave_one_live_job() -> None:
    """Sending back could leave a segment with two jobs, or with none."""
    other = """SELECT 1 FROM jobs other
        WHERE other.segment_id = jobs.segment_id AND other.id != jobs.id AND other.kind = 'pool'"""
    in_hand = "other.state IN ('leased', 'checking') OR (other.state = 'accepted' AND NOT other.settled)"
    op.execute(
        f"""UPDATE jobs SET state = 'withdrawn' WHERE kind = 'pool' AND state = 'open'
        AND EXISTS ({other} AND ({in_hand} OR (other.state = 'open' AND other.id < jobs.id)))"""
    )
    stranded = sa.text(
        f"""SELECT min(id) FROM jobs WHERE kind = 'pool' AND state IN ('returned', 'discarded', 'withdrawn')
        AND NOT EXISTS ({other} AND ({in_hand} OR other.state = 'open'))
        AND NOT EXISTS (SELECT 1 FROM current_submissions WHERE segment_id = jobs.segment_id)
        GROUP BY segment_id"""
    )
    reopen = sa.text(
        """INSERT INTO jobs (id, project_id, segment_id, kind, state, opened_at, active_at, seconds, terms,
        scope, reserved_cents, revision, last_save, settled)
        SELECT :new, project_id, segment_id, 'pool', 'open', active_at, active_at, 0, '{}',
        '{}', 0, 0, '', false FROM jobs WHERE id = :old"""
    )
    connection = op.get_bind()
    for job_id in connection.execute(stranded).scalars().all():
        connection.execute(reopen, {"new": secrets.token_hex(8), "old": job_id})
