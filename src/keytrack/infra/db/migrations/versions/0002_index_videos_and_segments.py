"""Index videos and segments in the order of work"""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_index("ix_segments_video_id_number_id", "segments", ["video_id", "number", "id"], unique=True)
    op.create_index(
        "ix_videos_project_id_created_at_id", "videos", ["project_id", "created_at", "id"], unique=True
    )
    op.drop_index("ix_videos_project_id", "videos")
