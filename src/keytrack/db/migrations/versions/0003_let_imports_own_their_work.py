"""Let imports own their work and their links"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("import_id", sa.String()))
    op.add_column("submissions", sa.Column("known_first", sa.Integer()))
    op.add_column("submissions", sa.Column("known_last", sa.Integer()))
    op.add_column("imports", sa.Column("kept", sa.Integer(), nullable=False, server_default="0"))
    for table, flag in (
        ("imports", "withdrawn"),
        ("imported_segments", "made_gold"),
        ("review_links", "imported"),
        ("review_links", "dormant"),
    ):
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
