import importlib
import subprocess
import sys
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import afterword
from afterword.store.database import open_store
from afterword.store.tables import metadata


def test_the_migrations_build_the_declared_tables(tmp_path):
    source = Path(afterword.__file__).parent
    for path in source.rglob("store.py"):  # a feature declares its own tables
        parts = path.relative_to(source.parent).with_suffix("").parts
        importlib.import_module(".".join(parts))
    store = open_store(str(tmp_path / "store.db"))
    with store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    store.close()


@pytest.mark.slow
def test_processes_that_open_a_new_store_at_once_all_succeed(tmp_path):
    code = "import sys; from afterword.store.database import *; open_store(sys.argv[1]).close()"
    command = [sys.executable, "-c", code, tmp_path / "store.db"]
    assert [p.wait() for p in [subprocess.Popen(command) for _ in range(4)]] == [0] * 4
