import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from tests.catalog.tables import PAIR, Table, batch, fields, rule
from workbench.catalog import merging, writing
from workbench.catalog.merging import Moved, Target
from workbench.catalog.models import Dataset, Write
from workbench.engine import rewriting
from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped, UserError
from workbench.engine.macros import Macros
from workbench.projects import access

VALUE_IS_A = {"field": "value", "op": "eq", "value": "a"}


@pytest.fixture
def plain(shop):
    return Table.register(shop)


@pytest.fixture
def keyed(shop):
    return Table.register(shop, key=["id"])


@pytest.fixture
def stage(storage):
    with writing.staging(Budget()) as stage:
        yield stage


def test_the_last_row_of_a_batch_replaces_the_stored_one(keyed):
    keyed.write([(1, "a")])
    assert keyed.write([(1, "b"), (1, "c"), (2, "d"), (2, "e")]) == (0, 1, 1, 2, 0)
    assert keyed.rows == [(1, "c"), (2, "e")]
    version = keyed.version
    assert (version.cause, version.write.repeated) == ("Run 1", 2)
    assert version.report == ["Left out 2 rows: a later row of the batch has the same key."]


def test_a_day_appended_again_is_there_once(plain):
    for day in (1, 2, 1):
        counts = plain.write([(day, "a"), (day, "b")], day)
    assert (plain.rows, counts) == ([(2, "a"), (2, "b"), (1, "a"), (1, "b")], (2, 0, 2, 0, 0))


def test_hourly_appends_keep_every_batch_and_a_rerun_finds_its_own_after_compaction(plain):
    for hour in range(24):
        plain.write([(hour, "a")], 1, hour)
    assert plain.rows == [(hour, "a") for hour in range(24)]
    assert [file.rows for file in plain.files] == [rewriting.SMALL_FILES, *[1] * (24 - rewriting.SMALL_FILES)]
    plain.write([(3, "b")], 1, 3)
    assert plain.rows == [*((hour, "a") for hour in range(24) if hour != 3), (3, "b")]


def test_an_earlier_date_neither_cleans_nor_replaces_a_key_that_a_later_one_wrote(keyed):
    keyed.write([(1, "a"), (2, "a")], 2)
    assert keyed.write([(1, "old"), (3, "old")], 1, clean=VALUE_IS_A) == (1, 0, 1, 0, 1)
    assert keyed.rows == [(1, "a"), (3, "old")]


def test_a_full_write_yields_to_a_later_date_even_if_that_wrote_no_rows(plain, stage):
    plain.write([], 2, mode="full")
    prepared = plain.prepare(stage, plain.batch(stage, [(1, "a")]), rule(1, mode="full", yields=True))
    assert prepared.overtaken_by == plain.version.write
    assert prepared.notes == ["shop.history was left as it is: it holds a later write, for 2024-03-02."]
    plain.restore(1)
    assert plain.write([(1, "a")], 1, mode="full", yields=True)


def test_repeated_keys_are_settled_before_rows_are_sorted_into_partitions(shop):
    table = Table.register(shop, key=["id"], partition_by=["value"])
    table.write([(1, "z"), (2, "y"), (1, "a")], mode="full")
    assert table.rows == [(1, "a"), (2, "y")]


@pytest.mark.parametrize(
    ("type", "one", "same", "other"),
    [
        ("float", 0.0, -0.0, float("inf")),
        ("text", "", "", "\0"),
        ("text", "长" * 200, "长" * 200, "长" * 199 + "短"),
        ("boolean", False, False, True),
        ("decimal(38,2)", Decimal(2**64), Decimal(2**64), Decimal(2**65)),
        ("date", date.min, date.min, date.max),
        ("timestamp", datetime(2024, 3, 1), datetime(2024, 3, 1), datetime(2024, 3, 1, 0, 0, 0, 1)),
    ],
)
def test_a_key_may_be_of_any_type(shop, type, one, same, other):
    table = Table.register(shop, fields(id=type, value="text"), key=["id"])
    table.write([(one, "a")])
    table.write([(other, "b"), (same, "c")])
    assert table.rows == [(other, "b"), (same, "c")]


def test_fields_are_mapped_and_fitted_and_the_rest_are_null(shop):
    table = Table.register(shop, fields(id="integer", note="text", amount="decimal(6,2)"))
    given, mapping = fields(total="float", spare="date", code="text"), {"code": "id", "total": "amount"}
    table.apply([(2.5, None, "7")], rule(), given=given, mapping=mapping)
    assert table.rows == [(7, None, Decimal("2.50"))]


@pytest.mark.parametrize(
    ("rows", "options", "clean", "cause"),
    [
        ([(None, "a"), (2, "b"), (None, "c")], {}, None, "“id” is in the primary key .* NULL in 2 new rows"),
        (
            [("2", "a"), ("3", "a"), ("007", "b")],
            {"given": fields(id="text", value="text")},
            None,
            "“id” of shop.history is integer, and “007” does not fit",
        ),
        ([], {"mapping": {"gone": "id"}}, None, "“gone” is mapped .* the output has no such field"),
        ([], {"mapping": {"id": "gone"}}, None, "“gone”, but shop.history has no such field"),
        ([], {"mapping": {"id": "id", "value": "id"}}, None, "Both “id” and “value”"),
        ([(2, "b")], {}, VALUE_IS_A | {"field": "gone"}, "cleaning rule for shop.history .* no field “gone”"),
        ([(2, "b")], {}, VALUE_IS_A | {"value": "${region}"}, "region} has no value"),
    ],
)
def test_a_failed_write_names_its_cause_and_changes_nothing(keyed, storage, rows, options, clean, cause):
    keyed.write([(1, "a")])
    files = set(storage.iterdir())
    with pytest.raises(UserError, match=cause):
        keyed.apply(rows, rule(clean=clean, macros=Macros(date(2024, 3, 1), parameters=None)), **options)
    assert (keyed.rows, set(storage.iterdir()), Write.objects.count()) == ([(1, "a")], files, 1)


def test_a_cancelled_write_stops(plain, stage):
    plain.write([(1, "a")])
    rows = plain.batch(stage, [(2, "b")])
    stage.budget.cancelled.set()
    with pytest.raises(Stopped):
        plain.prepare(stage, rows, rule(2))


def test_of_two_writers_on_one_base_the_second_prepares_again(keyed, stage):
    rows = keyed.batch(stage, [(1, "slow"), (2, "slow")])
    stale = keyed.prepare(stage, rows, rule(1))
    keyed.write([(2, "quick"), (3, "quick")], 2)
    with pytest.raises(Moved):
        keyed.commit(stale)
    keyed.commit(keyed.prepare(stage, rows, rule(1)))
    assert keyed.rows == [(2, "quick"), (3, "quick"), (1, "slow")]


@pytest.mark.parametrize(
    "change",
    [lambda shop: shop.load("n\n1\n", "history"), lambda shop: Dataset.objects.update(primary_key=["id"])],
)
def test_a_batch_is_refused_once_the_tables_structure_has_changed(shop, plain, stage, change):
    rows = plain.batch(stage, [(1, "a")])
    stale = plain.prepare(stage, rows, rule())
    change(shop)
    with pytest.raises(Moved):
        plain.commit(stale)
    with pytest.raises(UserError, match="changed during the run"):
        plain.prepare(stage, rows, rule())


def test_a_visitor_can_neither_prepare_nor_commit(shop, plain, stage, visitor):
    rows, theirs = plain.batch(stage, [(1, "a")]), Table(shop.by(visitor), plain.dataset)
    with pytest.raises(access.Forbidden):
        theirs.prepare(stage, rows, rule())
    with pytest.raises(access.Forbidden):
        theirs.commit(plain.prepare(stage, rows, rule()))


def test_files_that_cannot_match_or_that_go_whole_are_not_even_read(keyed):
    for rows in ([(1, "b"), (2, "c")], [(3, "b"), (4, "c")], [(5, "a"), (6, "a")], [(7, "b"), (9, "c")]):
        keyed.write(rows)
    changed, between, cleaned, near_miss = keyed.files
    for file in (between, cleaned):
        Path(file.path).unlink()
    assert keyed.write([(1, "d"), (8, "d")], clean=VALUE_IS_A) == (2, 1, 1, 0, 0)
    rewritten, *kept, _ = keyed.files
    assert (rewritten.rows, rewritten.marks[0][0], kept) == (1, changed.marks[0][0], [between, near_miss])


def test_a_trial_chains_writes_and_shows_samples_without_the_database(stage, django_assert_num_queries):
    target = Target("planned", PAIR, ["id"])
    with django_assert_num_queries(0):
        first = merging.prepare(stage, batch(stage, target, [(1, "a"), (2, "b"), (3, "a")]), rule(), [])
        rows, stored = batch(stage, target, [(2, "c"), (4, "d"), (5, "e"), (6, "f")]), first.content
        second = merging.prepare(stage, rows, rule(clean=VALUE_IS_A), stored.files, stored.write, samples=2)
    assert second.samples == {
        "deleted": [(1, "a"), (3, "a")],
        "replaced": [(2, "c")],
        "added": [(4, "d"), (5, "e")],
    }
    assert second.notes == ["planned: 2 rows deleted, 1 replaced, 3 added."]


def test_a_full_writes_samples_show_the_rows_that_it_deletes(plain, stage):
    plain.write([(1, "a"), (2, "b")])
    prepared = plain.prepare(stage, plain.batch(stage, []), rule(mode="full"), samples=5)
    assert prepared.samples == {"deleted": [(1, "a"), (2, "b")], "replaced": [], "added": []}


def test_the_api_loads_no_data_stack():
    script = "import django, sys; django.setup(); import workbench.catalog.merging; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pandas", "pyarrow", "duckdb"} & set(loaded)
