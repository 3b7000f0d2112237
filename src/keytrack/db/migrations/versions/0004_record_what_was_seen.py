"""Record what people saw: of a neighbouring segment, of their own paths, and of ids before a join"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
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
