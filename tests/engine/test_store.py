import errno
import os
import random
from datetime import date, datetime
from decimal import Decimal as D

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.engine.reading.support import fields, refusal
from workbench.engine import rowgroups, store
from workbench.engine.arrow import stored_schema
from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped
from workbench.engine.plan import Bounds
from workbench.engine.store import Store

FIELDS = fields(key="text", day="integer", n="integer")


@pytest.fixture(autouse=True)
def small_files(monkeypatch):
    monkeypatch.setattr(rowgroups, "GROUP_ROWS", 50)
    monkeypatch.setattr(rowgroups, "PARTITION_GROUP_ROWS", 10)
    monkeypatch.setattr(store, "FILE_ROWS", 200)
    monkeypatch.setattr(store, "PARTITION_FILE_ROWS", 50)


def tables(rows, fields=FIELDS, size=37):
    for at in range(0, len(rows), size):
        yield pa.table(list(zip(*rows[at : at + size], strict=True)), schema=stored_schema(fields))


def stored(files):
    return [tuple(row.values()) for file in files for row in pq.read_table(file.path).to_pylist()]


def shuffled(keys, count=600):
    chance = random.Random(1)
    return [(chance.choice(keys), chance.choice([1, 2, None]), n) for n in range(count)]


def by_key_and_day(rows):
    return sorted(rows, key=lambda row: (row[0] is None, row[0] or "", row[1] is None, row[1] or 0))


def test_rows_keep_their_order_across_files(tmp_path):
    rows = shuffled("abc")
    files = Store(tmp_path).write(FIELDS, tables(rows))
    assert stored(files) == rows
    assert [file.rows for file in files] == [200] * 3
    assert {file.path: file.size for file in files} == {str(p): p.stat().st_size for p in tmp_path.iterdir()}


def test_no_rows_give_no_files(tmp_path):
    assert Store(tmp_path).write(FIELDS, [stored_schema(FIELDS).empty_table()], ["key"]) == []
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("type", "values", "bounds"),
    [
        ("integer", [2**63 - 1, None, -1], Bounds("-1", str(2**63 - 1), 1)),
        ("decimal(18,8)", [D("1e-8"), D(2)], Bounds("0.00000001", "2.00000000", 0)),
        ("float", [0.1, float("inf")], Bounds("0.1", None, 0)),
        ("text", ["", "é" * 200], Bounds("", None, 0)),
        ("text", [None] * 60 + ["b", "中", "a"], Bounds("a", "中", 60)),
        ("boolean", [True, False], Bounds("false", "true", 0)),
        ("date", [None], Bounds(None, None, 1)),
        ("date", [date.max, date.min], Bounds("0001-01-01", "9999-12-31", 0)),
        ("timestamp", [datetime(2024, 3, 1)], Bounds("2024-03-01 00:00:00", "2024-03-01 00:00:00", 0)),
    ],
)
def test_a_file_has_the_stored_schema_and_true_bounds(tmp_path, type, values, bounds):
    rows, one = [(value,) for value in values], fields(v=type)
    [file] = Store(tmp_path).write(one, tables(rows, one))
    assert file.bounds == {"c0": bounds}
    assert (pq.read_schema(file.path), stored([file])) == (stored_schema(one), rows)


def test_partitions_are_sorted_stably_with_null_last(tmp_path):
    rows = shuffled(["b", "", None, "中" * 200, "a/=b"])
    root = tmp_path / "it's [c0=1]*"
    files = Store(root).write(FIELDS, tables(rows), ["key", "day"])
    assert stored(files) == by_key_and_day(rows)
    assert len(list(root.iterdir())) == len(files)


def test_disorder_between_two_tables_is_noticed(tmp_path):
    rows = [(None, 1, 0), ("a", 1, 1)]
    assert stored(Store(tmp_path).write(FIELDS, tables(rows, size=1), ["key"])) == rows[::-1]


def test_rows_in_order_are_not_sorted_again(tmp_path, monkeypatch):
    monkeypatch.delattr(store, "sort_files")
    rows = by_key_and_day(shuffled(["a", "b", None]))
    assert stored(Store(tmp_path).write(FIELDS, tables(rows), ["key", "day"])) == rows


def test_a_large_partition_has_files_of_its_own(tmp_path):
    files = Store(tmp_path).write(FIELDS, tables(shuffled("abcde")), ["key"])
    assert [(file.bounds["c0"].low, file.bounds["c0"].high) for file in files] == [(k, k) for k in "abcde"]


def test_very_many_values_do_not_make_very_many_files(tmp_path):
    assert len(Store(tmp_path).write(FIELDS, tables(shuffled("a")), ["n"])) == 12


def test_a_failing_source_leaves_nothing(tmp_path):
    def failing():
        yield from tables(shuffled("abc"))
        raise KeyError

    with pytest.raises(KeyError):
        Store(tmp_path).write(FIELDS, failing())
    assert not list(tmp_path.iterdir())


def test_cancelling_before_the_sort_leaves_nothing(tmp_path):
    budget = Budget(scratch=tmp_path)

    def cancelling():
        yield from tables(shuffled("abc"))
        budget.cancelled.set()

    with pytest.raises(Stopped):
        Store(tmp_path).write(FIELDS, cancelling(), ["key"], budget)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left on device" in str(refusal(Store(tmp_path).write, FIELDS, tables(shuffled("a"))))
    assert not list(tmp_path.iterdir())


def test_removing_twice_is_harmless(tmp_path):
    files = Store(tmp_path).write(FIELDS, tables(shuffled("a")))
    Store(tmp_path).remove(files + files)
    assert not list(tmp_path.iterdir())
