"""Format 2: escalations have a state, decisions are recorded, and notes can be searched."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _text(*names: str, nullable: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=nullable) for name in names]


def upgrade() -> None:
    op.create_table(
        "escalations",
        sa.Column("seq", SERIAL, primary_key=True),
        *_text("project", "id", "run_id", "reason", "state"),
        *_text("severity", "requested_action", "agent", nullable=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("changed_at", sa.Double),
        sa.Column("blocking", sa.Boolean, nullable=False),
        sa.Column("of_task", sa.Boolean, nullable=False),
        sa.Column("task_ended", sa.Boolean, nullable=False),
        sa.Column("urgency", sa.SmallInteger, nullable=False),
        sa.UniqueConstraint("project", "id", name="escalations_identity"),
        sqlite_autoincrement=True,
    )
    op.create_index("escalations_by_run", "escalations", ["project", "run_id"])
    op.create_index("escalations_by_time", "escalations", ["project", "at"])
    op.create_index("escalations_by_urgency", "escalations", ["project", "state", "urgency", "at"])
    op.create_table(
        "decisions",
        sa.Column("seq", SERIAL, primary_key=True),
        *_text("project", "kind", "subject", "action", "person", "note", "digest"),
        *_text("run_id", nullable=True),
        sa.Column("at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("decisions_by_subject", "decisions", ["project", "subject"])

    # The signals of runs that escalated are folded again, which makes their notes again too.
    escalated = """(signals.project, signals.run_id) IN
        (SELECT project, run_id FROM runs WHERE escalated)"""
    op.execute(
        f"""DELETE FROM notes WHERE (project, run_id, source_id) IN
        (SELECT project, run_id, id FROM signals WHERE {escalated})"""
    )
    op.execute(f"UPDATE signals SET pending = true WHERE {escalated}")

    if op.get_bind().dialect.name == "postgresql":  # SQLite's indexes are made by the first search
        for table, column in (("notes", "text"), ("escalations", "reason")):
            words = f"to_tsvector('english', regexp_replace({column}, '[[:punct:]]', ' ', 'g'))"
            op.execute(f"CREATE INDEX {table}_words ON {table} USING gin ({words})")
