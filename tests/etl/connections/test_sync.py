import math
from datetime import date, datetime, timedelta
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command

from etl.connections import managing
from etl.connections.drivers import copying, mysql
from etl.sync.converting import Converter
from scheduling import definition_files, undoing
from scheduling.environments import twins
from scheduling.runs import may_read_log
from scheduling.submission.running import CheckFailed
from tests.catalog.checks.ruling import add_rule
from tests.workshop import DAY, Workshop, activity, workflow
from workbench.keeping.erasure import orders as erasures
from workbench.keeping.erasure import work
from workbench.projects import access, services

UUID = "123e4567-e89b-12d3-a456-426614174000"
CHANGING = {"mode": "incremental", "cursor": "seen", "key": ["id"]}


def log(shop):
    return " ".join(shop.job("copy").runs.latest("pk").log.values_list("text", flat=True))


def test_postgresql_values_arrive_unchanged(pg):
    pg.execute(
        """CREATE TABLE t (s text, i bigint, d numeric(38,9), n numeric, wide numeric, f float8, r real,
        b bool, u uuid, j jsonb, bin bytea, a int[], day date)""",
        f"""INSERT INTO t VALUES (E'\\uFEFF😀 "a",\\r\\n\\\\.', 9007199254740993, {"9" * 29}.000000001, 1.50,
        {"7" * 50}, '-Infinity', 0.1, true, '{UUID}', '{{"k": [1, "中"]}}',
        '\\x00ff', '{{1,NULL}}', '0001-01-01')""",
        "INSERT INTO t (s, f, b) VALUES ('', 'NaN', false), (NULL, 0.30000000000000004, NULL)",
    )
    pg.sync(take_as={"wide": "text"})
    first, second, third = pg.synced()
    assert first[:5] == ('\ufeff😀 "a",\r\n\\.', 2**53 + 1, Decimal(f"{'9' * 29}.000000001"), 1.5, "7" * 50)
    assert first[5:] == (-math.inf, 0.1, True, UUID, '{"k": [1, "中"]}', "\\x00ff", "{1,NULL}", date.min)
    assert (second[0], math.isnan(second[5]), second[7]) == ("", True, False)
    assert third == (*[None] * 5, 0.1 + 0.2, *[None] * 7)


def test_mariadb_values_arrive_unchanged(maria):
    maria.execute(
        """CREATE TABLE t (big BIGINT UNSIGNED, d DECIMAL(30,10), wide DECIMAL(65,30), f FLOAT, s TEXT,
        u UUID, j JSON, bin BLOB, bits BIT(64), z INT(5) ZEROFILL, old CHAR(3) CHARSET latin1, span TIME)""",
        f"""INSERT INTO t VALUES ({2**64 - 1}, 12345678901234567890.0000000001, 2.5, 1234567.5, '😀\\0',
        '{UUID}', '{{"k": "中"}}', x'00ff', {2**64 - 1}, 7, 'é', '-838:00:00'),
        ({", ".join(["NULL"] * 12)})""",
    )
    maria.sync()
    first, second = maria.synced()
    assert first[:5] == (2**64 - 1, Decimal("12345678901234567890.0000000001"), 2.5, 1234567.5, "😀\0")
    assert first[5:] == (UUID, '{"k": "中"}', "\\x00ff", 2**64 - 1, 7, "é", "-838:00:00")
    assert second == (None,) * 12


def test_an_unsigned_id_is_shown_without_grouping(maria, shop, browse):
    maria.execute("CREATE TABLE t (id BIGINT UNSIGNED)", "INSERT INTO t VALUES (1234567)")
    maria.sync()
    maria.synced()
    assert ">1234567<" in browse(shop.user).get("/p/shop/syncs/copy/").text


def test_a_single_column_keeps_its_nulls_and_empty_texts(outside):
    outside.execute("CREATE TABLE t (s text)", "INSERT INTO t VALUES (NULL), (''), ('x'), (NULL)")
    outside.sync()
    assert outside.synced() == [(None,), ("",), ("x",), (None,)]


@pytest.mark.parametrize("year", [2024, 2050])
def test_times_are_converted_to_the_projects_zone(outside, shop, year):
    types = (
        "timestamptz, naive timestamp"
        if outside.server.engine == "postgresql"
        else "TIMESTAMP(6), naive DATETIME(6)"
    )
    utc = "SET timezone = 'UTC'" if outside.server.engine == "postgresql" else "SET time_zone = '+00:00'"
    values = f"('2024-07-01 12:00:00.5', '{year}-07-01 12:00:00.000001')"
    outside.execute(utc, f"CREATE TABLE t (instant {types})", f"INSERT INTO t VALUES {values}")
    services.change_project(shop.user, shop.project, timezone="Europe/London")
    outside.change(zone="Asia/Shanghai")
    outside.sync()
    assert outside.synced() == [(datetime(2024, 7, 1, 13, 0, 0, 500000), datetime(year, 7, 1, 5, 0, 0, 1))]
    shop.project.refresh_from_db()
    assert shop.project.timezone_fixed


@pytest.mark.parametrize(
    ("outside", "type", "good", "bad"),
    [
        ("maria", "DATE", "2024-03-10", "0000-00-00"),
        ("maria", "DATE", "2024-03-10", "0000-01-01"),
        ("maria", "DATETIME", "2024-03-09 10:00:00", "2024-00-00 00:00:00"),
        ("pg", "timestamptz", "2024-03-10", "infinity"),
        ("pg", "timestamp", "2024-03-09", "2024-03-10 02:30:00"),
        ("pg", "timestamp", "2024-03-09", "9999-12-31 23:59:59"),
        ("pg", "date", "2024-03-10", "0044-03-15 BC"),
        ("pg", "numeric(5,2)", "1.5", "NaN"),
        ("pg", "numeric", "1.5", "0.123456789012"),
    ],
    indirect=["outside"],
)
def test_a_value_that_does_not_fit_stops_the_run_unless_it_is_to_be_null(outside, shop, type, good, bad):
    outside.execute(f"CREATE TABLE t (v {type})", f"INSERT INTO t VALUES ('{good}'), ('{bad}')")
    outside.change(zone="America/New_York")
    data = outside.sync()
    assert f"“v” has “{bad}”" in shop.run("copy").error
    shop.publish(data | {"unfit": "empty"})
    assert [value is None for (value,) in outside.synced()] == [False, True]
    assert "stored as NULL: 1." in log(shop)


def test_names_are_only_ever_names(outside):
    name, quote = "a`b\"c'; --%s{}\\", '"' if outside.server.engine == "postgresql" else "`"
    quoted = quote + name.replace(quote, quote * 2) + quote
    outside.execute(f"CREATE TABLE {quoted} ({quoted} int)", f"INSERT INTO {quoted} VALUES (1)")
    outside.sync(name, mode="incremental", cursor=name, key=[name])
    assert outside.synced() == outside.synced() == [(1,)]


@pytest.fixture
def changing(outside):
    time = "timestamp" if outside.server.engine == "postgresql" else "datetime"
    outside.execute(
        f"CREATE TABLE t (id int PRIMARY KEY, v text, seen {time})",
        "INSERT INTO t VALUES (1, 'a', '2024-03-01 10:00'), (2, 'b', '2024-03-01 11:50')",
        "INSERT INTO t VALUES (3, 'c', '2024-03-01 12:00')",
    )
    return outside


def values(rows):
    return {id: value for id, value, _ in rows}


def test_an_incremental_sync_takes_ties_late_changes_and_deletions(changing, shop):
    changing.sync(**CHANGING)
    changing.synced()
    changing.execute(
        "INSERT INTO t VALUES (4, 'tie', '2024-03-01 12:00'), (5, 'undated', NULL)",
        "UPDATE t SET v = 'late' WHERE id = 2",
        "UPDATE t SET v = 'behind the look-back' WHERE id = 1",
        "DELETE FROM t WHERE id = 3",
    )
    assert values(changing.synced()) == {1: "a", 2: "late", 4: "tie", 5: "undated"}
    assert "deleted there: 1." in log(shop)
    assert shop.dataset("copy").versions.latest("number").tally == [1, 1, 2]
    changing.execute("DELETE FROM t")
    assert changing.synced() == changing.synced() == []


def test_a_row_that_shares_the_last_cursor_value_is_read_with_no_look_back(changing, shop):
    changing.sync(**CHANGING, look_back=0)
    changing.synced()
    changing.execute("UPDATE t SET v = 'tie', seen = '2024-03-01 12:00' WHERE id = 1")
    assert values(changing.synced())[1] == "tie"
    assert "all its rows" not in log(shop)
    changing.execute("INSERT INTO t VALUES (9, 'old', '2020-01-01')")
    assert values(changing.synced())[9] == "old"


@pytest.mark.parametrize("before", ["1", "NULL", "9"])
def test_a_change_that_is_committed_behind_the_cursor_is_not_lost(pg, before):
    pg.execute(f"CREATE TABLE t AS SELECT * FROM (VALUES (1, 'a', {before}), (2, 'b', 6)) t (id, v, seen)")
    pg.sync(**CHANGING)
    pg.synced()
    pg.execute("UPDATE t SET v = 'late', seen = 5 WHERE id = 1")
    assert values(pg.synced()) == {1: "late", 2: "b"}


def test_an_erased_entity_stays_out_and_costs_no_full_read(pg, shop, administrator):
    pg.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text, seen date)",
        "INSERT INTO t VALUES (1, 'gone', '2024-03-01'), (2, NULL, '2024-03-09')",
    )
    pg.sync(**CHANGING)
    pg.synced()
    erasures.mark(shop.user, table := shop.dataset("copy"), table.fields[1], "customer")
    work.carry_out(erasures.request(administrator, shop.project, "customer", "gone").pk)
    pg.execute("INSERT INTO t VALUES (3, 'gone', '2024-03-10'), (4, 'new', '2024-03-10')")
    assert values(pg.synced()) == {2: None, 4: "new"}
    assert "Reading all its rows" not in log(shop)


@pytest.mark.parametrize("outside", ["pg"], indirect=True)
def test_a_restore_takes_the_cursor_back(changing, shop):
    changing.sync(**CHANGING)
    changing.synced()
    changing.execute("UPDATE t SET v = 'new', seen = '2024-03-02 00:00'::timestamp + id * interval '1 day'")
    changing.synced()
    undoing.restore(shop.user, shop.dataset("copy").versions.get(number=1), 2)
    assert values(changing.synced()) == dict.fromkeys((1, 2, 3), "new")
    assert "2024-03-01 11:00:00 or later" in log(shop)


@pytest.mark.parametrize("outside", ["pg"], indirect=True)
def test_a_row_dated_in_the_future_hides_no_change(changing):
    changing.execute("UPDATE t SET seen = '2999-01-01' WHERE id = 3")
    changing.sync(**CHANGING)
    changing.synced()
    changing.execute("UPDATE t SET v = 'now', seen = now() AT TIME ZONE 'UTC' WHERE id = 1")
    assert values(changing.synced())[1] == "now"


@pytest.mark.parametrize("outside", ["pg"], indirect=True)
def test_other_columns_or_another_zone_read_everything_again(changing, shop):
    data = changing.sync(**CHANGING)
    changing.synced()
    changing.change(zone="Asia/Tokyo")
    assert {seen.hour for _, _, seen in changing.synced()} == {1, 2, 3}
    shop.publish(data | {"columns": {"id": "integer", "seen": "timestamp"}})
    assert [len(row) for row in changing.synced()] == [2, 2, 2]


@pytest.mark.parametrize(("rows", "cause"), [("(1, 1), (1, 2)", "id = “1”"), ("(NULL, 1)", "is NULL in 1")])
def test_a_key_must_be_one(pg, shop, rows, cause):
    pg.execute("CREATE TABLE t (id int, seen int)", f"INSERT INTO t VALUES {rows}")
    pg.sync(**CHANGING)
    assert cause in shop.run("copy").error


def meanwhile(monkeypatch, act):
    """Once the first rows of a run have arrived."""
    convert, waiting = Converter.convert, [act]

    def converting(*arguments):
        while waiting:
            waiting.pop()()
        return convert(*arguments)

    monkeypatch.setattr(Converter, "convert", converting)


def test_rows_and_keys_come_from_one_snapshot(changing, monkeypatch):
    changing.sync(**CHANGING)
    changing.synced()
    meanwhile(monkeypatch, lambda: changing.execute("DELETE FROM t WHERE id = 1"))
    assert sorted(values(changing.synced())) == [1, 2, 3]


def test_a_dropped_connection_changes_nothing(outside, shop, monkeypatch):
    is_pg = outside.server.engine == "postgresql"
    outside.execute("CREATE TABLE n (n int)", "INSERT INTO n VALUES (1)")
    outside.execute("CREATE VIEW t AS SELECT repeat('x', 100000) AS v FROM n")
    outside.sync()
    before = outside.synced()
    numbers = "generate_series(1, 1000)" if is_pg else "seq_1_to_1000"
    outside.execute(f"INSERT INTO n SELECT * FROM {numbers}")
    monkeypatch.setattr(copying, "CHUNK_BYTES", 1)
    monkeypatch.setattr(mysql, "READ_ROWS", 1)

    def drop():
        if is_pg:
            others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
            outside.execute(f"SELECT pg_terminate_backend(pid) FROM {others}")
        else:
            others = "information_schema.processlist WHERE db = database() AND id <> connection_id()"
            outside.execute(*(f"KILL {id}" for (id,) in outside.execute(f"SELECT id FROM {others}")))

    meanwhile(monkeypatch, drop)
    assert f"The connection {outside.connection.code} was lost" in shop.run("copy").error
    assert shop.rows("copy") == before


@pytest.mark.parametrize(
    ("outside", "type", "days"),
    [
        ("pg", "timestamptz", ["2024-03-09 14:59:59.5Z", "2024-03-09 15:00Z", "2024-03-10 15:00Z"]),
        ("pg", "text", ["20240309", "2024-03-10", "20240311"]),
        ("maria", "int", ["20240309", "20240310", "20240311"]),
        ("maria", "date", ["2024-03-09", "2024-03-10", "2024-03-11"]),
    ],
    indirect=["outside"],
)
def test_a_sync_by_date_replaces_that_date_alone(outside, shop, type, days):
    rows = ", ".join(f"({id}, '{day}')" for id, day in enumerate(days))
    outside.execute(f"CREATE TABLE t (id int, day {type})", f"INSERT INTO t VALUES {rows}")
    services.change_project(shop.user, shop.project, timezone="Asia/Tokyo")
    outside.sync(mode="by_date", date="day")
    outside.synced()
    assert [id for id, _ in outside.synced(day=DAY - timedelta(1))] == [1, 0]
    outside.execute("UPDATE t SET id = id + 10")
    assert [id for id, _ in outside.synced()] == [0, 11]


def test_a_padded_date_is_replaced_and_one_that_is_spelled_otherwise_is_named(pg, shop):
    pg.execute("CREATE TABLE t AS SELECT '20240310'::char(10) AS day")
    pg.sync(mode="by_date", date="day")
    assert pg.synced() == pg.synced() == pg.synced(day=DAY + timedelta(1)) == [("20240310  ",)]
    pg.execute("UPDATE t SET day = '2024/03/10'")
    assert "“day” has “2024/03/10”" in shop.run("copy").error


def test_a_backfill_fills_the_dates_and_they_outlast_a_new_column(pg, shop):
    pg.execute("CREATE TABLE t AS SELECT date '2024-03-08' + n AS day, n FROM generate_series(0, 2) n")
    data = pg.sync(mode="by_date", date="day", columns={"day": "date"})
    call_command("backfill", "shop.copy", "--from", "2024-03-08", "--to", "2024-03-09", stderr=StringIO())
    shop.publish(data | {"columns": {"day": "date", "n": "integer"}})
    assert [(day.day, n) for day, n in pg.synced()] == [(8, None), (9, None), (10, 2)]


def test_a_run_that_fails_after_a_change_of_columns_changes_nothing(pg, shop):
    pg.execute("CREATE TABLE t AS SELECT date '2024-03-10' AS day, 1 AS n, 2 AS m")
    data = pg.sync(mode="by_date", date="day", columns={"day": "date", "n": "integer"})
    add_rule(shop, "copy", "freshness", field="day", days=0)
    versions = shop.dataset("copy").versions
    assert (shop.run("copy", DAY + timedelta(1)).state, versions.count()) == ("failed", 0)
    pg.synced()
    shop.publish(data | {"columns": {"day": "date", "m": "integer"}})
    assert "it is 1 day old" in shop.run("copy", DAY + timedelta(1)).error
    assert [field.name for field in versions.get().fields] == ["day", "n"]
    assert (pg.synced(), versions.count()) == ([(DAY, 2)], 2)
    assert "m is NULL until" in log(shop)


def test_a_data_check_blocks_a_date_but_not_the_first_run(pg, shop):
    pg.execute("CREATE TABLE t AS SELECT date '2024-03-10' AS day")
    pg.sync(mode="by_date", date="day")
    add_rule(shop, "copy", "freshness", field="day", days=0)
    assert pg.synced() == [(DAY,)]
    assert "it is 1 day old" in shop.run("copy", DAY + timedelta(1)).error


@pytest.fixture
def orders(pg):
    pg.execute(
        "CREATE TABLE t (customer int, day date, amount int, region text)",
        "COMMENT ON COLUMN t.amount IS 'In cents'",
        "INSERT INTO t VALUES (1, '2024-03-10', 5, 'east')",
    )
    return pg.sync()


def test_a_new_column_is_offered_and_a_removed_or_retyped_one_names_its_users(pg, shop, orders, browse):
    shop.publish(activity(source="copy"))
    pg.execute("ALTER TABLE t ADD note text, ALTER customer TYPE bigint")
    before = pg.synced()
    assert len(before[0]) == 4
    assert "not taken: “note”" in browse(shop.user).get("/p/shop/syncs/copy/").text
    assert shop.dataset("copy").notes.get().comment == "In cents"
    pg.execute("ALTER TABLE t DROP region, ALTER amount TYPE text")
    error = shop.run("copy").error
    assert "“amount” was integer, and is now text. It is used by shop.activity." in error
    assert "“region” is not in postgresql:public.t any more. No job uses it." in error
    assert shop.rows("copy") == before
    assert "failed and changed nothing" in browse(shop.user).get("/p/shop/syncs/copy/").text
    editor = browse(shop.user).get("/p/shop/syncs/copy/edit/")
    assert [(each.column.name, each.is_picked) for each in editor.context["form"].lines() if each.news] == [
        ("note", False)
    ]
    assert "was integer" in editor.text


def test_the_grant_is_needed_to_submit_and_at_every_run(pg, shop, orders, visitor):
    with pytest.raises(CheckFailed, match="no grant to read") as refusal:
        shop.publish(orders | {"table": pg.table("other")})
    assert refusal.value.check == "Permission Check"
    for asset in (shop.job("copy"), shop.dataset("copy")):
        access.grant(shop.user, asset, visitor, access.Action.WRITE)
    with pytest.raises(CheckFailed, match="developer"):
        shop.by(visitor).publish(orders | {"name": "Mine"})
    managing.revoke(pg.administrator, pg.connection.grants.get())
    assert "shop has no grant to read postgresql:public.t" in shop.run("copy").error


def test_a_log_is_for_those_who_may_read_the_rows(shop, orders, visitor, teammate):
    run = shop.run("copy")
    assert (may_read_log(teammate, run), may_read_log(visitor, run)) == (True, False)


def test_it_runs_in_development_and_as_a_workflows_node(shop, orders):
    shop.publish(workflow({"id": "get", "job": "copy"}))
    assert shop.run("nightly").state == "succeeded"
    twins.add_development(shop.user, shop.project, with_rows=False)
    development = Workshop(shop.project.development, shop.user, shop.folder)
    development.run("copy")
    assert development.rows("copy") == shop.rows("copy") == [(1, DAY, 5, "east")]


def test_it_is_dumped_applied_and_traced(shop, orders, browse):
    dumped = definition_files.dump(shop.user, shop.project)
    definition_files.apply(shop.user, dumped.encode())
    assert shop.job("copy").revisions.count() == 1
    call_command("lineage", "shop.copy", stdout=(printed := StringIO()))
    assert "postgresql:public.t,amount,shop.copy,amount" in printed.getvalue()
    assert "in postgresql:public.t" in browse(shop.user).get(shop.job("copy").url("job_lineage")).text


def test_the_editor_marks_mistakes_previews_and_publishes(pg, shop, orders, browse):
    client = browse(shop.user, htmx=True)
    form = {
        "name": "Mine",
        "code": "mine",
        "owner": "owner",
        "stamp": 0,
        "unfit": "stop",
        "mode": "incremental",
    }
    form |= {"table": pg.connection.grants.get().pk, "columns": ["customer", "amount"], "as:amount": "text"}

    def post(action, **changes):
        return client.post("/p/shop/syncs/new-sync/", form | changes | {"action": action})

    errors = post("publish", cursor="day").context["form"].errors
    assert errors == {
        "cursor": ["“day” is not among the picked columns. Pick it too."],
        "key": ["Choose a column."],
    }
    assert post("preview", mode="full").context["preview"]["rows"].values == [(1, "5")]
    pg.execute("UPDATE t SET day = 'infinity'")
    failed = post("preview", mode="full", columns=["day"])
    assert ("Mend what is marked" in failed.text, "infinity" in failed.context["editor"].status) == (
        False,
        True,
    )
    assert post("publish", cursor="customer", key="customer")["HX-Redirect"] == "/p/shop/syncs/mine/"
    assert shop.job("mine").published.definition.left_out == ["day", "region"]
