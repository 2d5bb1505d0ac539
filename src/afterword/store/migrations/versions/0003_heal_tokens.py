"""Keep what each retry cost. Earlier retries have 0, which reads as not known."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    tokens = sa.Column("tokens", sa.BigInteger, nullable=False, server_default="0")
    op.add_column("supervised_heals", tokens)
