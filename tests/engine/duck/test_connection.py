import duckdb
import pytest

from tests.engine.support import stored_values
from workbench.engine.budget import Budget
from workbench.engine.duck.connection import confined
from workbench.engine.types import INTEGER


def test_a_connection_reads_its_own_files_and_no_others(tmp_path):
    ours, other = (stored_values(tmp_path, INTEGER, [1]).plan.files[0].path for _ in range(2))
    with confined([ours], Budget()) as connection:
        assert connection.execute("FROM read_parquet(?)", [ours]).fetchall() == [(1,)]
        with pytest.raises(duckdb.PermissionException):
            connection.execute("FROM read_parquet(?)", [other])


def test_its_settings_are_locked():
    with confined([], Budget()) as connection, pytest.raises(duckdb.Error, match="locked"):
        connection.execute("SET memory_limit = '1GB'")
