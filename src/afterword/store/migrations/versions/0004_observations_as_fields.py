"""Keep observations as fields. They are counted from `events`, and are no longer notes."""

import json

import sqlalchemy as sa
from alembic import op

from afterword.store.migrations.observed_sentences import as_fields

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    connection = op.get_bind()
    observed = sa.text("SELECT seq, facts FROM events WHERE kind = 'observation'")
    for seq, facts in connection.execute(observed).all():
        fields = json.dumps(as_fields(json.loads(facts)), separators=(",", ":"))
        update = sa.text("UPDATE events SET facts = :fields WHERE seq = :seq")
        connection.execute(update, {"fields": fields, "seq": seq})
    connection.execute(sa.text("DELETE FROM notes WHERE basis <> 'self_report'"))
